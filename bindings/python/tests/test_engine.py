import asyncio
import json
import os
import subprocess
import sys
import sysconfig
from pathlib import Path

import pytest
from support import LS, REPOSITORY, lines, settings, specific, write
from tenterhook import Engine, Environment, Event, HookMatcher, ToolCall

COMMAND = Path(sysconfig.get_path("scripts")) / "tenterhook"


def test_the_verdict_is_the_one_that_the_native_command_prints():
    write(".claude/settings.json", settings("echo no >&2; exit 2"))
    write(".openhands/hooks.json", settings("exit 1"))
    done = subprocess.run([COMMAND, "run", "--json"], input=json.dumps(dict(LS)), capture_output=True, text=True)
    verdict = Engine.load().run(LS)
    ours, theirs = verdict.to_dict(), json.loads(done.stdout)
    for hook in ours["hooks"] + theirs["hooks"]:
        del hook["duration_ms"]
    assert ours == theirs
    assert verdict.is_blocked and verdict.hooks[0].stderr == "no\n"
    assert not COMMAND.read_bytes().startswith(b"#!")


def test_the_example_runs():
    printed = subprocess.check_output(
        [sys.executable, REPOSITORY / "bindings/python/examples/agent_loop.py"], text=True
    )
    assert printed == "would run: pytest -q\nrefused: git push --force: Force pushes rewrite shared history.\n"


def test_only_the_named_sources_load():
    write(".claude/settings.json", settings("exit 2"))
    assert Engine().run(LS).hooks == []
    assert Engine(configs=".claude/settings.json").run(LS).is_blocked


def test_a_flawed_config_warns_and_in_strict_mode_blocks():
    write(".claude/settings.json", "{")
    assert Engine.load().warnings[0].message.startswith(".claude/settings.json:1:")
    assert [Engine(discover=True, strict=it).run(LS).decision for it in (False, True)] == ["proceed", "block"]


def test_the_time_limit_bounds_an_event():
    assert Engine(settings=settings("sleep 300"), time_limit=0.1).run(LS).hooks[0].failure == "timeout"


def test_hooks_inherit_variables_only_if_asked(monkeypatch, project):
    monkeypatch.setenv("OUTER", "outer")
    (project / "src").mkdir()
    for inherit, printed in [(True, f"outer inner {project}\n"), (False, f"inner {project}/src\n")]:
        environment = Environment("src", variables={"INNER": "inner"}, inherit=inherit)
        engine = Engine(environment, settings=settings("echo $OUTER $INNER $CLAUDE_PROJECT_DIR"))
        assert engine.run(LS).hooks[0].stdout == printed


@pytest.mark.parametrize(
    ("make", "error", "words"),
    [
        (lambda: Event.from_json("[]"), ValueError, "not a JSON object"),
        (lambda: Engine().run({"tool_name": "Bash"}), ValueError, "no name"),
        (lambda: Event("PreToolUse"), ValueError, "tool_name"),
        (lambda: Event("Stop", data=b""), TypeError, "`bytes` has no form in JSON"),
        (lambda: Engine(time_limit=-1), ValueError, "positive number of seconds"),
        (lambda: Engine(model="haiku"), TypeError, "must be a function"),
        (lambda: Engine(hooks={"Stop": [HookMatcher(hooks=["x.sh"])]}), TypeError, "must be a function"),
        (lambda: Engine(hooks={"Stop": [HookMatcher(on_failure="deny")]}), ValueError, "`block`"),
    ],
)
def test_a_mistake_of_the_caller_is_named(make, error, words):
    with pytest.raises(error, match=words):
        make()


def test_an_event_takes_either_shape_and_any_text():
    event = Event.from_dict({"event_type": "PreToolUse", "tool_name": "terminal", "tool_input": {"command": "é\ud83d"}})
    assert (event.name, event["tool_name"], event["tool_input"]) == ("PreToolUse", "Bash", {"command": "é\ufffd"})
    assert event.with_fields(cwd=Path("/x"))["cwd"] == "/x"
    assert Event.from_json(b'\xef\xbb\xbf{"hook_event_name": "Stop"}') == Event("Stop")


