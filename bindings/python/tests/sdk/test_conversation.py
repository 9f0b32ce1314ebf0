"""A real `Conversation` on the engine, with a scripted model."""

import asyncio
import json
from contextlib import ExitStack, closing
from pathlib import Path
from types import SimpleNamespace
from uuid import uuid4

import pytest
from claude_code import calling
from messages_api import serve, text, tool_use
from openhands.sdk import LLM, Agent, Conversation, Tool
from openhands.sdk import hooks as sdk_hooks
from openhands.sdk.event import HookExecutionEvent
from openhands.sdk.plugin import PluginSource
from openhands.sdk.subagent import AgentDefinition, register_agent
from openhands.tools.file_editor import FileEditorTool
from openhands.tools.task import TaskToolSet
from openhands.tools.terminal import TerminalTool
from support import DENIAL, lines, settings, specific, write
from tenterhook import HookMatcher
from tenterhook.openhands import HookConfig, attach

TOUCH = ("terminal", {"command": "touch ran"})
RECORD = "cat >> seen; echo >> seen"


@pytest.fixture
def begin(project):
    with ExitStack() as stack:

        def begin(script, concurrency=2, **options):
            url, requests = stack.enter_context(serve(script))
            llm = LLM(model="anthropic/claude-sonnet-4-5", base_url=url, api_key="made-up", num_retries=0)
            tools = [
                Tool(name=TerminalTool.name, params={"terminal_type": "subprocess"}),
                Tool(name=FileEditorTool.name),
                Tool(name=TaskToolSet.name),
            ]
            agent = Agent(llm=llm, tools=tools, tool_concurrency_limit=concurrency)
            conversation = Conversation(agent, workspace=str(project), visualizer=None, **options)
            return stack.enter_context(closing(conversation)), requests

        yield begin


@pytest.fixture
def converse(begin):
    def converse(script, sdk=None, concurrency=2, **options):
        conversation, requests = begin(script, concurrency, **sdk or {})
        attach(conversation, **options).send_message("go")
        conversation.run()
        conversation.close()
        return SimpleNamespace(
            conversation=conversation,
            requests=requests,
            told=json.dumps(requests[-1]["messages"]) if requests else "",
            executions=[event for event in conversation.state.events if isinstance(event, HookExecutionEvent)],
            ran=Path("ran").exists(),
        )

    return converse


def replying(event, reply):
    return {event: [HookMatcher(hooks=[lambda *_: reply])]}


def write_plugin(folder, matcher="Bash", reply=DENIAL):
    write(f"{folder}/.claude-plugin/plugin.json", {"name": "guard"})
    write(f"{folder}/reply.json", reply)
    command = f'echo x >> count; cat "${{CLAUDE_PLUGIN_ROOT:-{folder}}}/reply.json"'
    group = {"matcher": matcher, "hooks": [{"type": "command", "command": command}]}
    write(f"{folder}/hooks/hooks.json", {"hooks": {"PreToolUse": [group]}})


def test_two_equal_calls_side_by_side_pair_rightly(converse, project):
    write(".openhands/hooks.json", {name: [{"hooks": [{"command": RECORD}]}] for name in ("PreToolUse", "PostToolUse")})
    # One of the two finds the file there already, so their results differ.
    create = ("file_editor", {"command": "create", "path": str(project / "new"), "file_text": "x"})
    done = converse(calling(create, create))

    order = [(name, id) for name in ("PreToolUse", "PostToolUse") for id in ("toolu_1", "toolu_2")]
    assert [(event["event_type"], event["tool_use_id"]) for event in lines("seen")] == order
    results = [part for message in done.requests[-1]["messages"] for part in message["content"]]
    results = {part["tool_use_id"]: json.dumps(part) for part in results if part["type"] == "tool_result"}
    responses = {event["tool_use_id"]: event["tool_response"] for event in lines("seen")[2:]}
    assert sorted(response["is_error"] for response in responses.values()) == [False, True]
    assert all(json.dumps(response["content"][0]["text"]) in results[id] for id, response in responses.items())

    assert [(it.hook_event_type, it.hook_input["tool_use_id"]) for it in done.executions] == order
    assert {(it.hook_command, it.tool_name, it.success) for it in done.executions} == {(RECORD, "file_editor", True)}
    first, second = (it.action_id for it in done.executions[:2])
    assert first != second and [it.action_id for it in done.executions[2:]] == [first, second]

    [log] = (project.parent / "home/.local/state/tenterhook/log").glob("*.jsonl")
    endings = [("PostToolUseFailure" if it["is_error"] else "PostToolUse", id) for id, it in responses.items()]
    assert [(it["event"], it["tool_use_id"]) for it in lines(log) if it.get("tool_use_id")] == order[:2] + endings
    assert {it["host"] for it in lines(log)} == {"openhands"}


