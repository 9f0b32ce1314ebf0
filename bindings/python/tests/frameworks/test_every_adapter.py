"""What all the adapters do, in each of their framework's ways of running."""

import json
import threading
from pathlib import Path

import pytest
from scripted import TOOLS, LangChain, OpenAIAgents, PydanticAI
from support import DENIAL, lines, settings, specific
from tenterhook import Engine, HookMatcher, _adapter

LS, PWD = ("run", {"line": "ls"}), ("run", {"line": "pwd"})
ASK = specific(permissionDecision="ask", permissionDecisionReason="Sure?")
HALT = {"continue": False, "stopReason": "Enough."}


@pytest.fixture(params=[PydanticAI, LangChain, OpenAIAgents])
def framework(request):
    return request.param


@pytest.fixture(params=["sync", "async", "stream"])
def start(request, framework):
    return lambda engine, script, **options: framework(engine, script, request.param, audit_log="log", **options)


def engine(matcher=None, **replies):
    """Each event's reply is a value, or a function of the event."""

    def group(reply):
        return HookMatcher(matcher, [lambda event, *_: reply(event) if callable(reply) else reply], on_failure="block")

    return Engine(tools=TOOLS, hooks={name: [group(reply)] for name, reply in replies.items()})


def on_ls(reply):
    return lambda event: reply if event["tool_input"]["command"] == "ls" else {}


def logged(id=None):
    entries = [line for file in Path("log").glob("*.jsonl") for line in lines(file)]
    return [it["event"] for it in entries if id is None or it.get("tool_use_id") == id]


def test_a_run_is_logged_from_start_to_end(start):
    agent = start(engine(), [[LS], "Done.", "Again."])
    assert (agent.say().output, agent.say().output, agent.ran) == ("Done.", "Again.", ["ls"])
    agent.hooks.close()
    turns = ["UserPromptSubmit", "PreToolUse", "PostToolUse", "Stop", "UserPromptSubmit", "Stop"]
    assert logged() == ["SessionStart", *turns, "SessionEnd"]
    [log] = Path("log").glob("*.jsonl")
    assert len({it["session_id"] for it in lines(log)}) == 1 and {it["host"] for it in lines(log)} == {agent.host}
    assert agent.messages == [] and bool(agent.events) == (agent.way == "stream")


def test_parallel_calls_are_judged_side_by_side_and_pair_with_their_results(start):
    together, results = threading.Barrier(3, timeout=30), {}

    def note(event):
        results[event["tool_use_id"]] = event["tool_input"]["command"], event["tool_response"]["stdout"]
        return {}

    agent = start(
        engine("Bash", PreToolUse=lambda _: together.wait() * 0 or {}, PostToolUse=note), [[LS, PWD, LS], "."]
    )
    agent.say()
    expected = [("ls", "output of ls"), ("pwd", "output of pwd"), ("ls", "output of ls")]
    assert [results[f"call_{number}"] for number in (1, 2, 3)] == expected


def test_a_denial_stops_only_its_call_however_often_it_comes(start):
    agent = start(engine("Bash", PreToolUse=on_ls(DENIAL)), [[LS, PWD], [LS], [LS], "Done."])
    assert (agent.say().output, agent.ran) == ("Done.", ["pwd"])
    assert "Not here." in agent.told and logged("call_1") == ["PreToolUse"]


def test_an_ask_goes_through_the_frameworks_approval_and_is_judged_once(start):
    who = ("run", {"line": "who"})
    asking = engine(PreToolUse=lambda event: {} if event["tool_input"]["command"] == "who" else ASK)
    agent = start(asking, [[LS, PWD, who], "Done."])
    assert (agent.say().questions, agent.ran) == (["Sure?", "Sure?"], ["who"])
    assert (agent.answer(True, False).output, agent.ran) == ("Done.", ["who", "ls"])
    assert logged("call_1") == ["PreToolUse", "PermissionRequest", "PostToolUse"]
    assert logged("call_2") == ["PreToolUse", "PermissionRequest", "PermissionDenied"]
    assert (logged().count("UserPromptSubmit"), logged().count("Stop")) == (1, 1)


