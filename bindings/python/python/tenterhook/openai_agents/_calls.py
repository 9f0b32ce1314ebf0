"""Steps in before and after each tool call.

The SDK has no public way to do that for the tools of handoffs, of agents as tools, of MCP servers and of sandboxes,
or in a resumed run. So its own ways of running a call are diverted, and all that is private to it is used here. Outside
our `Runner` they do as before.
"""

import copy
import json
from collections.abc import Awaitable, Callable
from contextvars import ContextVar
from dataclasses import replace
from functools import cache, wraps
from typing import Any

import agents
from agents import agent_tool_state
from agents.run_internal import tool_actions, tool_execution

from .._adapter import Conversation, Gate, mcp_name
from .._json import dumps
from .._tools import ToolMapping
from . import _native_tools

guarded: ContextVar[Conversation | None] = ContextVar("tenterhook_conversation", default=None)
# The call of an agent as a tool, while that agent is at work.
_delegation: ContextVar[str | None] = ContextVar("tenterhook_delegation", default=None)

# The tools of a sandbox, by their classes' names.
_SANDBOX_TOOLS: dict[str, ToolMapping] = {
    "ExecCommandTool": ("Bash", {"cmd": "command", "workdir": "cwd"}),
    "WriteStdinTool": {"as": "Bash", "keys": {"chars": "command"}, "defaults": {"command": ""}},
    "ViewImageTool": ("Read", {"path": "file_path"}),
    "SandboxApplyPatchTool": "apply_patch",
}


@cache
def divert() -> None:
    _divert(agents.AgentBase, "get_all_tools", _list_tools)
    _divert(tool_execution, "evaluate_function_tool_approval", _needs_approval)
    _divert(tool_execution, "_invoke_function_tool_with_metadata", _invoke)
    _divert(tool_actions.ShellAction, "execute", _with_a_copy_of("shell_tool", _native_tools.shell))
    _divert(tool_actions.LocalShellAction, "execute", _with_a_copy_of("local_shell_tool", _native_tools.local_shell))
    _divert(tool_actions.ApplyPatchAction, "execute", _with_a_copy_of("apply_patch_tool", _native_tools.apply_patch))
    _divert(tool_actions.CustomToolAction, "execute", _with_a_copy_of("custom_tool", _native_tools.custom))


def _divert(owner: object, name: str, ours: Callable[..., Awaitable[Any]]) -> None:
    original = getattr(owner, name)

    @wraps(original)
    async def diverted(*positional: Any, **named: Any) -> Any:
        if conversation := guarded.get():
            return await ours(conversation, original, *positional, **named)
        return await original(*positional, **named)

    setattr(owner, name, diverted)


async def _list_tools(conversation: Conversation, original: Any, *positional: Any, **named: Any) -> Any:
    tools = await original(*positional, **named)
    mappings: dict[str, ToolMapping] = {}
    for tool in tools:
        if isinstance(tool, agents.FunctionTool | agents.CustomTool):
            mappings[tool.name] = _SANDBOX_TOOLS.get(type(tool).__name__) or _mcp_name(tool)
        elif isinstance(tool, agents.ShellTool) and tool.executor is not None:
            mappings[tool.name] = "openai.shell"
        elif isinstance(tool, agents.LocalShellTool):
            mappings[tool.name] = "openai.local_shell"
        elif isinstance(tool, agents.ApplyPatchTool):
            mappings[tool.name] = "openai.apply_patch"
        elif isinstance(tool, agents.ComputerTool):
            conversation.cannot_guard(tool.name, "the adapter does not know a computer's actions")
        else:
            conversation.cannot_guard(tool.name, "the model's provider runs it")
    conversation.add_tools(mappings)
    return tools


def _mcp_name(tool: object) -> str | None:
    binding = getattr(tool, "_mcp_tool_binding", None)
    return mcp_name(binding[0], binding[1]) if binding else None


def _fields() -> dict[str, str]:
    delegation = _delegation.get()
    return {"agent_id": delegation} if delegation else {}


async def _gate(conversation: Conversation, tool: agents.FunctionTool, arguments: str, call_id: str) -> Gate:
    try:
        input = json.loads(arguments.strip() or "{}")
    except ValueError:
        input = arguments
    return await conversation.before_call(tool.name, input, call_id, **_fields())


async def _needs_approval(
    conversation: Conversation, original: Any, tool: Any, context: Any, arguments: str, call_id: str, **named: Any
) -> Any:
    gate = await _gate(conversation, tool, arguments, call_id)
    if gate.rewritten is None:
        evaluation = await original(tool, context, arguments, call_id, **named)
    else:
        evaluation = await original(tool, context, dumps(gate.rewritten), call_id, **named)
        evaluation = replace(evaluation, arguments=arguments, prepared=None)
    if gate.refusal is not None:
        # Nobody is asked about a call that will not run.
        return replace(evaluation, outcome="invoke")
    return evaluation if gate.question is None else replace(evaluation, outcome="require_approval", prepared=None)


async def _invoke(
    conversation: Conversation, original: Any, *, function_tool: Any, context: Any, arguments: str, **named: Any
) -> Any:
    """The SDK comes here only once the call has any approval that it needs."""
    gate = await _gate(conversation, function_tool, arguments, context.tool_call_id)
    if gate.refusal is not None:
        return agents.tool._FunctionToolInvocationResult(await conversation.refuse(gate), is_sdk_generated_error=True)
    if gate.rewritten is not None:
        arguments = context.tool_arguments = dumps(gate.rewritten)
    token = _delegation.set(context.tool_call_id if function_tool._is_agent_tool else _delegation.get())
    try:
        result = await original(function_tool=function_tool, context=context, arguments=arguments, **named)
    except Exception as error:
        await conversation.after_call(gate, error, has_failed=True)
        raise
    finally:
        _delegation.reset(token)
    if function_tool._is_agent_tool and _has_paused(context):
        return result
    ending = await conversation.after_call(gate, result.output, has_failed=result.is_sdk_generated_error)
    output = result.output if ending.output is None else ending.output
    if function_tool.output_json_schema is None and isinstance(output, str | int | float | None):
        return replace(result, output=f"{output}\n\n{ending.context}" if ending.context else output)
    # More text would spoil a structured result, so it goes with the next request.
    conversation.memory.context += filter(None, [ending.context])
    return replace(result, output=output)


def _has_paused(context: Any) -> bool:
    scope = agent_tool_state.get_agent_tool_state_scope(context)
    nested = agent_tool_state.peek_agent_tool_run_result(context.tool_call, scope_id=scope)
    return bool(nested and nested.interruptions)


def _with_a_copy_of(field: str, guard: Callable[[Any, _native_tools.Judge], None]) -> Callable[..., Awaitable[Any]]:
    """Runs a call of one of the SDK's other kinds of tool on a copy of that tool, which `guard` has changed."""

    async def execute(conversation: Conversation, original: Any, *, call: Any, **named: Any) -> Any:
        call, tool = copy.copy(call), copy.copy(getattr(call, field))
        setattr(call, field, tool)
        call_id = tool_execution.extract_tool_call_id(call.tool_call) or ""
        guard(tool, _native_tools.Judge(conversation, tool.name, call_id, _fields()))
        return await original(call=call, **named)

    return execute