@pytest.mark.parametrize("named_to", [["attach"], ["sdk"], ["attach", "sdk"], []], ids=str)
def test_a_claude_code_plugins_json_denial_stops_a_call(converse, project, named_to):
    folder = project / ("guard" if named_to else ".openhands/plugins/guard")
    write_plugin(folder)
    sdk = {"plugins": [PluginSource(source=str(folder))]} if "sdk" in named_to else {}
    done = converse(calling(TOUCH), sdk, plugins=["guard"] if "attach" in named_to else [])
    assert not done.ran and "Not here." in done.told
    assert [(it.blocked, it.reason) for it in done.executions] == [(True, "Not here.")]


def test_without_attach_that_plugin_stops_nothing(begin, converse, project):
    converse(calling())
    write_plugin(project / "guard")
    conversation, _ = begin(calling(TOUCH), plugins=[PluginSource(source=str(project / "guard"))])
    conversation.send_message("go")
    conversation.run()
    assert Path("ran").exists()


def test_a_plugin_in_openhands_words_keeps_working(converse, project):
    write_plugin(project / "guard", "terminal", {"decision": "deny"})
    done = converse(calling(TOUCH), {"plugins": [PluginSource(source=str(project / "guard"))]})
    assert not done.ran and Path("count").read_text() == "x\n"


@pytest.mark.parametrize("discover", [False, True])
@pytest.mark.parametrize("loader", [None, HookConfig, sdk_hooks.HookConfig], ids=["none", "ours", "sdk"])
def test_on_failure_blocks_whoever_loaded_the_file(converse, loader, discover):
    write(".openhands/hooks.json", settings("echo x >> count; exit 1", onFailure="block"))
    done = converse(calling(TOUCH), {"hook_config": loader and loader.load()}, discover=discover)
    assert not done.ran and "exit code 1" in done.told
    assert Path("count").read_text() == "x\n"


def test_a_misspelt_key_is_warned_of_once(converse, caplog):
    write(".openhands/hooks.json", settings("exit 0", onfailure="block"))
    with caplog.at_level("WARNING", "tenterhook"):
        converse(calling(TOUCH))
    [warning] = [record.getMessage() for record in caplog.records if record.name == "tenterhook"]
    assert warning.startswith(".openhands/hooks.json:1:") and "onFailure" in warning


def test_a_rewrite_is_what_runs(converse):
    done = converse(calling(TOUCH), hooks=replying("PreToolUse", specific(updatedInput={"command": "touch other"})))
    assert not done.ran and Path("other").exists()


@pytest.mark.parametrize(("ask", "ran"), [(None, False), (lambda _: False, False), (lambda _: True, True)])
def test_an_ask_needs_a_yes(converse, ask, ran):
    assert (
        converse(calling(TOUCH), hooks=replying("PreToolUse", specific(permissionDecision="ask")), ask=ask).ran == ran
    )


def test_context_and_feedback_reach_the_model(converse):
    names = ["SessionStart", "UserPromptSubmit", "PreToolUse", "PostToolUse"]
    hooks = {name: replying(name, specific(name, additionalContext=f"MARK {name}."))[name] for name in names}
    done = converse(calling(TOUCH), hooks=hooks)
    assert done.ran and [done.told.count(f"MARK {name}.") for name in names] == [1] * 4


def test_a_replaced_output_is_kept_from_the_model(converse):
    hooks = replying("PostToolUse", specific("PostToolUse", updatedToolOutput={"stdout": "withheld", "stderr": ""}))
    done = converse(calling(("terminal", {"command": "echo secret-$((6 * 7))"})), hooks=hooks)
    assert "withheld" in done.told and "secret-42" not in done.told


