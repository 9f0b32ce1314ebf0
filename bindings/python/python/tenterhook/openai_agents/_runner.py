"""Runs an agent as the SDK's `Runner` does, and again for as long as a Stop hook asks."""

from collections.abc import AsyncIterator, Iterator
from contextlib import contextmanager
from typing import Any
from uuid import uuid4

import agents
from agents import Agent, AgentsException, ItemHelpers, RunHooks, RunResult, RunResultStreaming, RunState, StreamEvent
from agents.items import TResponseInputItem
from agents.run_config import RunOptions
from typing_extensions import Unpack

from .._adapter import Adapter, AdapterOptions, Conversation, complete
from .._engine import Engine
from .._json import converted, dumps
from . import _calls

Input = str | list[TResponseInputItem] | RunState[Any]


class Halted(AgentsException):
    """A hook has ended the run, or blocked its prompt."""


class Runner:
    """Takes the place of the SDK's `Runner`, with the same arguments. The agents themselves stay as they are."""

    def __init__(self, engine: Engine, **options: Unpack[AdapterOptions]) -> None:
        self._adapter = Adapter("openai-agents", engine, options)
        _calls.divert()

    def close(self) -> None:
        """Ends the engine's conversations, with their `SessionEnd` hooks. The interpreter's exit does so too."""
        self._adapter.close()

    def question(self, interruption: agents.ToolApprovalItem) -> str | None:
        """Why a hook wants this call approved, if one does. The SDK's own item has no place for that."""
        id = interruption.call_id or ""
        for conversation in reversed(self._adapter.conversations()):
            # A patch has a gate for each of its operations.
            for gate in [
                it for key, it in conversation.memory.gates.copy().items() if id in (key, key.rpartition("#")[0])
            ]:
                if gate.question is not None:
                    rewrite = "" if gate.rewritten is None else f"\nIt will run with: {dumps(gate.rewritten)}"
                    return gate.question + rewrite
        return None

    async def run(self, starting_agent: Agent[Any], input: Input, **options: Unpack[RunOptions[Any]]) -> RunResult:
        turn = _Turn(self._adapter, starting_agent, input, dict(options))
        try:
            await turn.begin(turn.conversation)
            while True:
                with turn.guarding():
                    result = await agents.Runner.run(turn.agent, turn.input, **turn.options)
                if not await turn.goes_on(turn.conversation, result):
                    return result
        finally:
            await turn.end(turn.conversation)

    def run_sync(self, starting_agent: Agent[Any], input: Input, **options: Unpack[RunOptions[Any]]) -> RunResult:
        turn = _Turn(self._adapter, starting_agent, input, dict(options))
        blocking = turn.conversation.blocking()
        try:
            complete(turn.begin(blocking))
            while True:
                with turn.guarding():
                    result = agents.Runner.run_sync(turn.agent, turn.input, **turn.options)
                if not complete(turn.goes_on(blocking, result)):
                    return result
        finally:
            complete(turn.end(blocking))

    def run_streamed(
        self, starting_agent: Agent[Any], input: Input, **options: Unpack[RunOptions[Any]]
    ) -> "StreamedRun":
        return StreamedRun(_Turn(self._adapter, starting_agent, input, dict(options)))


class StreamedRun:
    """The events of all the rounds of a run. Any other attribute is that of the latest round's `RunResultStreaming`."""

    def __init__(self, turn: "_Turn") -> None:
        self._turn = turn
        self._round: RunResultStreaming | None = None
        self._is_cancelled = False

    async def stream_events(self) -> AsyncIterator[StreamEvent]:
        """Starts the run."""
        turn = self._turn
        if self._round is not None:
            return
        try:
            await turn.begin(turn.conversation)
            while not self._is_cancelled:
                with turn.guarding():
                    self._round = agents.Runner.run_streamed(turn.agent, turn.input, **turn.options)
                async for event in self._round.stream_events():
                    yield event
                if self._is_cancelled or not await turn.goes_on(turn.conversation, self._round):
                    return
        finally:
            if self._round is not None and not self._round.is_complete:
                self._round.cancel()
            await turn.end(turn.conversation)

    def cancel(self, mode: Any = "immediate") -> None:
        self._is_cancelled = True
        if self._round is not None:
            self._round.cancel(mode)

    def __getattr__(self, name: str) -> Any:
        if self._round is None:
            raise AttributeError(f"the run has no `{name}` before `stream_events()` has started it")
        return getattr(self._round, name)


