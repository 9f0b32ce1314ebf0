"""Guards the tools that are no functions. Each function here changes a copy of one, which serves one call."""

import inspect
import itertools
import json
from collections.abc import Awaitable, Callable, Iterator
from contextlib import suppress
from dataclasses import asdict, dataclass, replace
from types import SimpleNamespace
from typing import Any

from agents import ApplyPatchResult, ShellCallOutcome, ShellCommandOutput, ShellResult

from .._adapter import Conversation, Gate, as_text


@dataclass
class Ran:
    """What a call gave."""

    result: Any
    text: str
    has_failed: bool = False


@dataclass
class Judge:
    conversation: Conversation
    tool: str
    call_id: str
    fields: dict[str, str]

    async def gate(self, input: Any, id: str) -> Gate:
        return await self.conversation.before_call(self.tool, input, id, **self.fields)

    async def needs_approval(self, input: Any, id: str, own: Any, *arguments: Any) -> bool:
        gate = await self.gate(input, id)
        if gate.refusal is not None:
            return False
        return gate.question is not None or bool(await _awaited(own(*arguments)) if callable(own) else own)

    async def run(self, input: Any, id: str, run: Callable[[Any], Awaitable[Ran]]) -> Ran:
        """`run` gets the input as hooks have left it. If they change what the model reads, only the text is given."""
        gate = await self.gate(input, id)
        if gate.refusal is not None:
            return Ran(None, await self.conversation.refuse(gate), has_failed=True)
        try:
            ran = await run(input if gate.rewritten is None else gate.rewritten)
        except Exception as error:
            await self.conversation.after_call(gate, error, has_failed=True)
            raise
        ending = await self.conversation.after_call(gate, ran.text, has_failed=ran.has_failed)
        if ending.output is None and not ending.context:
            return ran
        text = ran.text if ending.output is None else as_text(ending.output)
        return Ran(None, "\n\n".join(filter(None, [text, ending.context])), ran.has_failed)


def shell(tool: Any, judge: Judge) -> None:
    own, executor = tool.needs_approval, tool.executor
    if executor is None:
        return

    async def needs_approval(context: Any, action: Any, id: str) -> bool:
        return await judge.needs_approval(asdict(action), id, own, context, action, id)

    async def execute(request: Any) -> Any:
        async def run(input: Any) -> Ran:
            data = replace(request.data, action=replace(request.data.action, **input))
            result = await _awaited(executor(replace(request, data=data)))
            if not isinstance(result, ShellResult):
                return Ran(result, str(result))
            text = "\n".join(filter(None, (text for it in result.output for text in (it.stdout, it.stderr))))
            return Ran(result, text, any(it.exit_code or it.status == "timeout" for it in result.output))

        ran = await judge.run(asdict(request.data.action), request.data.call_id, run)
        outcome = ShellCallOutcome(type="exit", exit_code=int(ran.has_failed))
        return ran.result or ShellResult([ShellCommandOutput(stdout=ran.text, outcome=outcome)])

    tool.needs_approval, tool.executor = needs_approval, execute


def local_shell(tool: Any, judge: Judge) -> None:
    executor = tool.executor

    async def execute(request: Any) -> str:
        async def run(input: Any) -> Ran:
            data = request.data.model_copy(update={"action": request.data.action.model_copy(update=input)})
            text = str(await _awaited(executor(replace(request, data=data))))
            return Ran(text, text)

        input, id = request.data.action.model_dump(), request.data.call_id
        gate = await judge.gate(input, id)
        if gate.question is not None:
            reason = f"A hook wants this call approved, and this kind of tool cannot ask for that. {gate.question}"
            return await judge.conversation.refuse(gate, reason)
        return (await judge.run(input, id, run)).text

    tool.executor = execute


def apply_patch(tool: Any, judge: Judge) -> None:
    """To hooks, each operation is a call. The SDK goes through them twice: for approval, and to apply them."""
    own, editor = tool.needs_approval, tool.editor
    asked, applied = _suffixes(), _suffixes()

    def as_input(operation: Any) -> dict[str, Any]:
        return {key: value for key in ("type", "path", "diff", "move_to") if (value := getattr(operation, key))}

    async def needs_approval(context: Any, operation: Any, id: str) -> bool:
        return await judge.needs_approval(as_input(operation), id + next(asked), own, context, operation, id)

    async def apply(operation: Any) -> Any:
        async def run(input: Any) -> Ran:
            rewritten = replace(operation, **input)
            result = await _awaited(getattr(editor, rewritten.type)(rewritten))
            if isinstance(result, ApplyPatchResult):
                return Ran(result, result.output or "", result.status == "failed")
            return Ran(result, str(result or ""))

        ran = await judge.run(as_input(operation), judge.call_id + next(applied), run)
        return ran.result or ApplyPatchResult("failed" if ran.has_failed else "completed", ran.text)

    tool.needs_approval = needs_approval
    tool.editor = SimpleNamespace(create_file=apply, update_file=apply, delete_file=apply)


def custom(tool: Any, judge: Judge) -> None:
    """Its input is one text. Hooks see that under `input`, or a sandbox's patch as they see any other."""
    own, invoke = tool.runtime_needs_approval(), tool.on_invoke_tool
    key = "command" if hasattr(tool, "parse_custom_input") else "input"

    def as_input(text: str) -> Any:
        if key == "command":
            with suppress(ValueError):
                operations = json.loads(text)
                return {"operations": operations} if isinstance(operations, list) else operations
        return {key: text}

    async def needs_approval(context: Any, text: str, id: str) -> bool:
        return await judge.needs_approval(as_input(text), id, own, context, text, id)

    async def execute(context: Any, text: str) -> str:
        async def run(input: Any) -> Ran:
            rewritten = text if input == as_input(text) else input.get(key) or json.dumps(input)
            result = await _awaited(invoke(context, rewritten))
            return Ran(result, str(result))

        return (await judge.run(as_input(text), context.tool_call_id, run)).text

    tool.runtime_needs_approval, tool.on_invoke_tool = lambda: needs_approval, execute


def _suffixes() -> Iterator[str]:
    return itertools.chain([""], (f"#{number}" for number in itertools.count(2)))


async def _awaited(value: Any) -> Any:
    return await value if inspect.isawaitable(value) else value