def test_a_block_without_words_still_blocks(converse):
    rule = {"type": "rule", "commands": ["touch"], "decision": "deny", "reason": ""}
    write(".tenterhook/hooks.json", {"hooks": {"PreToolUse": [{"hooks": [rule]}]}})
    done = converse(calling(TOUCH), configs=[".tenterhook/hooks.json"])
    assert not done.ran and [it.blocked for it in done.executions] == [True]
    assert converse(calling(TOUCH), hooks=replying("UserPromptSubmit", {"continue": False})).requests == []


def test_a_denied_prompt_stays_denied_when_it_has_context(converse):
    reply = """echo '{"decision": "deny", "additionalContext": "c"}'"""
    assert converse(calling(TOUCH), config=HookConfig.from_dict(settings(reply, "UserPromptSubmit"))).requests == []


def test_a_stop_hook_keeps_the_agent_working_and_the_session_ends(converse):
    def keep_going(event, *_):
        return {} if event["stop_hook_active"] else {"decision": "block", "reason": event["last_assistant_message"] * 2}

    write(".openhands/hooks.json", settings(RECORD, "SessionEnd"))
    done = converse(calling(), hooks={"Stop": [HookMatcher(hooks=[keep_going])]})
    assert len(done.requests) == 2 and "donedone" in done.told
    assert [event["event_type"] for event in lines("seen")] == ["SessionEnd"]


def test_a_halt_pauses_the_conversation(converse):
    done = converse(calling(TOUCH), hooks=replying("PostToolUse", {"continue": False}))
    assert (len(done.requests), done.conversation.state.execution_status) == (1, "paused")


@pytest.mark.parametrize(
    "handler", [{"type": "prompt", "prompt": "POLICY"}, {"type": "agent", "system_prompt": "POLICY"}]
)
def test_hooks_ask_the_conversations_model(converse, project, handler):
    write(".openhands/hooks.json", {"PreToolUse": [{"hooks": [handler]}]})
    write("rules.txt", "touch nothing")
    asked = []

    def script(request):
        if "POLICY" not in json.dumps([request["system"], request["messages"][0]]):
            return calling(TOUCH)(request)
        asked.append(json.dumps(request["messages"]))
        if request.get("tools") and len(asked) == 1:
            return [tool_use("read_1", "Read", {"file_path": str(project / "rules.txt")})]
        return [text('{"decision": "deny", "reason": "The model says no."}')]

    done = converse(script)
    assert not done.ran and "The model says no." in done.told
    assert "toolu_1" in asked[0] and ("touch nothing" in asked[-1]) == (handler["type"] == "agent")
    assert len(done.conversation.state.stats.usage_to_metrics["hooks"].token_usages) == len(asked)


def test_a_fork_and_an_async_run_keep_the_hooks(begin):
    conversation, _ = begin(calling(TOUCH))
    with closing(attach(conversation, hooks=replying("PreToolUse", DENIAL), audit_log=False).fork()) as fork:
        fork.send_message("go")
        asyncio.run(fork.arun())
        assert [it.blocked for it in fork.state.events if isinstance(it, HookExecutionEvent)] == [True]
    assert not Path("ran").exists() and not (Path.home() / ".local/state/tenterhook/log").exists()


def batches(*steps):
    """A model that makes one list of calls for each request, a subagent's too. With an empty one it is done."""
    waiting = list(steps)

    def script(_):
        calls = waiting.pop(0) if waiting else []
        return [tool_use(f"toolu_{uuid4().hex}", *call) for call in calls] or [text("done")]

    return script


def shell(command):
    return "terminal", {"command": command}


@pytest.mark.parametrize("is_guarded", [True, False])
@pytest.mark.parametrize("is_one_batch", [True, False])
def test_the_terminal_is_followed_into_a_guarded_folder(converse, is_guarded, is_one_batch):
    rule = {"type": "rule", "paths": ["/.tenterhook/"], "access": "write", "decision": "deny", "reason": "Not here."}
    write(".tenterhook/hooks.json", {"hooks": {"PreToolUse": [{"hooks": [rule]}]}})
    enter, touch = shell("cd .tenterhook"), shell("touch x")
    steps = [[enter, touch]] if is_one_batch else [[enter], [touch]]
    script = batches(*steps, [shell("cd ..")], [TOUCH])
    done = converse(script, concurrency=1, configs=[".tenterhook/hooks.json"] if is_guarded else [])
    assert (Path(".tenterhook/x").exists(), "Not here." in done.told) == (not is_guarded, is_guarded)
    assert done.ran


