"""One conversation: everything about hooks that spans events."""

import os
from collections.abc import Mapping
from typing import Any

from . import _native
from ._event import Event, ToolCall
from ._json import converted, dumps, text_of
from ._run import Functions, Run
from ._tools import Tools
from ._verdict import HookWarning, Verdict, read_verdict, read_warnings

StrPath = str | os.PathLike[str]


class _State:
    """The part of a session that runs no hook."""

    def __init__(self, native: _native.Session, functions: Functions) -> None:
        self._native = native
        self._functions = functions
        self._has_ended = False

    @property
    def id(self) -> str:
        """What hooks see as `session_id`."""
        return self._native.id()

    def set(self, key: str, value: Any) -> None:
        """Sets a field on every later event that lacks it, such as `transcript_path`, `permission_mode` or `cwd`."""
        self._native.set(key, dumps(value))

    def log_to(self, host: str, folder: StrPath | None = None) -> None:
        """Writes every later event and its verdict to the user's audit log, or to `folder`, under your agent's name."""
        self._native.log_to(host, folder)

    def set_tools(self, tools: Tools) -> list[HookWarning]:
        """Lists all the tools of this conversation's agent. The engine's own `tools` decide where both have a name.

        Returns a warning for each hook that is for none of them.
        """
        return read_warnings(self._native.set_tools(dumps(tools)))

    def wait_at_stop(self, seconds: float) -> None:
        """Has each `stop` wait so long for the background hooks. An `asyncRewake` hook that exits 2 then blocks it."""
        self._native.wait_at_stop(seconds)

    def assistant_message(self, text: str) -> None:
        """Adds text of the model's to the transcript, such as what it says before a tool call."""
        self._native.assistant_message(dumps(text))

    def save(self) -> str:
        """The session as JSON, for `Engine.resume`. It may hold a call's input unmasked."""
        return self._native.save()

    def add_skill(self, file: StrPath) -> list[HookWarning]:
        """Adds the hooks in a skill's frontmatter, until `remove_skill`. Returns the file's flaws."""
        return read_warnings(self._native.add_skill(file))

    def remove_skill(self, file: StrPath) -> None:
        self._native.remove_skill(file)

    def add_subagent(self, agent_id: str, file: StrPath) -> list[HookWarning]:
        """Adds the hooks in a subagent's frontmatter, for the events with its `agent_id`. Returns the file's flaws."""
        return read_warnings(self._native.add_subagent(agent_id, file))

    def env_script(self) -> str:
        """The `export` lines that hooks have left in `CLAUDE_ENV_FILE`. Run them before each shell command."""
        return self._native.env_script()

    def _event(self, event: Mapping[str, Any]) -> _native.Run:
        return self._native.run(Event.from_dict(event)._native)

    def _tell(self, method: str, *texts: str) -> _native.Run:
        self._has_ended |= method == "end"
        return self._native.tell(method, dumps(texts))