@pytest.mark.parametrize(("now", "approval", "ran"), [(ASK, True, ["ls"]), (DENIAL, True, []), ({}, False, [])])
def test_in_another_process_a_call_needs_both_the_person_and_the_hooks(start, now, approval, ran):
    agent = start(engine(PreToolUse=ASK), [[LS], "Done."])
    agent.say()
    agent.connect(engine(PreToolUse=now), audit_log=False)
    assert (agent.answer(approval).output, agent.ran) == ("Done.", ran)


@pytest.mark.parametrize(("behavior", "ran"), [("allow", ["ls"]), ("deny", [])])
def test_a_hook_may_answer_in_the_persons_place(start, behavior, ran):
    answer = specific("PermissionRequest", decision={"behavior": behavior})
    agent = start(engine(PreToolUse=ASK, PermissionRequest=answer), [[LS], "Done."])
    assert (agent.say().output, agent.ran) == ("Done.", ran)


def test_a_rewrite_is_mapped_back(start, project):
    def shout(event):
        assert event["tool_input"] == {"file_path": str(project / "a.txt"), "content": "hi"}
        return specific(updatedInput={**event["tool_input"], "content": "HI"})

    agent = start(engine("Write", PreToolUse=shout), [[("save", {"where": "a.txt", "text": "hi"})], "."])
    agent.say()
    assert agent.ran == ["a.txt: HI"]


def test_a_rewrite_holds_after_an_approval(start):
    reply = specific(permissionDecision="ask", updatedInput={"command": "ls -l"})
    agent = start(engine(PreToolUse=reply), [[LS], "Done."])
    agent.say()
    assert (agent.answer(True).output, agent.ran) == ("Done.", ["ls -l"])


def test_a_rewrite_that_the_tool_does_not_take_runs_nothing(start):
    agent = start(
        engine(PreToolUse=specific(updatedInput={"file_path": "a", "content": [1]})),
        [[("save", {"where": "a", "text": ""})], "Done."],
    )
    assert (agent.say().output, agent.ran) == ("Done.", [])


def test_context_reaches_the_model_and_messages_the_person(start):
    events = ["SessionStart", "UserPromptSubmit", "PreToolUse", "PostToolUse"]
    replies = {it: {**specific(it, additionalContext=f"Said on {it}."), "systemMessage": it} for it in events}
    agent = start(engine(**replies), [[LS], "Done."])
    agent.say()
    assert [agent.requests[0].count(f"Said on {it}.") for it in events] == [1, 1, 0, 0]
    assert [agent.told.count(f"Said on {it}.") for it in events] == [1, 1, 1, 1] and "output of ls" in agent.told
    assert agent.messages == events


def test_a_result_is_replaced(start):
    agent = start(engine(PostToolUse=specific("PostToolUse", updatedToolOutput={"stdout": "hidden"})), [[LS], "."])
    agent.say()
    assert "hidden" in agent.told and "output of ls" not in agent.told


def test_a_tool_that_raises_has_failed(start, framework):
    agent = start(engine(), [[("run", {"line": "crash"})], "Done."])
    if framework is OpenAIAgents:
        assert agent.say().output == "Done."
    else:
        with pytest.raises(OSError, match="It crashed."):
            agent.say()
    assert logged("call_1") == ["PreToolUse", "PostToolUseFailure"]


@pytest.mark.parametrize("event", ["PreToolUse", "PostToolUse"])
def test_a_halt_ends_the_run_before_the_next_request(start, event):
    agent = start(engine(**{event: HALT}), [[LS], "Later."])
    assert (agent.say().halted, len(agent.requests)) == ("Enough.", 1)
    assert "Stop" not in logged()
    assert agent.say().output == "Later." and "output of ls" in agent.told


