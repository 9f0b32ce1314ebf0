"""Progress, a supplied MCP client, options on `load`, and the types."""

import asyncio
import threading
from pathlib import Path

import generate_types
import pytest
from pydantic import BaseModel, Field
from support import LS, SLEEPER, settings, sleeper, write
from tenterhook import Engine, HookMatcher, types

MCP_HOOK = {"type": "mcp_tool", "server": "judge", "tool": "check", "input": {"line": "${tool_input.command}"}}
MCP_SETTINGS = {"hooks": {"PreToolUse": [{"hooks": [{**MCP_HOOK, "onFailure": "block"}]}]}}


class ToolResult(BaseModel):
    content: list
    is_error: bool = Field(alias="isError")
    structured_content: dict | None = Field(None, alias="structuredContent")


@pytest.mark.parametrize("run", [lambda it: it.run(LS), lambda it: asyncio.run(it.run_async(LS))])
def test_progress_comes_in_the_callers_thread_before_the_verdict(run):
    heard = []
    hooks = settings("echo no >&2; exit 2", statusMessage="Checking")
    verdict = run(Engine(settings=hooks, on_progress=lambda it: heard.append((it, threading.current_thread()))))
    (start, _), (end, _) = heard
    assert {thread for _, thread in heard} == {threading.current_thread()}
    assert (start.event, start.tool_use_id, start.status_message) == ("PreToolUse", "toolu_1", "Checking")
    assert (start.report, end.id, end.report) == (None, start.id, verdict.hooks[0])


def test_a_start_is_heard_while_the_hook_runs():
    waiting = settings("until [ -e heard ]; do sleep 0.01; done; exit 2", timeout=60)
    assert Engine(settings=waiting, on_progress=lambda _: Path("heard").touch()).run(LS).is_blocked


def test_a_cancelled_hooks_end_is_heard():
    async def main():
        heard = asyncio.Queue()
        task = asyncio.create_task(Engine(settings=settings(SLEEPER), on_progress=heard.put_nowait).run_async(LS))
        await asyncio.to_thread(sleeper)
        task.cancel()
        return [(await asyncio.wait_for(heard.get(), 60)).report for _ in range(2)]

    start, end = asyncio.run(main())
    assert start is None and end.outcome == "skipped"


def test_a_broken_observer_costs_no_verdict(caplog):
    assert Engine(settings=settings("exit 2"), on_progress=lambda _: 1 / 0).run(LS).is_blocked
    assert "ZeroDivisionError" in caplog.text


def test_an_observer_that_would_never_be_awaited_is_refused():
    with pytest.raises(TypeError, match="not an async one"):
        Engine(on_progress=asyncio.sleep)


def test_mcp_hooks_call_the_supplied_client():
    async def client(call):
        assert call == {"server": "judge", "tool": "check", "input": {"line": "ls"}}
        return {"content": [{"type": "text", "text": '{"decision": "block", "reason": "Not ls."}'}]}

    assert Engine(settings=MCP_SETTINGS, mcp_client=client).run(LS).reason == "Not ls."


@pytest.mark.parametrize("is_error", [False, True])
def test_the_client_may_give_a_model_with_the_protocols_names_as_aliases(is_error):
    result = ToolResult(content=[{"type": "text", "text": "{}"}], isError=is_error)
    assert Engine(settings=MCP_SETTINGS, mcp_client=lambda _: result).run(LS).is_blocked == is_error


def test_the_clients_exception_is_a_failure_that_the_model_does_not_read():
    verdict = Engine(settings=MCP_SETTINGS, mcp_client=lambda _: {}["secret"]).run(LS)
    assert verdict.is_blocked and verdict.hooks[0].failure == "transport" and "secret" not in str(verdict.for_model)


def test_load_takes_the_engines_options():
    write(".claude/settings.json", settings("exit 1"))
    verdict = Engine.load(strict=True, hooks={"PreToolUse": [HookMatcher(hooks=[lambda *_: {}])]}).run(LS)
    assert verdict.is_blocked and [hook.outcome for hook in verdict.hooks] == ["failed", "passed"]


def test_the_types_are_those_of_the_engines_schemas():
    assert Path(types.__file__).read_text() == generate_types.source(), "run bindings/python/generate_types.py"
    assert {"tool_name", "tool_input", "session_id"} < types.PreToolUseHookInput.__required_keys__
    assert "continue_" in types.SyncHookJSONOutput.__optional_keys__
