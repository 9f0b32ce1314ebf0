"""What an agent's own loop needs: its tools mapped, asks remembered, the transcript, and sessions that outlive it."""

import asyncio
import subprocess
import sys
from pathlib import Path

import pytest
from support import DENIAL, LS, SLEEPER, lines, settings, specific, write
from tenterhook import Engine, HookMatcher, ToolCall

ASK = """echo x >> count; echo '{"hookSpecificOutput": {"hookEventName": "PreToolUse", "permissionDecision": "ask"}}'"""


def test_hooks_see_a_mapped_tool_and_their_rewrite_is_mapped_back(project):
    def move(event, *_):
        assert event["tool_input"] == {"file_path": str(project / "a"), "content": "x"}
        return specific(updatedInput={"file_path": "/b", "content": "x"})

    tools = {"save": ("Write", {"where": "file_path"}), "weather": None}
    call = ToolCall("save", {"where": "a", "content": "x"})
    Engine(tools=tools, hooks={"PreToolUse": [HookMatcher("Write", [move])]}).session().pre_tool_use(call)
    assert (call.name, call.input) == ("save", {"where": "/b", "content": "x"})


def test_a_misspelt_tool_is_refused():
    with pytest.raises(ValueError, match="did you mean `Bash`"):
        Engine(tools={"run": "bash"})


def test_a_hook_for_none_of_the_tools_is_warned_of():
    hooks = {"PreToolUse": [HookMatcher("Bash", [lambda *_: DENIAL])]}
    assert [it.code for it in Engine(tools={"run": None}, hooks=hooks).warnings] == ["no-such-tool"]
    session = Engine(hooks=hooks).session()
    assert [it.code for it in session.set_tools({"run": None})] == ["no-such-tool"]
    assert session.set_tools({"run": "Bash"}) == []
    assert session.pre_tool_use(ToolCall("run", {"command": "ls"})).is_blocked


def test_another_process_answers_an_ask_from_the_saved_session():
    session = Engine(settings=settings(ASK)).session("one")
    assert session.run(LS).decision == "ask"
    program = f"""
import sys
from tenterhook import Engine
session = Engine(settings={settings(ASK)!r}).resume(sys.stdin.read())
print(session.id, session.run({dict(LS)!r}).decision)
"""
    assert subprocess.check_output([sys.executable, "-c", program], input=session.save(), text=True) == "one ask\n"
    assert Path("count").read_text() == "x\n"
    assert Engine().async_resume(session.save()).id == "one"
    with pytest.raises(ValueError, match="no saved session"):
        Engine().resume("{}")


def test_a_refused_call_is_reported():
    session, call = Engine().session(), ToolCall("Bash", {"command": "ls"}, id="toolu_1")
    session.log_to("mine", "log")
    session.pre_tool_use(call)
    session.permission_denied(call, "Not now.")
    [log] = Path("log").glob("*.jsonl")
    assert [(it["event"], it["tool_use_id"]) for it in lines(log)][1:] == [("PermissionDenied", "toolu_1")]


def test_hooks_read_a_transcript_that_goes_with_the_session():
    paths = []
    note = HookMatcher(hooks=[lambda event, *_: paths.append(Path(event["transcript_path"])) or {}])
    with Engine(hooks={"Stop": [note]}).session() as session:
        session.user_prompt_submit("Go.")
        session.assistant_message("Let me see \ud83d")
        session.stop("Done.")
        said = [it["message"]["content"] for it in lines(paths[0])]
    assert said == ["Go.", [{"type": "text", "text": "Let me see \ufffd"}], [{"type": "text", "text": "Done."}]]
    assert not paths[0].exists()


def test_background_hooks_are_awaited_within_a_limit():
    with Engine(settings=settings("sleep 0.1; touch done", **{"async": True})).session() as session:
        session.run(LS)
        assert session.wait_for_background(60) and Path("done").exists()

    async def with_a_slow_hook():
        async with Engine(settings=settings(SLEEPER, **{"async": True})).async_session() as session:
            await session.run(LS)
            return await session.wait_for_background(0.01)

    assert asyncio.run(with_a_slow_hook()) is False


def test_a_stop_waits_to_be_woken():
    with Engine(settings=settings("sleep 0.1; echo Look. >&2; exit 2", "Stop", asyncRewake=True)).session() as session:
        session.wait_at_stop(60)
        verdict = session.stop()
        with pytest.raises(ValueError, match="seconds"):
            session.wait_at_stop(-1)
    assert verdict.is_blocked and "Look." in verdict.for_model[0]


@pytest.mark.parametrize("reload", [False, True])
def test_a_changed_file_is_taken_up_if_asked(reload):
    write(".claude/settings.json", settings("exit 0"))
    engine = Engine.load(reload=reload)
    write(".claude/settings.json", settings("exit 2"))
    assert engine.run(LS).is_blocked == reload
    write(".claude/settings.json", "{")
    assert engine.run(LS).is_blocked == reload
    assert [it.code for it in engine.warnings] == ["not-reloaded"] * reload


@pytest.mark.parametrize("decide", [Engine.approve, Engine.ignore])
def test_a_projects_hooks_wait_for_approval(project, decide):
    write(".claude/settings.json", settings("touch ran"))
    engine = Engine.load(approved_only=True)
    assert engine.run(LS).is_blocked and not Path("ran").exists()
    [file] = engine.unapproved()
    assert (file.path, file.has_changed) == (project / ".claude/settings.json", False)
    assert "touch ran" in "".join(file.hooks) and file.texts == {file.path: file.path.read_text()}
    decide(engine, file)
    assert not engine.run(LS).is_blocked and Path("ran").exists() == (decide is Engine.approve)
    assert Engine.load(approved_only=True).unapproved() == []
