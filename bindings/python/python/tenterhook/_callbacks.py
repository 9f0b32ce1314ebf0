"""Functions of the embedding program as hooks, in the Claude Agent SDK's shape."""

import threading
from collections.abc import Awaitable, Callable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, Literal, Protocol, TypedDict

from ._run import Function, Functions


class HookContext(TypedDict):
    signal: threading.Event
    """Set when nobody waits for the reply any more: the hook has timed out, or its run was cancelled."""


HookCallback = Callable[[Any, str | None, Any], Mapping[str, Any] | Awaitable[Mapping[str, Any]]]
"""Takes the event, its `tool_use_id` and a `HookContext`. Returns a reply in Claude Code's form; `{}` is no opinion.

Both are dictionaries, which a callback may annotate with `tenterhook.types` or with the Claude Agent SDK's types.
"""


@dataclass
class HookMatcher:
    """Callbacks for one event. Raising, returning `None` and returning anything but a valid reply are failures."""

    matcher: str | None = None
    """As in Claude Code's settings: `"Bash"`, `"Edit|Write"`, or a regular expression."""
    hooks: Sequence[HookCallback] = field(default_factory=list)
    timeout: float | None = None
    """Seconds for each callback. One that times out on `PreToolUse` blocks, whatever `on_failure` says."""
    on_failure: Literal["block", "continue"] | None = None


class Group(Protocol):
    """Our `HookMatcher`, or the Claude Agent SDK's."""

    @property
    def matcher(self) -> str | None: ...
    @property
    def hooks(self) -> Sequence[Callable[[Any, str | None, Any], object]]: ...
    @property
    def timeout(self) -> float | None: ...


# The key is an event's name. The SDK has a type of its own for that, and a `Mapping` takes no narrower key.
Hooks = Mapping[Any, Sequence[Group]]


def register(event: str, group: Group, functions: Functions) -> dict[str, Any]:
    """Adds a group's callbacks to `functions`, and describes it to the engine."""
    places = []
    for hook in group.hooks:
        if not callable(hook):
            raise TypeError(f"a hook for {event} must be a function, not {hook!r}")
        name = getattr(hook, "__name__", type(hook).__name__)
        places.append((name, functions.add(Function(hook, _arguments, _reply))))
    # In older versions, the Claude Agent SDK's class has no `on_failure`.
    on_failure = getattr(group, "on_failure", None)
    return dict(event=event, matcher=group.matcher, timeout=group.timeout, on_failure=on_failure, functions=places)


def _arguments(event: dict[str, Any], signal: threading.Event) -> tuple[object, ...]:
    return event, event.get("tool_use_id"), HookContext(signal=signal)


def _reply(returned: object) -> object:
    keywords = {"continue_": "continue", "async_": "async"}
    if not isinstance(returned, Mapping):
        return returned
    return {keywords.get(key, key): value for key, value in returned.items()}
