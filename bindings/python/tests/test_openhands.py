"""`tenterhook.openhands` where there is no SDK. tests/sdk compares it with the real one."""

import json
import subprocess
import sys
from pathlib import Path

import pytest
from support import SLEEPER, assert_ends, is_running, lines, settings, sleeper, write
from tenterhook.openhands import HookConfig, HookDefinition, HookEvent, HookExecutor, HookManager, HookResult

RECORD = "cat >> seen; echo >> seen"


def manager(command, event="PreToolUse", **fields):
    return HookManager(HookConfig.from_dict(settings(command, event, **fields)))


def test_it_works_without_the_sdk():
    code = "import sys; sys.modules['openhands'] = None; import tenterhook.openhands as it; print(it.HookManager()"
    assert subprocess.check_output([sys.executable, "-c", code + ".run_stop())"], text=True) == "(True, [])\n"


def test_a_call_and_its_result_carry_one_id_and_other_events_none():
    events = {name: [{"hooks": [{"command": RECORD}]}] for name in ("PreToolUse", "PostToolUse", "Stop")}
    hooks = HookManager(HookConfig.from_dict(events))
    hooks.run_pre_tool_use("terminal", {"command": "ls"}, tool_use_id="call_1")
    hooks.run_post_tool_use("terminal", {"command": "ls"}, {"exit_code": 1}, tool_use_id="call_1")
    hooks.run_pre_tool_use("terminal", {"command": "ls"})
    hooks.run_stop()
    assert [event["tool_use_id"] for event in lines("seen")] == ["call_1", "call_1", None, None]


def test_the_docstring_of_a_result_warns_of_exit_1():
    assert "Exit 1 does not block" in HookResult.__doc__
    assert [manager(f"exit {code}").run_pre_tool_use("terminal", {})[0] for code in (0, 1, 2)] == [True, True, False]


@pytest.mark.parametrize(("command", "words"), [("exit 1", "exit code 1"), ("sleep 300", "timed out")])
def test_on_failure_blocks(command, words):
    hooks = manager(command, onFailure="block", timeout=300 if words == "exit code 1" else 1)
    may_go, results = hooks.run_pre_tool_use("terminal", {})
    assert not may_go and words in hooks.get_blocking_reason(results)


def test_on_failure_survives_saving_and_a_byte_order_mark():
    config = HookConfig.from_dict(settings("x", onFailure="block", **{"async": True}))
    config.save(".openhands/hooks.json")
    file = Path(".openhands/hooks.json")
    assert json.loads(file.read_text())["pre_tool_use"][0]["hooks"][0]["onFailure"] == "block"
    file.write_text(file.read_text(), "utf-8-sig")
    assert HookConfig.load() == config


def test_the_projects_file_hides_the_users(project):
    write(project.parent / "home/.openhands/hooks.json", settings("user"))
    assert HookConfig.load().pre_tool_use[0].hooks[0].command == "user"
    write(".openhands/hooks.json", settings("project"))
    assert [group.hooks[0].command for group in HookConfig.load().pre_tool_use] == ["project"]


def test_an_async_hook_gets_its_event_and_ends_with_the_session():
    hooks = manager(f"{RECORD}; {SLEEPER}", **{"async": True})
    assert hooks.run_pre_tool_use("terminal", {}, tool_use_id="a") == (True, [HookResult(async_started=True)])
    pid = sleeper()
    assert is_running(pid) and lines("seen")[0]["tool_use_id"] == "a"
    hooks.run_session_end()
    assert_ends(pid)


def test_any_tool_input_reaches_the_hook():
    tool_input = {"text": "a\ud83d", "limit": float("inf"), "path": Path("/x")}
    HookExecutor().execute(HookDefinition(command=RECORD), HookEvent(event_type="PreToolUse", tool_input=tool_input))
    assert lines("seen")[0]["tool_input"] == {"text": "a\ufffd", "limit": None, "path": "/x"}


def test_a_prompt_hook_without_a_model_says_so():
    result = HookExecutor().execute(HookDefinition(type="prompt", prompt="Judge."), HookEvent(event_type="Stop"))
    assert (result.success, result.should_continue, result.decision) == (False, True, "allow")
    assert "no model" in result.error
