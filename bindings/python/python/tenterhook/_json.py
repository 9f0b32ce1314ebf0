"""Values as the JSON text that the engine takes."""

import base64
import json
import math
import os
from collections import deque
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import fields, is_dataclass
from datetime import date, time
from enum import Enum
from typing import Any

# The engine reads JSON to a depth of 128, and a result lies within an event.
_DEEPEST = 100


def dumps(value: object) -> str:
    return json.dumps(value, allow_nan=False, default=_plain)


def _plain(value: object) -> object:
    if isinstance(value, Mapping):
        return dict(value)
    if isinstance(value, os.PathLike):
        return os.fspath(value)
    raise TypeError(f"a value of type `{type(value).__name__}` has no form in JSON")


def dumps_event(event: Mapping[str, object]) -> str:
    if "tool_response" in event:
        event = {**event, "tool_response": converted(event["tool_response"])}
    return dumps(event)


def converted(value: object, parents: tuple[int, ...] = ()) -> object:
    """A tool's result as plain JSON values. The tool has run by now, so nothing is refused."""
    if value is None or isinstance(value, str | bool):
        return value
    if id(value) in parents:
        return "[circular]"
    if len(parents) < _DEEPEST:
        # An object's own methods may raise anything.
        with suppress(Exception):
            return _convert(value, (*parents, id(value)))
    return text_of(value)


def _convert(value: Any, parents: tuple[int, ...]) -> object:
    if isinstance(value, Enum):
        return converted(value.value, parents)
    if isinstance(value, int):
        return value if -(2**63) <= value < 2**64 else str(value)
    if isinstance(value, float):
        return value if math.isfinite(value) else None
    if isinstance(value, bytes | bytearray | memoryview):
        try:
            return bytes(value).decode()
        except UnicodeDecodeError:
            return base64.b64encode(bytes(value)).decode()
    if isinstance(value, Mapping):
        return {text_of(converted(key, parents)): converted(item, parents) for key, item in value.items()}
    # Not any iterable: reading a generator or a file would take the result away from the agent.
    if isinstance(value, list | tuple | set | frozenset | deque):
        return [converted(item, parents) for item in value]
    if isinstance(value, date | time):
        return value.isoformat()
    if hasattr(value, "model_dump"):
        return converted(value.model_dump(by_alias=True), parents)
    if is_dataclass(value):
        return {field.name: converted(getattr(value, field.name), parents) for field in fields(value)}
    return text_of(value)


def text_of(value: object) -> str:
    try:
        return str(value)
    except Exception:
        return f"[{type(value).__name__}]"
