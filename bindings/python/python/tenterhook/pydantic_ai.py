"""Puts a Pydantic AI agent on the engine: `Agent(model, capabilities=[Hooks(Engine.load())])`."""

import sys
from collections.abc import Sequence
from typing import Any

from pydantic import ValidationError
from pydantic_ai import DeferredToolRequests, RunContext, ToolDefinition, ToolReturn
from pydantic_ai.capabilities import AbstractCapability, CapabilityOrdering, WrapToolExecuteHandler
from pydantic_ai.exceptions import AgentRunError, ApprovalRequired, CallDeferred, SkipToolExecution, ToolFailed
from pydantic_ai.messages import ModelMessage, ModelRequest, ModelResponse, ToolCallPart, UserContent, UserPromptPart
from pydantic_ai.models import ModelRequestContext
from pydantic_ai.output import PendingModelResponse
from pydantic_ai.toolsets import PrefixedToolset, WrapperToolset
from pydantic_graph import End
from typing_extensions import Unpack

from ._adapter import Adapter, AdapterOptions, Conversation, Gate, mcp_name
from ._engine import Engine
from ._json import converted, dumps
from ._tools import ToolMapping

__all__ = ["Halted", "Hooks"]

# The file tools of pydantic-ai-harness, by their `tool_kind`, which stays when a tool is renamed.
_FILE_TOOLS: dict[str | None, ToolMapping] = {
    "file_system.read_file": ("Read", {"path": "file_path"}),
    "file_system.write_file": ("Write", {"path": "file_path"}),
    "file_system.edit_file": [
        {"as": "MultiEdit", "when": {"several": True}, "keys": {"path": "file_path"}},
        {"as": "Edit", "keys": {"path": "file_path", "old_text": "old_string", "new_text": "new_string"}},
    ],
    "file_system.search_files": ("Grep", {"include_glob": "glob"}),
    "file_system.grep": "Grep",
    "file_system.find_files": "Glob",
    "file_system.list_files": {"as": "Glob", "keys": {"glob": "pattern"}, "defaults": {"pattern": "**/*"}},
    "file_system.list_directory": {"as": "Glob", "defaults": {"pattern": "*"}},
    "file_system.file_info": ("Read", {"path": "file_path"}),
}


class Halted(AgentRunError):
    """A hook has ended the run, or blocked its prompt."""

    def __init__(self, message: str, messages: Sequence[ModelMessage] = ()) -> None:
        super().__init__(message)
        self._messages = list(messages)

    def all_messages(self) -> list[ModelMessage]:
        """The history up to there, for a later run."""
        return self._messages


class Hooks(AbstractCapability[Any]):
    """The capability that runs an engine's hooks. One serves any number of agents and runs."""

    def __init__(self, engine: Engine, **options: Unpack[AdapterOptions]) -> None:
        super().__init__()
        self._adapter = Adapter("pydantic-ai", engine, options)

    def close(self) -> None:
        """Ends the engine's conversations, with their `SessionEnd` hooks. The interpreter's exit does so too."""
        self._adapter.close()

    @classmethod
    def get_serialization_name(cls) -> None:
        return None

    def get_ordering(self) -> CapabilityOrdering:
        # Hooks must judge the arguments that other capabilities have left.
        return CapabilityOrdering(position="innermost")

    async def before_run(self, ctx: RunContext[Any]) -> None:
        conversation = self._conversation(ctx)
        if ctx.workspace.attached:
            conversation.session.set("cwd", await ctx.workspace.working_dir())
        prompt = _prompt(ctx)
        await conversation.begin(prompt, has_history=any(isinstance(it, ModelResponse) for it in ctx.messages))
        if prompt is not None:
            _halt_if_told(ctx, conversation)
        if context := conversation.take_context():
            ctx.enqueue(context)

    async def before_model_request(
        self, ctx: RunContext[Any], request_context: ModelRequestContext
    ) -> ModelRequestContext:
        conversation, parameters = self._conversation(ctx), request_context.model_request_parameters
        await conversation.before_model()
        _halt_if_told(ctx, conversation)
        conversation.add_tools({name: _mapping(ctx, tool) for name, tool in ctx.tools.items()})
        for native in parameters.native_tools:
            conversation.cannot_guard(native.kind, "the model's provider runs it")
        for tool in parameters.function_tools:
            if tool.kind == "external":
                conversation.cannot_guard(tool.name, "it is run outside the agent")
        for capability in ctx.capabilities.values():
            # pydantic-ai-harness' `SubAgents` runs agents that have capabilities of their own.
            shared = getattr(capability, "shared_capabilities", None)
            if shared is not None and not any(isinstance(it, Hooks) for it in shared):
                conversation.warn("no hook sees the calls of sub-agents, unless `Hooks` is in `shared_capabilities`")
        return request_context

    async def after_model_request(
        self, ctx: RunContext[Any], *, request_context: ModelRequestContext, response: ModelResponse
    ) -> ModelResponse:
        self._conversation(ctx).session.assistant_message(response.text or "")
        return response

    async def wrap_tool_execute(
        self,
        ctx: RunContext[Any],
        *,
        call: ToolCallPart,
        tool_def: ToolDefinition,
        args: dict[str, Any],
        handler: WrapToolExecuteHandler,
    ) -> Any:
        conversation = self._conversation(ctx)
        # A run that goes on after a pause comes here before any request.
        conversation.add_tools(
            {name: _mapping(ctx, tool) for name, tool in {**ctx.tools, call.tool_name: tool_def}.items()}
        )
        gate = await conversation.before_call(call.tool_name, _as_input(tool_def, args), call.tool_call_id)
        if gate.refusal is not None:
            raise ToolFailed(await conversation.refuse(gate))
        if gate.rewritten is not None:
            try:
                args = _as_arguments(ctx, tool_def, gate.rewritten)
            except ValidationError as error:
                reason = f"A hook rewrote this call, and the tool does not take the new input: {error}"
                raise ToolFailed(await conversation.refuse(gate, reason)) from error
        if gate.question is not None and not ctx.tool_call_approved:
            raise ApprovalRequired({"reason": gate.question, "args": converted(args)})
        try:
            result = await handler(args)
        except (ApprovalRequired, CallDeferred):
            raise
        except SkipToolExecution as skipped:
            result = skipped.result
        except Exception as error:
            await _finish(ctx, conversation, gate, error, has_failed=True)
            raise
        value = result.return_value if isinstance(result, ToolReturn) else result
        output = await _finish(ctx, conversation, gate, value, has_failed=False)
        return result if output is None else output

    async def after_node_run(self, ctx: RunContext[Any], *, node: Any, result: Any) -> Any:
        if not isinstance(result, End) or ctx.pending_messages:
            return result
        conversation, output = self._conversation(ctx), result.data.output
        if isinstance(output, DeferredToolRequests | PendingModelResponse):
            return result
        if feedback := await conversation.stop(output if isinstance(output, str) else dumps(converted(output))):
            if type(node).__name__ == "SetFinalResult":
                conversation.tell(
                    "A Stop hook wants the agent to go on, which `run_stream` cannot do once it has given its output; "
                    f"use `run_stream_events`. The hook said: {feedback}"
                )
            else:
                ctx.enqueue(feedback)
        return result

    def _conversation(self, ctx: RunContext[Any]) -> Conversation:
        return self._adapter.conversation(str(ctx.conversation_id or ctx.run_id))


