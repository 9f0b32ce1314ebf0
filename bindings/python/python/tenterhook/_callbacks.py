"""Functions of the embedding program as hooks, in the Claude Agent SDK's shape."""

import threading
from collections.abc import Awaitable, Callable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, Literal, TypedDict

from ._run import Function


class HookContext(TypedDict):
    signal: threading.Event
    """Set when nobody waits for the reply any more: the hook has timed out, or its run was cancelled."""


HookCallback = Callable[[dict[str, Any], str | None, HookContext], Mapping[str, Any] | Awaitable[Mapping[str, Any]]]
"""Takes the event, its `tool_use_id` and a context. Returns a reply in Claude Code's form; `{}` is no opinion."""


@dataclass
class HookMatcher:
    """Callbacks for one event. Raising, returning `None` and returning anything but a valid reply are failures."""

    matcher: str | None = None
    """As in Claude Code's settings: `"Bash"`, `"Edit|Write"`, or a regular expression."""
    hooks: Sequence[HookCallback] = field(default_factory=list)
    timeout: float | None = None
    """Seconds for each callback. One that times out on `PreToolUse` blocks, whatever `on_failure` says."""
    on_failure: Literal["block", "continue"] | None = None


def register(event: str, group: HookMatcher, functions: list[Function]) -> dict[str, Any]:
    """Adds a group's callbacks to `functions`, and describes it to the engine."""
    places = []
    for hook in group.hooks:
        if not callable(hook):
            raise TypeError(f"a hook for {event} must be a function, not {hook!r}")
        places.append((getattr(hook, "__name__", type(hook).__name__), len(functions)))
        functions.append(Function(hook, _arguments, _reply))
    # The Claude Agent SDK's own class has no `on_failure`.
    on_failure = getattr(group, "on_failure", None)
    return dict(event=event, matcher=group.matcher, timeout=group.timeout, on_failure=on_failure, functions=places)


def _arguments(event: dict[str, Any], signal: threading.Event) -> tuple[object, ...]:
    return event, event.get("tool_use_id"), HookContext(signal=signal)


def _reply(returned: object) -> object:
    keywords = {"continue_": "continue", "async_": "async"}
    if not isinstance(returned, Mapping):
        return returned
    return {keywords.get(key, key): value for key, value in returned.items()}