def test_a_blocked_prompt_never_reaches_the_model(start):
    guard = engine(
        UserPromptSubmit=lambda it: {"decision": "block", "reason": "No."} if "secret" in it["prompt"] else {}
    )
    agent = start(guard, ["Hello."])
    assert (agent.say("a secret").halted, agent.requests) == ("No.", [])
    assert agent.say("hi").output == "Hello." and "secret" not in agent.told


def test_a_stop_hook_keeps_the_agent_at_work_and_reads_the_transcript(start):
    check = """event=$(cat); path=${event#*'"transcript_path":"'}; path=${path%%'"'*}
        grep -q '"command":"ls"' "$path" && tail -1 "$path" | grep -q Listed || { echo List it. >&2; exit 2; }"""
    agent = start(Engine(tools=TOOLS, settings=settings(check, "Stop")), ["Early.", [LS], "Listed."])
    assert agent.say().output == "Listed."
    assert "List it." in agent.requests[1] and agent.told.count("Early.") == 1
    assert (logged().count("UserPromptSubmit"), logged().count("Stop")) == (1, 2)


def test_twelve_rounds_with_calls_go_on_and_an_idle_loop_is_ended(start):
    again = engine(
        Stop=lambda it: {} if it["last_assistant_message"] == "Done." else {"decision": "block", "reason": "More."}
    )
    agent = start(again, [[LS], "Not yet."] * 11 + [[LS], "Done."] + ["Idle."] * 9)
    assert (agent.say().output, len(agent.ran)) == ("Done.", 12)
    assert (agent.say().output, len(agent.requests)) == ("Idle.", 33)


def test_a_background_review_wakes_the_agent_before_the_run_ends(start):
    review = "[ -e reviewed ] || { touch reviewed; sleep 0.2; echo A finding. >&2; exit 2; }"
    hooks = settings(review, "Stop", asyncRewake=True, rewakeMessage="Review:")
    agent = start(Engine(settings=hooks), ["Done.", "Mended."])
    assert agent.say().output == "Mended." and "Review: A finding." in agent.told


def test_a_guard_that_no_tool_is_mapped_to_is_said_once(framework):
    guard = Engine(hooks={"PreToolUse": [HookMatcher("Bash", [lambda *_: DENIAL])]})
    agent = framework(guard, [[LS], [LS], "Done."])
    agent.say()
    assert agent.ran == ["ls", "ls"]
    [warning] = agent.messages
    assert "`Bash`" in warning and "not mapped: run, save" in warning


def test_rules_hold_with_no_map(framework, project):
    rule = {"type": "rule", "paths": [".env"], "decision": "deny", "reason": "Secret."}
    (project / ".tenterhook").mkdir()
    (project / ".tenterhook/hooks.json").write_text(json.dumps({"hooks": {"PreToolUse": [{"hooks": [rule]}]}}))

    def show(path: str) -> str:
        """Shows a file."""
        return f"text of {path}"

    agent = framework(Engine.load(), [[("show", {"path": ".env"}), ("show", {"path": "a"})], "Done."])
    agent.functions = lambda: [show]
    agent.say()
    assert "Secret." in agent.told and "text of a" in agent.told and "text of .env" not in agent.told


def test_the_idlest_conversation_is_ended_when_too_many_are_open(start, monkeypatch):
    monkeypatch.setattr(_adapter, "MOST_OPEN", 1)
    ended = []
    for name in ("first", "second"):
        start(engine(SessionEnd=lambda _, name=name: ended.append(name) or {}), ["Done."]).say()
    assert ended == ["first"]


def test_a_mistake_in_the_one_line_is_named(framework):
    with pytest.raises(TypeError, match="options of its engine"):
        framework.adapter(Engine(), tools=TOOLS)
    with pytest.raises(TypeError, match="Engine.load"):
        framework.adapter(None)
