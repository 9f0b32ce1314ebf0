"""What the frameworks' adapters share: a session for each conversation, and the steps of a run."""

import atexit
import logging
import os
import re
import threading
from collections import OrderedDict
from collections.abc import Callable, Coroutine, Mapping
from dataclasses import dataclass, field, replace
from typing import Any, TypeVar

from typing_extensions import TypedDict

from . import _native
from ._engine import Engine
from ._event import ToolCall
from ._json import converted, dumps
from ._run import Run
from ._session import AsyncSession, StrPath
from ._tools import ToolMapping
from ._verdict import Verdict, read_verdict

logger = logging.getLogger("tenterhook")

Result = TypeVar("Result")

# No framework says when a conversation is over. Past this many, the one that has been idle longest is ended.
MOST_OPEN = 1024
NOT_APPROVED = "The call was not approved."


class AdapterOptions(TypedDict, total=False):
    audit_log: bool | StrPath
    """Whether to write the user's audit log, as by default, or a folder to write to in its place."""
    on_message: Callable[[str], object]
    """Gets each text for the person, and each warning once. By default they go to the `tenterhook` logger."""
    wait_at_stop: float
    """Seconds that the end of a run waits for background hooks. By default 60."""


@dataclass
class Gate:
    """What the hooks have said before one call."""

    call: ToolCall
    asked_for: str
    """The tool and the input that they judged."""
    refusal: str | None = None
    """What to tell the model in place of running the call."""
    question: str | None = None
    """Why a person must approve it first."""
    rewritten: Any = None
    context: list[str] = field(default_factory=list)


@dataclass
class Ending:
    """What the hooks have said after one call."""

    output: Any
    """What the model gets in place of the tool's result, if anything."""
    context: str


@dataclass
class _Memory:
    has_started: bool = False
    halt: str | None = None
    tools: dict[str, ToolMapping] = field(default_factory=dict)
    gates: dict[str, Gate] = field(default_factory=dict)
    """Of the calls that have not ended, by id."""
    context: list[str] = field(default_factory=list)
    warned: set[str] = field(default_factory=set)


@dataclass
class Conversation:
    """One conversation of a framework's agent. Each step is written once, as async: see `blocking`."""

    key: tuple[Engine, str, str]
    session: AsyncSession
    tell: Callable[[str], object]
    memory: _Memory = field(default_factory=_Memory)

    def blocking(self) -> "Conversation":
        """The same conversation for a caller without a loop. Its steps never suspend, so `complete` can run them."""
        return replace(self, session=_BlockingSession(self.session._native, self.session._functions))

    async def begin(self, prompt: str | None, *, has_history: bool) -> None:
        """A run starts, or without a `prompt` goes on after a pause. A blocked prompt halts it."""
        if not self.memory.has_started:
            self.memory.has_started = True
            await _end_the_idlest(type(self.session))
            started = self._heed(await self.session.start("resume" if has_history else "startup"))
            self.memory.context += started.for_model
        if prompt is not None:
            verdict = self._heed(await self.session.user_prompt_submit(prompt))
            if verdict.is_blocked:
                self.memory.halt = verdict.reason or "A hook has blocked the prompt."
            elif not verdict.halt:
                self.memory.context += verdict.for_model

    def take_context(self) -> str:
        """The text for the model that came with no call's result."""
        texts, self.memory.context = self.memory.context, []
        return "\n".join(texts)

    def take_halt(self) -> str | None:
        """Why the run must end now, if it must."""
        reason, self.memory.halt = self.memory.halt, None
        return reason

    def add_tools(self, tools: Mapping[str, ToolMapping]) -> None:
        with _lock:
            self.memory.tools.update(tools)
            warnings = self.session.set_tools(self.memory.tools)
        for warning in warnings:
            self.warn(warning.message)

    def cannot_guard(self, tool: str, cause: str) -> None:
        self.warn(f"no hook sees the calls of `{tool}`, since {cause}")

    async def before_call(self, name: str, input: Any, id: str | None, **fields: Any) -> Gate:
        """Frameworks come back to a call that has paused, some of them many times. It keeps its gate until it ends."""
        input = converted(input)
        gate = self.memory.gates.get(id or "")
        if gate and gate.asked_for == dumps([name, input]):
            return gate
        gate = Gate(ToolCall(name, input, id=id, **fields), dumps([name, input]))
        self._obey(gate, await self.session.pre_tool_use(gate.call))
        if gate.question is not None:
            self._obey(gate, await self.session.permission_request(gate.call))
        self.memory.gates[gate.call.id] = gate
        return gate

    def _obey(self, gate: Gate, verdict: Verdict) -> None:
        self._heed(verdict)
        gate.context += verdict.for_model
        if verdict.updated_input is not None:
            gate.rewritten = gate.call.input
        if verdict.is_blocked:
            gate.refusal, gate.question = "\n".join(gate.context) or "A hook has blocked the call.", None
        elif verdict.decision == "allow":
            gate.question = None
        elif verdict.decision in ("ask", "defer"):
            gate.question = verdict.reason or "A hook wants this call approved."

    async def refuse(self, gate: Gate, reason: str = NOT_APPROVED) -> str:
        """The call will not run, for the hooks' refusal or else for `reason`. Returns what to tell the model."""
        self.memory.gates.pop(gate.call.id, None)
        if gate.refusal is not None:
            return gate.refusal
        self._heed(await self.session.permission_denied(gate.call, reason))
        return reason

    async def after_call(self, gate: Gate, result: object, *, has_failed: bool) -> Ending:
        self.memory.gates.pop(gate.call.id, None)
        if has_failed:
            verdict = self._heed(await self.session.post_tool_use_failure(gate.call, str(result)))
        else:
            verdict = self._heed(await self.session.post_tool_use(gate.call, result))
        return Ending(verdict.updated_output, "\n".join(gate.context + verdict.for_model))

    async def before_model(self) -> None:
        """A call that has not ended by now was refused where the adapter does not see it, as by a person."""
        for gate in list(self.memory.gates.values()):
            await self.refuse(gate)

    async def stop(self, last_message: str) -> str | None:
        """The model has no more to do. Returns what to tell it, if it must go on."""
        await self.before_model()
        if self.take_halt() is not None:
            return None
        verdict = self._heed(await self.session.stop(last_message))
        if self.take_halt() is not None or not verdict.is_blocked:
            return None
        return "\n".join(verdict.for_model) or "A hook wants you to keep working."

    async def end(self) -> None:
        with _lock:
            was_open = _open.pop(self.key, None)
        if was_open:
            await self.before_model()
            self._heed(await self.session.end())

    def warn(self, message: str) -> None:
        if message not in self.memory.warned:
            self.memory.warned.add(message)
            self.tell(message)

    def _heed(self, verdict: Verdict) -> Verdict:
        for text in verdict.for_user:
            self.tell(text)
        for warning in verdict.warnings:
            if warning.message not in verdict.for_user:
                self.warn(warning.message)
        if verdict.halt:
            self.memory.halt = "\n".join(verdict.for_user) or verdict.reason or "A hook has ended the turn."
        return verdict