class Session(_State):
    """One conversation, from `Engine.session`. Any number of threads may run events in it at once.

    Leaving its `with` block calls `end`, unless that has been done.
    """

    def run(self, event: Mapping[str, Any]) -> Verdict:
        """Runs any event. A call without a `tool_use_id` is given one, and its result gets the same."""
        return self._wait(self._event(event))

    def start(self, source: str = "startup") -> Verdict:
        """`SessionStart`. The `source` is `startup`, `resume`, `clear`, `compact` or `fork`."""
        return self._wait(self._tell("start", source))

    def user_prompt_submit(self, prompt: str) -> Verdict:
        """`UserPromptSubmit`. On a block, drop the prompt."""
        return self._wait(self._tell("user_prompt_submit", prompt))

    def pre_tool_use(self, call: ToolCall) -> Verdict:
        """`PreToolUse`. A rewrite is applied to `call`, so run the tool with `call.input`.

        After an ask, the same call may come once more. It gets the same verdict, and no hook runs or is logged again.
        """
        return self._wait(self._native.before(call._native, is_permission_request=False))

    def permission_request(self, call: ToolCall) -> Verdict:
        """`PermissionRequest`: the agent is about to ask the person. Hooks may answer in their place."""
        return self._wait(self._native.before(call._native, is_permission_request=True))

    def post_tool_use(self, call: ToolCall, response: Any) -> Verdict:
        """`PostToolUse`: the call has succeeded. What JSON cannot hold in `response` is converted."""
        return self._wait(self._native.post_tool_use(call._native, dumps(converted(response))))

    def post_tool_use_failure(self, call: ToolCall, error: str | BaseException) -> Verdict:
        """`PostToolUseFailure`: the call has failed."""
        return self._wait(self._native.post_tool_use_failure(call._native, dumps(text_of(error))))

    def permission_denied(self, call: ToolCall, reason: str) -> Verdict:
        """`PermissionDenied`: the person, or the agent's own policy, has refused the call."""
        return self._wait(self._native.permission_denied(call._native, dumps(reason)))

    def stop(self, last_message: str = "") -> Verdict:
        """`Stop`. On a block, give the model `for_model` and go on. The session ends a loop that makes no call."""
        return self._wait(self._tell("stop", last_message))

    def subagent_start(self, agent_id: str, agent_type: str) -> Verdict:
        return self._wait(self._tell("subagent_start", agent_id, agent_type))

    def subagent_stop(self, agent_id: str, agent_type: str, last_message: str = "") -> Verdict:
        return self._wait(self._tell("subagent_stop", agent_id, agent_type, last_message))

    def pre_compact(self, trigger: str) -> Verdict:
        """`PreCompact`. The `trigger` is `manual` or `auto`."""
        return self._wait(self._tell("pre_compact", trigger))

    def end(self, reason: str = "other") -> Verdict:
        """`SessionEnd`, within its time budget. Then ends the background hooks and forgets all state."""
        return self._wait(self._tell("end", reason))

    def rewake(self) -> str | None:
        """Waits until an `asyncRewake` hook exits 2, and gives the text to wake the model with. `None` after `end`."""
        text: str | None = Run(self._native.rewake(), Functions()).wait()
        return text

    def wait_for_background(self, seconds: float) -> bool:
        """Waits at most so long for the background hooks, which `end` would cut short. True if all have ended."""
        return bool(Run(self._native.wait_for_background(seconds), Functions()).wait())

    def __enter__(self) -> "Session":
        return self

    def __exit__(self, *_: object) -> None:
        if not self._has_ended:
            self.end()

    def _wait(self, run: _native.Run) -> Verdict:
        return read_verdict(Run(run, self._functions).wait())


class AsyncSession(_State):
    """`Session` for asyncio, from `Engine.async_session`. Cancelling a task ends the hooks that it waits for."""

    async def run(self, event: Mapping[str, Any]) -> Verdict:
        return await self._wait(self._event(event))

    async def start(self, source: str = "startup") -> Verdict:
        return await self._wait(self._tell("start", source))

    async def user_prompt_submit(self, prompt: str) -> Verdict:
        return await self._wait(self._tell("user_prompt_submit", prompt))

    async def pre_tool_use(self, call: ToolCall) -> Verdict:
        return await self._wait(self._native.before(call._native, is_permission_request=False))

    async def permission_request(self, call: ToolCall) -> Verdict:
        return await self._wait(self._native.before(call._native, is_permission_request=True))

    async def post_tool_use(self, call: ToolCall, response: Any) -> Verdict:
        return await self._wait(self._native.post_tool_use(call._native, dumps(converted(response))))

    async def post_tool_use_failure(self, call: ToolCall, error: str | BaseException) -> Verdict:
        return await self._wait(self._native.post_tool_use_failure(call._native, dumps(text_of(error))))

    async def permission_denied(self, call: ToolCall, reason: str) -> Verdict:
        return await self._wait(self._native.permission_denied(call._native, dumps(reason)))

    async def stop(self, last_message: str = "") -> Verdict:
        return await self._wait(self._tell("stop", last_message))

    async def subagent_start(self, agent_id: str, agent_type: str) -> Verdict:
        return await self._wait(self._tell("subagent_start", agent_id, agent_type))

    async def subagent_stop(self, agent_id: str, agent_type: str, last_message: str = "") -> Verdict:
        return await self._wait(self._tell("subagent_stop", agent_id, agent_type, last_message))

    async def pre_compact(self, trigger: str) -> Verdict:
        return await self._wait(self._tell("pre_compact", trigger))

    async def end(self, reason: str = "other") -> Verdict:
        return await self._wait(self._tell("end", reason))

    async def rewake(self) -> str | None:
        text: str | None = await Run(self._native.rewake(), Functions()).wait_async()
        return text

    async def wait_for_background(self, seconds: float) -> bool:
        return bool(await Run(self._native.wait_for_background(seconds), Functions()).wait_async())

    async def __aenter__(self) -> "AsyncSession":
        return self

    async def __aexit__(self, *_: object) -> None:
        if not self._has_ended:
            await self.end()

    async def _wait(self, run: _native.Run) -> Verdict:
        return read_verdict(await Run(run, self._functions).wait_async())
