"""Puts a LangChain agent on the engine: `create_agent(model, tools, middleware=[Hooks(Engine.load())])`."""

import inspect
import os
from collections.abc import Awaitable, Callable, Sequence
from dataclasses import replace
from typing import Annotated, Any
from uuid import uuid4

from langchain.agents.middleware import (
    AgentMiddleware,
    AgentState,
    FilesystemFileSearchMiddleware,
    ModelRequest,
    ModelResponse,
    ShellToolMiddleware,
    hook_config,
)
from langchain.agents.middleware.types import PrivateStateAttr, ToolCallRequest
from langchain_core.messages import AIMessage, AnyMessage, HumanMessage, RemoveMessage, ToolMessage
from langchain_core.tools import BaseTool
from langgraph.config import get_config
from langgraph.errors import GraphBubbleUp
from langgraph.types import Command, interrupt
from typing_extensions import NotRequired, Unpack

from ._adapter import NOT_APPROVED, Adapter, AdapterOptions, Conversation, Ending, Gate, as_text, complete
from ._engine import Engine
from ._tools import ToolMapping

__all__ = ["Hooks"]

_Result = ToolMessage | Command[Any]
_Update = dict[str, Any] | None

_SEARCH_TOOLS: dict[str, ToolMapping] = {"glob_search": "Glob", "grep_search": ("Grep", {"include": "glob"})}
# Tells a hook's words from the person's, among the messages.
_OURS = {"tenterhook": True}


class _State(AgentState[Any]):
    tenterhook_session: NotRequired[Annotated[str, PrivateStateAttr]]


class Hooks(AgentMiddleware[_State, Any, Any]):
    """The middleware that runs an engine's hooks. List it first, so that no other can run a call unseen."""

    state_schema = _State

    def __init__(self, engine: Engine, **options: Unpack[AdapterOptions]) -> None:
        super().__init__()
        self._adapter = Adapter("langchain", engine, options)

    def close(self) -> None:
        """Ends the engine's conversations, with their `SessionEnd` hooks. The interpreter's exit does so too."""
        self._adapter.close()

    @hook_config(can_jump_to=["end"])
    def before_agent(self, state: _State, runtime: Any) -> _Update:
        return complete(_begin(self._new_run().blocking(), state["messages"]))

    async def abefore_agent(self, state: _State, runtime: Any) -> _Update:
        return await _begin(self._new_run(), state["messages"])

    @hook_config(can_jump_to=["end"])
    def before_model(self, state: _State, runtime: Any) -> _Update:
        return complete(_before_model(self._conversation(state).blocking()))

    async def abefore_model(self, state: _State, runtime: Any) -> _Update:
        return await _before_model(self._conversation(state))

    def wrap_model_call(
        self, request: ModelRequest[Any], handler: Callable[[ModelRequest[Any]], ModelResponse[Any]]
    ) -> ModelResponse[Any]:
        conversation = self._conversation(request.state)
        _list_tools(conversation, request.tools)
        return _transcribed(conversation, handler(request))

    async def awrap_model_call(
        self, request: ModelRequest[Any], handler: Callable[[ModelRequest[Any]], Awaitable[ModelResponse[Any]]]
    ) -> ModelResponse[Any]:
        conversation = self._conversation(request.state)
        _list_tools(conversation, request.tools)
        return _transcribed(conversation, await handler(request))

    def wrap_tool_call(self, request: ToolCallRequest, handler: Callable[[ToolCallRequest], _Result]) -> _Result:
        async def run(request: ToolCallRequest) -> _Result:
            return handler(request)

        return complete(_call(self._conversation(request.state).blocking(), request, run))

    async def awrap_tool_call(
        self, request: ToolCallRequest, handler: Callable[[ToolCallRequest], Awaitable[_Result]]
    ) -> _Result:
        return await _call(self._conversation(request.state), request, handler)

    @hook_config(can_jump_to=["model"])
    def after_agent(self, state: _State, runtime: Any) -> _Update:
        return complete(_stop(self._conversation(state).blocking(), state["messages"]))

    async def aafter_agent(self, state: _State, runtime: Any) -> _Update:
        return await _stop(self._conversation(state), state["messages"])

    def _new_run(self) -> Conversation:
        return self._adapter.conversation(_thread() or str(uuid4()))

    def _conversation(self, state: Any) -> Conversation:
        return self._adapter.conversation(state.get("tenterhook_session") or _thread() or str(uuid4()))


def _thread() -> str | None:
    """An agent within another graph inherits that one's thread, but has a conversation of its own."""
    settings = get_config().get("configurable", {})
    if settings.get("thread_id") is None or "|" in settings.get("checkpoint_ns", ""):
        return None
    return str(settings["thread_id"])


async def _begin(conversation: Conversation, messages: Sequence[AnyMessage]) -> _Update:
    prompts: list[HumanMessage] = []
    for message in reversed(messages):
        if isinstance(message, AIMessage | ToolMessage):
            break
        if isinstance(message, HumanMessage) and not message.additional_kwargs.get("tenterhook"):
            prompts.insert(0, message)
    prompt = "\n".join(it.text for it in prompts) if prompts else None
    await conversation.begin(prompt, has_history=any(isinstance(it, AIMessage) for it in messages))
    update: dict[str, Any] = {"tenterhook_session": conversation.session.id}
    if (halt := conversation.memory.halt) is not None:
        # Left in the thread, a blocked prompt would reach the model with the next one.
        removals = [RemoveMessage(it.id) for it in prompts if it.id]
        update |= {"jump_to": "end", "messages": [*removals, AIMessage(halt, additional_kwargs=_OURS)]}
    return update