async def _finish(
    ctx: RunContext[Any], conversation: Conversation, gate: Gate, result: Any, *, has_failed: bool
) -> Any:
    ending = await conversation.after_call(gate, result, has_failed=has_failed)
    if ending.context:
        ctx.enqueue(ending.context)
    return ending.output


def _halt_if_told(ctx: RunContext[Any], conversation: Conversation) -> None:
    if (reason := conversation.take_halt()) is not None:
        raise Halted(reason, ctx.messages)


def _prompt(ctx: RunContext[Any]) -> str | None:
    """What the person has just said. A chat UI sends it as the end of the history."""
    if ctx.prompt is not None:
        return _text(ctx.prompt)
    said: list[str] = []
    for message in reversed(ctx.messages):
        if isinstance(message, ModelRequest):
            said[:0] = [_text(part.content) for part in message.parts if isinstance(part, UserPromptPart)]
        elif message.tool_calls:
            return None
        else:
            break
    return "\n".join(said) or None


def _text(content: str | Sequence[UserContent]) -> str:
    parts = [content] if isinstance(content, str) else [getattr(part, "content", part) for part in content]
    return "\n".join(part for part in parts if isinstance(part, str))


def _mapping(ctx: RunContext[Any], tool: ToolDefinition) -> ToolMapping:
    metadata = tool.metadata or {}
    if metadata.get("code_arg_language") == "shell":
        return "Bash", {metadata["code_arg_name"]: "command"}
    if tool.name == "web_fetch" and "url" in tool.parameters_json_schema.get("properties", {}):
        return "WebFetch"
    return _FILE_TOOLS.get(tool.tool_kind) or _mcp_name(ctx, tool)


def _mcp_name(ctx: RunContext[Any], tool: ToolDefinition) -> str | None:
    """Claude Code's name for a tool of an MCP server that has an `id`."""
    # Importing it would need the `mcp` extra.
    mcp = sys.modules.get("pydantic_ai.mcp")
    tools = ctx.tool_manager.tools if ctx.tool_manager else None
    if not (mcp and tools and tool.name in tools):
        return None
    name, toolset = tool.name, tools[tool.name].toolset
    while isinstance(toolset, WrapperToolset):
        if isinstance(toolset, PrefixedToolset):
            name = name.removeprefix(f"{toolset.prefix}_")
        toolset = toolset.wrapped
    sources: list[Any] = []
    toolset.apply(sources.append)
    for source in sources:
        if isinstance(source, mcp.MCPToolset) and source.id and (len(sources) == 1 or source.id == tool.toolset_id):
            return mcp_name(source.id, name)
    return None


def _as_input(tool: ToolDefinition, args: dict[str, Any]) -> Any:
    """The validated arguments in the form of the tool's schema."""
    input: Any = converted(args)
    properties = tool.parameters_json_schema.get("properties", {})
    # A function whose one parameter is an object has that object's schema.
    if len(input) == 1 and properties and not input.keys() & properties.keys():
        [only] = input.values()
        input = only if isinstance(only, dict) else input
    if tool.tool_kind == "file_system.edit_file" and (replacements := input.pop("replacements", None)):
        edits = [{"old_string": it["old_text"], "new_string": it["new_text"]} for it in replacements]
        return {**input, "several": True, "edits": edits}
    return input


def _as_arguments(ctx: RunContext[Any], tool: ToolDefinition, input: dict[str, Any]) -> dict[str, Any]:
    if tool.tool_kind == "file_system.edit_file" and input.get("several"):
        edits = [{"old_text": it.get("old_string"), "new_text": it.get("new_string")} for it in input["edits"]]
        input = {key: value for key, value in input.items() if key not in ("several", "edits")} | {
            "replacements": edits
        }
    assert ctx.tool_manager and ctx.tool_manager.tools
    validator = ctx.tool_manager.tools[tool.name].args_validator
    return dict(validator.validate_json(dumps(input), context=ctx.validation_context))