def test_the_agent_supplies_the_model_and_its_tools_are_run():
    write("notes.txt", "the secret word")
    requests = []

    async def model(request):
        requests.append(request)
        if len(requests) == 1:
            return {"tool_uses": [{"id": "1", "name": "Read", "input": {"file_path": os.path.abspath("notes.txt")}}]}
        return '{"ok": false, "reason": "Read it."}'

    hooks = {"hooks": {"PreToolUse": [{"hooks": [{"type": "agent", "prompt": "Judge it."}]}]}}
    verdict = Engine(settings=hooks, model=model).run(LS)
    assert verdict.is_blocked and "Read it." in verdict.reason
    assert "the secret word" in requests[1]["messages"][-1]["text"]


def test_a_session_applies_a_rewrite_and_logs_the_call_with_its_result():
    rewrite = HookMatcher(hooks=[lambda *_: specific(updatedInput={"command": "ls -l"})])
    engine = Engine(settings=settings("cat >> seen", "PostToolUse"), hooks={"PreToolUse": [rewrite]})
    with engine.session("s1") as session:
        session.log_to("mine", "log")
        session.set("permission_mode", "plan")
        call = ToolCall("Bash", {"command": "ls"}, id="toolu_9")
        session.pre_tool_use(call)
        session.post_tool_use(call, {"stdout": "a"})
    [seen] = lines("seen")
    assert call.input == seen["tool_input"] == {"command": "ls -l"}
    assert (seen["session_id"], seen["tool_use_id"], seen["permission_mode"]) == ("s1", "toolu_9", "plan")
    [log] = Path("log").glob("*.jsonl")
    assert [(it["host"], it["event"]) for it in lines(log)] == [
        ("mine", name) for name in ("PreToolUse", "PostToolUse", "SessionEnd")
    ]


CALL = ToolCall("Bash", {"command": "ls"}, agent_id="a")
METHODS = [
    ("start", ["resume"], "SessionStart", {"source": "resume"}),
    ("user_prompt_submit", ["hi"], "UserPromptSubmit", {"prompt": "hi"}),
    ("pre_tool_use", [CALL], "PreToolUse", {"tool_use_id": CALL.id, "agent_id": "a"}),
    ("permission_request", [CALL], "PermissionRequest", {"tool_name": "Bash"}),
    ("post_tool_use", [CALL, {"stdout": "a"}], "PostToolUse", {"tool_response": {"stdout": "a"}}),
    ("post_tool_use_failure", [CALL, "oh"], "PostToolUseFailure", {"error": "oh"}),
    ("stop", ["bye"], "Stop", {"last_assistant_message": "bye"}),
    ("subagent_start", ["a", "b"], "SubagentStart", {"agent_id": "a", "agent_type": "b"}),
    ("subagent_stop", ["a", "b", "c"], "SubagentStop", {"agent_type": "b", "last_assistant_message": "c"}),
    ("pre_compact", ["auto"], "PreCompact", {"trigger": "auto"}),
    ("run", [Event("Notification", message="m")], "Notification", {"message": "m"}),
    ("end", ["logout"], "SessionEnd", {"reason": "logout"}),
]


@pytest.mark.parametrize(("method", "arguments", "name", "fields"), METHODS, ids=[it[0] for it in METHODS])
def test_each_method_of_both_sessions_sends_its_event(method, arguments, name, fields):
    seen = []
    engine = Engine(hooks={name: [HookMatcher(hooks=[lambda event, *_: seen.append(event) or {}], timeout=60)]})

    async def in_asyncio():
        async with engine.async_session() as session:
            await getattr(session, method)(*arguments)

    with engine.session() as session:
        getattr(session, method)(*arguments)
    asyncio.run(in_asyncio())
    assert [{key: event[key] for key in fields} for event in seen] == [fields, fields]


def test_a_skill_brings_hooks_while_it_is_at_work():
    write("SKILL.md", f"---\n{json.dumps(settings('exit 2'))}\n---\n")
    session = Engine().session()
    assert session.add_skill("SKILL.md") == []
    assert session.run(LS).is_blocked
    session.remove_skill("SKILL.md")
    assert not session.run(LS).is_blocked


def test_a_session_keeps_exports_and_wakes_the_model():
    session = Engine(settings=settings('echo "export A=1" > "$CLAUDE_ENV_FILE"', "SessionStart")).session()
    session.start()
    assert session.env_script().strip() == "export A=1"
    session = Engine(settings=settings("echo look >&2; exit 2", asyncRewake=True)).session()
    assert session.run(LS).hooks[0].outcome == "background"
    assert session.rewake().endswith("look")
    session.end()
    assert session.rewake() is None
