"""Whatever a tool returns reaches the hooks, since it is too late to refuse it."""

import asyncio
from dataclasses import dataclass
from datetime import date, datetime, timezone
from decimal import Decimal
from enum import Enum
from pathlib import PurePosixPath

import pytest
from pydantic import BaseModel, Field
from tenterhook import Engine, Event, HookMatcher, ToolCall


class Colour(Enum):
    RED = "red"


class Page(BaseModel):
    is_error: bool = Field(alias="isError")
    body: bytes
    day: date


@dataclass
class Point:
    x: float
    colour: Colour


class Unprintable:
    def __getattr__(self, name):
        raise RuntimeError(name)

    def __str__(self):
        raise RuntimeError


def circle():
    items = [1]
    items.append(items)
    return items


@pytest.fixture
def seen():
    return []


@pytest.fixture
def engine(seen):
    note = [HookMatcher(hooks=[lambda event, *_: seen.append(event) or {}])]
    return Engine(hooks={"PostToolUse": note, "PostToolUseFailure": note})


@pytest.mark.parametrize(
    ("result", "expected"),
    [
        (Page(isError=False, body=b"hi", day=date(2026, 1, 2)), {"isError": False, "body": "hi", "day": "2026-01-02"}),
        (Point(float("nan"), Colour.RED), {"x": None, "colour": "red"}),
        ("é".encode(), "é"),
        (b"\xff\x00", "/wA="),
        (datetime(2026, 1, 2, tzinfo=timezone.utc), "2026-01-02T00:00:00+00:00"),
        ([float("inf"), 1.5, 2**64 - 1, 10**400], [None, 1.5, 2**64 - 1, "1" + "0" * 400]),
        ({1: {2}, date(2026, 1, 2): (True, None)}, {"1": [2], "2026-01-02": [True, None]}),
        ([Decimal("1.10"), PurePosixPath("/a"), ValueError("no")], ["1.10", "/a", "no"]),
        (circle(), [1, "[circular]"]),
        ([Unprintable()], ["[Unprintable]"]),
        ("cut \ud83d", "cut \ufffd"),
    ],
    ids=lambda value: type(value).__name__,
)
def test_a_result_is_converted(engine, seen, result, expected):
    engine.session().post_tool_use(ToolCall("lookup", {}), result)
    asyncio.run(engine.async_session().post_tool_use(ToolCall("lookup", {}), result))
    engine.run(Event("PostToolUse", tool_name="lookup", tool_input={}, tool_response=result))
    engine.run({"hook_event_name": "PostToolUse", "tool_name": "lookup", "tool_response": result})
    assert [event["tool_response"] for event in seen] == [expected] * 4


def test_what_is_nested_too_deep_becomes_text(engine, seen):
    result = "core"
    for _ in range(200):
        result = [result]
    engine.session().post_tool_use(ToolCall("lookup", {}), result)
    assert "core" in str(seen[0]["tool_response"])


def test_a_generator_is_left_for_the_agent_to_read(engine, seen):
    result = (number for number in range(2))
    engine.session().post_tool_use(ToolCall("lookup", {}), result)
    assert list(result) == [0, 1] and "generator" in seen[0]["tool_response"]


def test_a_failure_may_be_the_exception(engine, seen):
    engine.session().post_tool_use_failure(ToolCall("lookup", {}), OSError("disk full"))
    assert seen[0]["error"] == "disk full"
