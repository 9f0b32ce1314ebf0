"""The SDK's way of putting a `HookManager` among a conversation's callbacks. `attach` does more, and needs neither."""

import logging
from collections.abc import Callable
from typing import Any

from ._config import HookConfig
from ._manager import HookManager
from ._types import HookEventType, HookResult

logger = logging.getLogger("tenterhook")

# Every event is stored with the conversation, so the SDK keeps no more of a hook's text than this.
_LONGEST_TEXT = 50_000
_CUT = "\n<TRUNCATED>"


class HookEventProcessor:
    """Runs a manager's hooks for the events of a conversation, and passes each event on to `original_callback`.

    It can block only after `set_conversation_state`. Making one needs the OpenHands SDK.
    """

    def __init__(self, hook_manager: HookManager, original_callback: Any = None, emit_hook_events: bool = True):
        from openhands.sdk import event, llm

        self._events, self._llm = event, llm
        self.hook_manager = hook_manager
        self.original_callback = original_callback
        self.emit_hook_events = emit_hook_events
        self._state: Any = None
        self._opening_context: list[str] = []

    def set_conversation_state(self, state: Any) -> None:
        self._state = state

    def on_event(self, event: Any) -> None:
        if isinstance(event, self._events.ActionEvent) and event.action is not None:
            self._before_call(event)
        elif isinstance(event, self._events.ObservationEvent):
            self._after_call(event)
        elif isinstance(event, self._events.MessageEvent) and event.source == "user":
            event = self._on_prompt(event)
        if self.original_callback:
            self.original_callback(event)

    def is_action_blocked(self, action_id: str) -> bool:
        return self._state is not None and action_id in self._state.blocked_actions

    def is_message_blocked(self, message_id: str) -> bool:
        return self._state is not None and message_id in self._state.blocked_messages

    def run_session_start(self) -> None:
        results = self.hook_manager.run_session_start()
        self._report(HookEventType.SESSION_START, results)
        self._opening_context += _contexts(results)

    def inject_pending_additional_context(self) -> None:
        """Sends what the `SessionStart` hooks had for the model. Call it once the system prompt is in place."""
        if self._opening_context and self.original_callback:
            text, self._opening_context = "\n".join(self._opening_context), []
            message = self._llm.Message(role="user", content=[self._llm.TextContent(text=text)])
            self.original_callback(self._events.MessageEvent(source="environment", llm_message=message))

    def run_session_end(self) -> None:
        self._report(HookEventType.SESSION_END, self.hook_manager.run_session_end())

    def run_stop(self, reason: str | None = None) -> tuple[bool, str | None]:
        """Whether the agent may stop, and if not, what to tell the model."""
        may_stop, results = self.hook_manager.run_stop(reason)
        self._report(HookEventType.STOP, results, hook_input={"reason": reason} if reason else None)
        if may_stop:
            return True, None
        return False, "\n".join(_contexts(results)) or self.hook_manager.get_blocking_reason(results)

    def _before_call(self, event: Any) -> None:
        call = {"tool_name": event.tool_name, "tool_input": event.action.model_dump()}
        may_go, results = self.hook_manager.run_pre_tool_use(**call, tool_use_id=event.tool_call_id)
        self._report(HookEventType.PRE_TOOL_USE, results, event.tool_name, action_id=event.id, hook_input=call)
        if not may_go and self._can_block():
            self._state.block_action(event.id, self.hook_manager.get_blocking_reason(results))

    def _after_call(self, event: Any) -> None:
        if self._state is None or event.action_id not in self._state.events:
            return
        action = self._state.events[self._state.events.get_index(event.action_id)].action
        tool_input, tool_response = action.model_dump() if action else {}, event.observation.model_dump()
        call = {"tool_name": event.tool_name, "tool_input": tool_input, "tool_response": tool_response}
        results = self.hook_manager.run_post_tool_use(**call, tool_use_id=event.tool_call_id)
        self._report(HookEventType.POST_TOOL_USE, results, event.tool_name, action_id=event.action_id, hook_input=call)

    def _on_prompt(self, event: Any) -> Any:
        prompt = "".join(part.text for part in event.llm_message.content if isinstance(part, self._llm.TextContent))
        may_go, context, results = self.hook_manager.run_user_prompt_submit(prompt)
        self._report(HookEventType.USER_PROMPT_SUBMIT, results, message_id=event.id, hook_input={"message": prompt})
        if not may_go and self._can_block():
            self._state.block_message(event.id, self.hook_manager.get_blocking_reason(results))
        if not context:
            return event
        # The copy keeps the id, by which a block is found.
        extended = [*event.extended_content, self._llm.TextContent(text=context)]
        return event.model_copy(update={"extended_content": extended})

    def _can_block(self) -> bool:
        if self._state is None:
            logger.warning("A hook's block has no effect: call `set_conversation_state(conversation.state)` first.")
        return self._state is not None

    def _report(self, name: HookEventType, results: list[HookResult], tool: str | None = None, **about: Any) -> None:
        for hook, result in zip(self.hook_manager.config.get_hooks_for_event(name, tool), results, strict=False):
            if result.error:
                logger.warning("The %s hook `%s` failed: %s", name.value, hook.display_command, result.error)
            if self.emit_hook_events and self.original_callback:
                self.original_callback(execution_event(name, hook.display_command, result, tool_name=tool, **about))


def create_hook_callback(
    hook_config: HookConfig | None = None,
    working_dir: str | None = None,
    session_id: str | None = None,
    original_callback: Any = None,
    emit_hook_events: bool = True,
    llm: Any = None,
    llm_getter: Callable[[], Any] | None = None,
    llm_call_context: Any = None,
    persistence_dir: str | None = None,
    visualizer: Any = None,
    conversation_stats: Any = None,
) -> tuple[HookEventProcessor, Callable[[Any], None]]:
    """A processor with a manager of its own, and the callback to give the conversation."""
    for_the_model = (llm, llm_getter, llm_call_context, persistence_dir, visualizer, conversation_stats)
    manager = HookManager(hook_config, working_dir, session_id, *for_the_model)
    processor = HookEventProcessor(manager, original_callback, emit_hook_events)
    return processor, processor.on_event


def execution_event(name: HookEventType, command: str, result: HookResult, **about: Any) -> Any:
    """The SDK's record of one hook's run."""
    from openhands.sdk.event import HookExecutionEvent

    shown = result.model_dump(exclude={"decision", "async_started"})
    for key, value in shown.items():
        if isinstance(value, str) and len(value) > _LONGEST_TEXT:
            shown[key] = value[: _LONGEST_TEXT - len(_CUT)] + _CUT
    return HookExecutionEvent(hook_event_type=name.value, hook_command=command, **shown, **about)


def _contexts(results: list[HookResult]) -> list[str]:
    return [result.additional_context for result in results if result.additional_context]
