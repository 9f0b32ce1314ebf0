"""The language model that prompt and agent hooks ask."""

from collections.abc import Awaitable, Callable
from typing import Any, Literal

from typing_extensions import NotRequired, TypedDict

from ._run import Function


class ModelTool(TypedDict):
    name: str
    description: str
    input_schema: dict[str, Any]


class ModelToolUse(TypedDict):
    id: str
    name: str
    input: Any


class ModelAnswer(TypedDict, total=False):
    """What the model said. One without tool uses is its last word."""

    text: str
    tool_uses: list[ModelToolUse]


class _UserMessage(TypedDict):
    role: Literal["user"]
    text: str


class _AssistantMessage(TypedDict):
    role: Literal["assistant"]
    text: str
    tool_uses: list[ModelToolUse]


class _ToolMessage(TypedDict):
    role: Literal["tool"]
    id: str
    text: str


ModelMessage = _UserMessage | _AssistantMessage | _ToolMessage


class ModelRequest(TypedDict):
    model: str | None
    """The model that the hook names. Without one, a small and fast model is best."""
    system: str
    messages: list[ModelMessage]
    tools: list[ModelTool]
    """Only an agent hook has any, and the engine runs them."""
    timeout: NotRequired[float]
    """The hook's timeout, in seconds. Nobody waits longer for the answer."""


Model = Callable[[ModelRequest], str | ModelAnswer | Awaitable[str | ModelAnswer]]
"""Gives the model's next message, plainly or async. It must fire no hooks. An exception is the hook's failure."""


def function(model: Model) -> Function:
    if not callable(model):
        raise TypeError(f"`model` must be a function from a request to an answer, not {model!r}")
    return Function(model, lambda request, _: (request,), lambda it: {"text": it} if isinstance(it, str) else it)
