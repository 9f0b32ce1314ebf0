"""The client that `mcp_tool` hooks call through."""

from collections.abc import Awaitable, Callable
from typing import Any, TypedDict

from ._json import converted
from ._run import Function


class McpCall(TypedDict):
    server: str
    """The server's name, as the hook gives it."""
    tool: str
    input: dict[str, Any]
    """The arguments, with the event's values filled in."""


McpClient = Callable[[McpCall], object | Awaitable[object]]
"""Gives the result of `tools/call`, plainly or async: a dictionary, or the MCP SDK's object. It must fire no hooks."""


def function(client: McpClient) -> Function:
    if not callable(client):
        raise TypeError(f"`mcp_client` must be a function from a call to its result, not {client!r}")
    return Function(client, lambda call, _: (call,), converted)