class Adapter:
    """An engine, and how one framework's conversations use it."""

    def __init__(self, host: str, engine: Engine, options: AdapterOptions) -> None:
        if not isinstance(engine, Engine):
            raise TypeError(f"expected an engine, such as `Engine.load()`, not {engine!r}")
        if unknown := sorted(options.keys() - AdapterOptions.__optional_keys__):
            raise TypeError(f"an adapter has no option `{unknown[0]}`; sources and `tools` are options of its engine")
        self._host, self._engine, self._options = host, engine, options

    def conversation(self, id: str) -> Conversation:
        key = (self._engine, self._host, id)
        with _lock:
            if key not in _open:
                _open[key] = Conversation(key, self._session(id), self._options.get("on_message", _log))
            _open.move_to_end(key)
            return _open[key]

    def conversations(self) -> list[Conversation]:
        with _lock:
            return [it for (engine, host, _), it in _open.items() if engine is self._engine and host == self._host]

    def close(self) -> None:
        for conversation in self.conversations():
            complete(conversation.blocking().end())

    def _session(self, id: str) -> AsyncSession:
        session = self._engine.async_session(id)
        session.wait_at_stop(self._options.get("wait_at_stop", 60))
        if log := self._options.get("audit_log", True):
            session.log_to(self._host, None if log is True else log)
        return session


class _BlockingSession(AsyncSession):
    async def _wait(self, run: _native.Run) -> Verdict:
        return read_verdict(Run(run, self._functions).wait())


def complete(steps: Coroutine[Any, Any, Result]) -> Result:
    """Runs the steps of a blocking conversation."""
    try:
        steps.send(None)
    except StopIteration as done:
        result: Result = done.value
        return result
    raise RuntimeError("a blocking step has suspended")


def as_text(output: object) -> str:
    """A result that a hook has put in the place of a tool's."""
    return _native.result_text(dumps(output))


def mcp_name(server: str, tool: str) -> str:
    """Claude Code's name for a tool of an MCP server."""
    return re.sub(r"[^A-Za-z0-9_-]", "_", f"mcp__{server}__{tool}")


def _log(message: str) -> None:
    logger.warning("%s", message)


_lock = threading.RLock()
_open: OrderedDict[tuple[Engine, str, str], Conversation] = OrderedDict()


async def _end_the_idlest(kind: type[AsyncSession]) -> None:
    with _lock:
        idlest = next(iter(_open.values())) if len(_open) > MOST_OPEN else None
    if idlest:
        await (idlest.blocking() if kind is _BlockingSession else idlest).end()


@atexit.register
def _end_all() -> None:
    for conversation in list(_open.values()):
        complete(conversation.blocking().end())


if hasattr(os, "register_at_fork"):
    # Sessions stay the parent's.
    os.register_at_fork(after_in_child=_open.clear)
