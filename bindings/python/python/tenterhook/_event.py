"""Events and tool calls."""

import json
from collections.abc import Iterator, Mapping
from functools import cached_property
from typing import Any

from . import _native
from ._json import dumps, dumps_event


class Event(Mapping[str, Any]):
    """A moment in an agent's life: a mapping of its fields, in Claude Code's form.

    Unknown fields reach the hooks untouched. What is no event raises `ValueError`.
    """

    def __init__(self, name: str, /, **fields: Any) -> None:
        self._native = _native.Event(dumps_event({"hook_event_name": name, **fields}).encode())

    @classmethod
    def pre_tool_use(cls, tool_name: str, tool_input: Any, **fields: Any) -> "Event":
        """The agent is about to call a tool. Names and inputs are Claude Code's: `Bash` with `{"command": ...}`."""
        return cls("PreToolUse", tool_name=tool_name, tool_input=tool_input, **fields)

    @classmethod
    def from_json(cls, payload: str | bytes) -> "Event":
        """Reads a payload in Claude Code's or OpenHands' shape."""
        return cls._of(_native.Event(payload.encode(errors="replace") if isinstance(payload, str) else payload))

    @classmethod
    def from_dict(cls, payload: Mapping[str, Any]) -> "Event":
        """Takes a payload in Claude Code's or OpenHands' shape."""
        return payload if isinstance(payload, Event) else cls.from_json(dumps_event(payload))

    @classmethod
    def _of(cls, native: _native.Event) -> "Event":
        event = cls.__new__(cls)
        event._native = native
        return event

    def with_fields(self, **fields: Any) -> "Event":
        """A copy with these fields set."""
        return self._of(self._native.with_fields(dumps_event(fields)))

    @property
    def name(self) -> str:
        return str(self["hook_event_name"])

    @cached_property
    def _fields(self) -> dict[str, Any]:
        return dict(json.loads(self._native.json()))

    def __getitem__(self, key: str) -> Any:
        return self._fields[key]

    def __iter__(self) -> Iterator[str]:
        return iter(self._fields)

    def __len__(self) -> int:
        return len(self._fields)

    def __repr__(self) -> str:
        return f"Event.from_dict({self._fields!r})"


class ToolCall:
    """One tool call, from before it to its result. It carries the id, so equal calls side by side pair exactly.

    `id` is the one that the model gave the call; without it, one is made up. `fields`, such as a subagent's
    `agent_id`, go on each of the call's events.
    """

    def __init__(self, name: str, input: Any, *, id: str | None = None, **fields: Any) -> None:
        self._native = _native.ToolCall(name, dumps(input), id, dumps(fields))

    @property
    def id(self) -> str:
        return self._native.id()

    @property
    def name(self) -> str:
        return self._native.name()

    @property
    def input(self) -> Any:
        """The input to run the tool with: the model's, until a hook rewrites it."""
        return json.loads(self._native.input())

    def __repr__(self) -> str:
        return f"ToolCall({self.name!r}, {self.input!r}, id={self.id!r})"
