"""Callbacks and the model."""

import threading
from collections.abc import Mapping, Sequence
from typing import Any, Literal

import pytest
from hook_files import write
from tenterhook import (
    Engine,
    Event,
    HookCallback,
    HookContext,
    HookMatcher,
    Model,
    ModelAnswer,
    ModelMessage,
    ModelRequest,
    ModelTool,
    ModelToolUse,
)
from typing_extensions import assert_type

LS = Event.pre_tool_use("Bash", {"command": "ls"}, tool_use_id="toolu_1")


def echo(event: dict[str, Any], tool_use_id: str | None, context: HookContext) -> Mapping[str, Any]:
    assert not assert_type(context["signal"], threading.Event).is_set()
    return {"decision": "block", "reason": f"{event['tool_name']} {tool_use_id}"}


async def halt(event: dict[str, Any], tool_use_id: str | None, context: HookContext) -> Mapping[str, Any]:
    return {"continue_": False}


def test_callbacks() -> None:
    callbacks: list[HookCallback] = [echo, halt]
    group = HookMatcher(matcher="Bash", hooks=callbacks, timeout=60.0, on_failure="block")
    assert group == HookMatcher("Bash", callbacks, 60.0, "block") != HookMatcher()
    assert (assert_type(group.matcher, str | None), assert_type(group.timeout, float | None)) == ("Bash", 60)
    assert assert_type(group.hooks, Sequence[HookCallback]) == callbacks
    assert assert_type(group.on_failure, Literal["block", "continue"] | None) == "block"
    verdict = Engine(hooks={"PreToolUse": [group]}).run(LS)
    assert verdict.halt and verdict.hooks[0].reason == "Bash toolu_1"
    assert echo(dict(LS), None, HookContext(signal=threading.Event()))["reason"] == "Bash None"


def reader(request: ModelRequest) -> str | ModelAnswer:
    """Reads the policy, and refuses if it says so."""
    assert assert_type(request["model"], str | None) == "small" and assert_type(request["system"], str)
    [tool] = [it for it in assert_type(request["tools"], list[ModelTool]) if assert_type(it["name"], str) == "Read"]
    assert assert_type(tool["description"], str) and assert_type(tool["input_schema"], dict[str, Any])
    use = ModelToolUse(id="use_1", name=tool["name"], input={"file_path": "policy.txt"})
    for message in assert_type(request["messages"], list[ModelMessage]):
        assert assert_type(message["role"], Literal["user", "assistant", "tool"]) and assert_type(message["text"], str)
        if message["role"] == "assistant":
            assert assert_type(message["tool_uses"], list[ModelToolUse]) == [use]
        elif message["role"] == "tool":
            assert assert_type(message["id"], str) == use["id"] and "refuse" in message["text"]
            return '{"ok": false, "reason": "The policy says so."}'
    return ModelAnswer(text="Let me look.", tool_uses=[use])


async def async_reader(request: ModelRequest) -> str | ModelAnswer:
    return reader(request) or ModelAnswer()


MODELS: list[Model] = [reader, async_reader]


@pytest.mark.parametrize("model", MODELS)
def test_model(model: Model) -> None:
    write("policy.txt", "refuse")
    hooks = {"hooks": {"PreToolUse": [{"hooks": [{"type": "agent", "prompt": "Is it safe?", "model": "small"}]}]}}
    assert Engine(settings=hooks, model=model).run(LS).reason == "The policy says so."
