"""Takes over a conversation's hooks. The SDK has no public way to do so, and all that is private to it is used here."""

import logging
from collections.abc import Callable
from dataclasses import dataclass, field, replace
from functools import cache, wraps
from pathlib import Path
from typing import Any
from weakref import WeakValueDictionary

from openhands.sdk import hooks as sdk_hooks
from openhands.sdk.conversation.impl import local_conversation
from openhands.sdk.plugin import Plugin, fetch_plugin_with_resolution, load_available_plugins

from .._engine import Engine, Environment
from .._model import ModelAnswer, ModelRequest
from . import _sources
from ._attach import Options
from ._config import HookConfig, as_written
from ._llm import answer
from ._processor import EventProcessor, SubagentProcessor

logger = logging.getLogger("tenterhook")

# By the identity of each one's context for model calls, which is all that a subagent is told of its parent.
_guarded: "WeakValueDictionary[int, _Attachment | _Subagent]" = WeakValueDictionary()


def take_over(conversation: Any, options: Options) -> None:
    if not isinstance(conversation, local_conversation.LocalConversation):
        raise TypeError("only a local conversation can be attached: a remote one runs its hooks on its server")
    if isinstance(conversation._base_callback, _Attachment | _Subagent):
        raise RuntimeError("this conversation is attached already")
    if conversation._plugins_loaded:
        raise RuntimeError("this conversation has started its own hooks: attach it before its first message")
    given = options.config or conversation._pending_hook_config
    config, files = _sources.own_hooks(given, conversation.workspace.working_dir, options.discover)
    options = replace(options, config=config, configs=[*files, *options.configs])
    _divert()
    conversation._base_callback = _Attachment(conversation, conversation._base_callback, options, config)
    _guarded[id(conversation._llm_call_context)] = conversation._base_callback
    # The SDK asks for a processor only if it has a config. What it adds to this one comes from plugins.
    conversation._pending_hook_config = sdk_hooks.HookConfig()

    fork = conversation.fork

    @wraps(fork)
    def fork_with_hooks(**arguments: Any) -> Any:
        twin = fork(**arguments)
        take_over(twin, options)
        return twin

    conversation.fork = fork_with_hooks


@cache
def _divert() -> None:
    """Has the SDK ask us for the processor of an attached conversation. Any other goes on as before."""
    original = local_conversation.create_hook_callback

    def create_hook_callback(*positional: Any, **named: Any) -> Any:
        attachment = named.get("original_callback")
        if isinstance(attachment, _Subagent):
            attachment.start()
        if not isinstance(attachment, _Attachment):
            return original(*positional, **named)
        processor = attachment.processor(named["hook_config"])
        return processor, processor.on_event

    local_conversation.create_hook_callback = create_hook_callback
    construct = local_conversation.LocalConversation.__init__

    @wraps(construct)
    def construct_guarded(conversation: Any, *positional: Any, **named: Any) -> None:
        construct(conversation, *positional, **named)
        parent = _guarded.get(id(named.get("_parent_llm_call_context")))
        # A fork gets its parent's context too, but not this flag.
        if parent and named.get("_mcp_config_from_parent"):
            conversation._base_callback = _Subagent(conversation, conversation._base_callback, parent.root)
            conversation._pending_hook_config = conversation._pending_hook_config or sdk_hooks.HookConfig()
            _guarded[id(conversation._llm_call_context)] = conversation._base_callback

    local_conversation.LocalConversation.__init__ = construct_guarded


@dataclass
class _Subagent:
    """Stands in for a subagent's callbacks. The SDK runs its definition's hooks, and then this runs its parent's."""

    conversation: Any
    emit: Callable[[Any], None]
    root: "_Attachment"
    processor: SubagentProcessor = field(init=False)

    def start(self) -> None:
        self.processor = self.root.running.for_subagent(self.emit)
        self.processor.set_conversation_state(self.conversation._state)

    def __call__(self, event: Any) -> None:
        self.processor.on_event(event)


@dataclass
class _Attachment:
    """Stands in for a conversation's chain of callbacks, and so marks it as ours."""

    conversation: Any
    emit: Callable[[Any], None]
    options: Options
    config: HookConfig
    running: EventProcessor = field(init=False)

    @property
    def root(self) -> "_Attachment":
        return self

    def __call__(self, event: Any) -> None:
        self.emit(event)

    def processor(self, from_plugins: Any) -> EventProcessor:
        conversation, options = self.conversation, self.options
        workspace = Path(conversation.workspace.working_dir).absolute()
        named = [workspace / folder for folder in options.plugins]
        folders, rest = _sources.sort_plugins(self._plugins(), named, from_plugins)
        if "CLAUDE_PLUGIN_ROOT" in rest.model_dump_json():
            logger.warning("A Claude Code plugin is being read as one of OpenHands': name it in `attach(plugins=)`.")
        engine = Engine(
            Environment(workspace, project="."),
            discover=options.discover,
            configs=options.configs,
            openhands=as_written(HookConfig.merge([self.config, rest]) or HookConfig()),
            plugins=folders,
            hooks=options.hooks,
            model=self._ask_model,
            strict=options.strict,
        )
        session = engine.session(str(conversation.state.id))
        if engine._native.openhands_can_be_woken():
            session.wait_at_stop(options.wait_at_stop)
        if options.audit_log:
            session.log_to("openhands", None if options.audit_log is True else workspace / options.audit_log)
        self.running = EventProcessor(session, str(workspace), self.emit, options.ask)
        return self.running

    def _plugins(self) -> list[Any]:
        """The plugins that the SDK has loaded, of which it keeps no list."""
        conversation, expand = self.conversation, self.conversation._expand_plugin_source_ref
        plugins = {}
        for it in conversation._resolved_plugins or []:
            source = expand(it.source)
            folder, _ = fetch_plugin_with_resolution(source, ref=it.resolved_ref, update=False, repo_path=it.repo_path)
            plugin = Plugin.load(folder)
            plugins[plugin.name] = plugin
        workspace = conversation.workspace.working_dir
        ambient = load_available_plugins(work_dir=workspace, include_user=True, include_project=True)
        return [*plugins.values(), *(plugin for plugin in ambient.values() if plugin.name not in plugins)]

    def _ask_model(self, request: ModelRequest) -> ModelAnswer:
        # Looked up each time, since a conversation may switch its model.
        llm, stats = self.conversation.agent.llm, self.conversation.state.stats
        return answer(request, llm, "hooks", self.conversation._llm_call_context, stats)