class _Turn:
    """The arguments for the SDK's next round."""

    def __init__(self, adapter: Adapter, agent: Agent[Any], input: Input, options: dict[str, Any]) -> None:
        named = getattr(options.get("session"), "session_id", None) or options.get("conversation_id")
        self.conversation = adapter.conversation(named or _paused(adapter, input) or str(uuid4()))
        self.agent, self.input = agent, input
        self.options = {**options, "hooks": _Watch(self.conversation, options.get("hooks") or RunHooks())}
        self._stays_open = bool(named)
        self._usage = agents.Usage()

    @contextmanager
    def guarding(self) -> Iterator[None]:
        token = _calls.guarded.set(self.conversation)
        try:
            yield
        finally:
            _calls.guarded.reset(token)

    async def begin(self, conversation: Conversation) -> None:
        if isinstance(self.input, RunState):
            await conversation.begin(None, has_history=True)
            return
        items: list[Any] = ItemHelpers.input_to_new_input_list(self.input)
        has_history = any(item.get("role") == "assistant" for item in items)
        await conversation.begin(_prompt(items), has_history=has_history)
        _halt_if_told(conversation)
        if context := conversation.take_context():
            self.input = [*items, {"role": "user", "content": context}]

    async def goes_on(self, conversation: Conversation, result: RunResult | RunResultStreaming) -> bool:
        result.context_wrapper.usage.add(self._usage)
        self._usage = result.context_wrapper.usage
        if result.interruptions:
            self._stays_open = True
            return False
        output = result.final_output
        feedback = await conversation.stop(output if isinstance(output, str) else dumps(converted(output)))
        if feedback is None:
            return False
        options, history = self.options, []
        if options.get("previous_response_id") or options.get("auto_previous_response_id"):
            options["previous_response_id"] = result.last_response_id
        elif options.get("session") is None and not options.get("conversation_id"):
            history = result.to_input_list()
        options["context"] = result.context_wrapper.context
        self.agent, self.input = result.last_agent, [*history, {"role": "user", "content": feedback}]
        return True

    async def end(self, conversation: Conversation) -> None:
        if not self._stays_open:
            await conversation.end()


def _paused(adapter: Adapter, input: Input) -> str | None:
    """The conversation whose calls a state waits for, if it is in this process."""
    if not isinstance(input, RunState):
        return None
    ids = {item.call_id for item in input.get_interruptions()}
    waiting = [it.session.id for it in adapter.conversations() if ids & it.memory.gates.keys()]
    # Some providers number their calls, and then the ids tell nothing.
    return waiting[0] if len(waiting) == 1 else None


def _prompt(items: list[Any]) -> str | None:
    """The user's messages at the end of the input."""
    texts: list[str] = []
    for item in reversed(items):
        if item.get("role") == "user":
            content = item["content"]
            texts[:0] = [content] if isinstance(content, str) else [it["text"] for it in content if "text" in it]
        elif item.get("role") not in ("system", "developer"):
            break
    return "\n".join(texts) or None


def _halt_if_told(conversation: Conversation) -> None:
    if (reason := conversation.take_halt()) is not None:
        raise Halted(reason)


class _Watch(RunHooks[Any]):
    """Follows a run, and passes all on to the caller's own `hooks`."""

    def __init__(self, conversation: Conversation, theirs: RunHooks[Any]) -> None:
        self._conversation, self._theirs = conversation, theirs
        for name in vars(agents.lifecycle.RunHooksBase).keys() - vars(_Watch).keys():
            if name.startswith("on_"):
                setattr(self, name, getattr(theirs, name))

    async def on_llm_start(self, context: Any, agent: Any, system_prompt: str | None, input_items: list[Any]) -> None:
        await self._conversation.before_model()
        _halt_if_told(self._conversation)
        if text := self._conversation.take_context():
            input_items.append({"role": "user", "content": text})
        await self._theirs.on_llm_start(context, agent, system_prompt, input_items)

    async def on_llm_end(self, context: Any, agent: Any, response: Any) -> None:
        for item in response.output:
            if item.type == "message":
                self._conversation.session.assistant_message(ItemHelpers.extract_last_text(item) or "")
        await self._theirs.on_llm_end(context, agent, response)