async def _before_model(conversation: Conversation) -> _Update:
    await conversation.before_model()
    if (halt := conversation.memory.halt) is not None:
        return {"jump_to": "end", "messages": [AIMessage(halt, additional_kwargs=_OURS)]}
    context = conversation.take_context()
    return {"messages": [HumanMessage(context, additional_kwargs=_OURS)]} if context else None


async def _stop(conversation: Conversation, messages: Sequence[AnyMessage]) -> _Update:
    if feedback := await conversation.stop(messages[-1].text if messages else ""):
        return {"jump_to": "model", "messages": [HumanMessage(feedback, additional_kwargs=_OURS)]}
    if conversation.session.id != _thread():
        await conversation.end()
    return None


def _transcribed(conversation: Conversation, response: ModelResponse[Any]) -> ModelResponse[Any]:
    for message in response.result:
        if isinstance(message, AIMessage):
            conversation.session.assistant_message(message.text)
    return response


async def _call(
    conversation: Conversation, request: ToolCallRequest, run: Callable[[ToolCallRequest], Awaitable[_Result]]
) -> _Result:
    call, owner = request.tool_call, _owner(request.tool)
    # Another process may have begun this run.
    await conversation.begin(None, has_history=True)
    _list_tools(conversation, [*request.runtime.tools, *filter(None, [request.tool])])
    input, fields = dict(call["args"]), {}
    if isinstance(owner, ShellToolMiddleware) and owner._workspace_root:
        fields["cwd"] = os.path.abspath(owner._workspace_root)
    elif isinstance(owner, FilesystemFileSearchMiddleware):
        # To these tools, `/` is their root.
        input["path"] = str(owner.root_path / str(input.get("path", "")).lstrip("/"))
    gate = await conversation.before_call(call["name"], input, call["id"], **fields)
    if gate.rewritten is not None:
        arguments = dict(gate.rewritten)
        if isinstance(owner, FilesystemFileSearchMiddleware) and "path" in arguments:
            arguments["path"] = "/" + os.path.relpath(arguments["path"], owner.root_path)
        request = request.override(tool_call={**call, "args": arguments})
    if refusal := gate.refusal or _ask(gate, request):
        told = await conversation.refuse(gate, refusal)
        return ToolMessage(told, tool_call_id=call["id"], name=call["name"], status="error")
    try:
        result = await run(request)
    except GraphBubbleUp:
        raise
    except Exception as error:
        await conversation.after_call(gate, error, has_failed=True)
        raise
    message = _message_in(result, call["id"])
    has_failed = message is not None and message.status == "error"
    ending = await conversation.after_call(gate, message.content if message else None, has_failed=has_failed)
    if ending.context:
        conversation.memory.context.append(ending.context)
    return _with_output(result, message, ending)


def _ask(gate: Gate, request: ToolCallRequest) -> str | None:
    """Asks as `HumanInTheLoopMiddleware` does. Returns why the call is refused, if it is."""
    call = request.tool_call
    if gate.question is None:
        # Hooks that have run again in another process may no longer ask. A person's no still holds.
        scratchpad = get_config()["configurable"]["__pregel_scratchpad"]
        decisions = map(_decision, [*scratchpad.resume, scratchpad.get_null_resume(False)])
        return NOT_APPROVED if any(it.get("type") == "reject" for it in decisions) else None
    question = {
        "action_requests": [{"name": call["name"], "args": call["args"], "description": gate.question}],
        "review_configs": [{"action_name": call["name"], "allowed_decisions": ["approve", "reject"]}],
    }
    decision = _decision(interrupt(question))
    return None if decision.get("type") == "approve" else str(decision.get("message") or NOT_APPROVED)


def _decision(answer: object) -> dict[str, Any]:
    match answer:
        case {"decisions": [dict() as decision]}:
            return decision
    return {}


def _message_in(result: _Result, id: str | None) -> ToolMessage | None:
    messages: list[Any] = [result]
    if isinstance(result, Command) and isinstance(result.update, dict):
        messages = result.update.get("messages", [])
    return next((it for it in messages if isinstance(it, ToolMessage) and it.tool_call_id == id), None)


def _with_output(result: _Result, message: ToolMessage | None, ending: Ending) -> _Result:
    if message is None or ending.output is None:
        return result
    replaced = message.model_copy(update={"content": as_text(ending.output)})
    if isinstance(result, Command) and isinstance(result.update, dict):
        messages = [replaced if it is message else it for it in result.update["messages"]]
        return replace(result, update={**result.update, "messages": messages})
    return replaced


def _list_tools(conversation: Conversation, tools: Sequence[BaseTool | dict[str, Any]]) -> None:
    conversation.add_tools({tool.name: _mapping(tool) for tool in tools if isinstance(tool, BaseTool)})
    for tool in tools:
        if isinstance(tool, dict) and tool.get("name") not in conversation.memory.tools:
            name = tool.get("name") or tool.get("type") or ", ".join(tool)
            conversation.cannot_guard(name, "it is given as a dictionary, for the model's provider to run")


def _mapping(tool: BaseTool) -> ToolMapping:
    owner = _owner(tool)
    if isinstance(owner, ShellToolMiddleware):
        # A restart has no command.
        return {"as": "Bash", "defaults": {"command": ""}}
    return _SEARCH_TOOLS.get(tool.name) if isinstance(owner, FilesystemFileSearchMiddleware) else None


def _owner(tool: BaseTool | None) -> object:
    """The middleware that has made a tool. It knows the tool's folder, and nothing but the closure leads to it."""
    function = getattr(tool, "func", None)
    if inspect.isfunction(function) and function.__module__.startswith("langchain.agents.middleware."):
        return inspect.getclosurevars(function).nonlocals.get("self")
    return None