@pytest.mark.parametrize("depth", [1, 2])
def test_subagents_are_guarded_and_keep_their_own_hooks(converse, depth):
    name, seen = f"helper-{depth}", []
    tools = [Tool(name=TerminalTool.name, params={"terminal_type": "subprocess"}), Tool(name=TaskToolSet.name)]
    own = sdk_hooks.HookConfig.from_dict(settings("grep -q 'touch own' && exit 2; exit 0"))
    register_agent(
        name, lambda llm: Agent(llm=llm, tools=tools), AgentDefinition(name=name, description="x", hooks=own)
    )

    def guard(event, *_):
        seen.append(event)
        return DENIAL if event.get("tool_input") == TOUCH[1] else {}

    hooks = {event: [HookMatcher(hooks=[guard])] for event in ("PreToolUse", "UserPromptSubmit", "Stop")}
    delegate = [("task", {"prompt": "Go on.", "subagent_type": name})]
    done = converse(batches(*[delegate] * depth, [TOUCH], [shell("touch own")], [shell("touch other")]), hooks=hooks)
    assert not done.ran and not Path("own").exists() and Path("other").exists()
    assert "Not here." in json.dumps(done.requests)
    expected = ["UserPromptSubmit", *["Agent"] * depth, *["Bash"] * 3, "Stop"]
    assert [event.get("tool_name", event["hook_event_name"]) for event in seen] == expected
    assert all(event["agent_id"] for event in seen if event.get("tool_name") == "Bash")


def test_attaching_late_or_twice_is_refused(begin):
    conversation, _ = begin(calling())
    conversation.send_message("go")
    with pytest.raises(RuntimeError, match="before its first message"):
        attach(conversation)
    with pytest.raises(RuntimeError, match="attached already"):
        attach(attach(begin(calling())[0]))


def rounds(*replies):
    """A script that gives these replies in turn."""
    remaining = iter(replies)
    return lambda _: next(remaining)


def test_a_claude_code_hook_reads_the_transcript(converse):
    said = []

    def read(event, *_):
        said.extend(line["message"]["content"] for line in lines(event["transcript_path"]))
        return {}

    script = rounds([text("First this."), tool_use("toolu_1", *TOUCH)], [text("Done.")])
    converse(script, hooks={"Stop": [HookMatcher(hooks=[read])]})
    prompt, thought, call, result, last = said
    assert (prompt, thought, last) == ("go", [text("First this.")], [text("Done.")])
    assert (call[0]["name"], call[0]["input"]["command"], result[0]["tool_use_id"]) == ("Bash", "touch ran", "toolu_1")


def test_a_background_review_wakes_the_agent_before_it_stops(converse):
    review = "[ -e reviewed ] || { touch reviewed; sleep 0.2; echo A finding. >&2; exit 2; }"
    write("review.json", settings(review, "Stop", asyncRewake=True))
    done = converse(rounds([text("Done.")], [text("Mended.")]), configs=["review.json"])
    assert len(done.requests) == 2 and "A finding." in done.told


def test_a_stop_waits_for_no_other_background_hook(converse):
    write(".openhands/hooks.json", {"Stop": [{"hooks": [{"command": "sleep 30; touch late", "async": True}]}]})
    converse(rounds([text("Done.")]))
    assert not Path("late").exists()


@pytest.mark.parametrize(("decision", "after"), [("ask", ["PermissionDenied"]), ("deny", [])])
def test_a_call_that_nobody_approves_is_logged_as_refused(converse, decision, after):
    converse(calling(TOUCH), hooks=replying("PreToolUse", specific(permissionDecision=decision)), audit_log="log")
    [log] = Path("log").glob("*.jsonl")
    assert [it["event"] for it in lines(log) if it.get("tool_use_id")] == ["PreToolUse", *after]


def test_calling_finish_again_and_again_is_an_idle_loop(converse):
    script = rounds(
        *([tool_use(f"toolu_{number}", "finish", {"message": f"Done {number}."})] for number in range(12)), [text(".")]
    )
    done = converse(script, hooks=replying("Stop", {"decision": "block", "reason": "More."}))
    assert len(done.requests) == 9
