import asyncio
import subprocess
import sys
from datetime import date
from pathlib import Path

import pytest
from fastmcp.client.transports import StdioTransport
from pydantic import BaseModel
from pydantic_ai import Agent, ModelRequest, ModelRetry, Tool, ToolDefinition
from pydantic_ai.capabilities import LocalWorkspace, NativeTool
from pydantic_ai.mcp import MCPToolset
from pydantic_ai.native_tools import WebSearchTool
from pydantic_ai.toolsets import ExternalToolset
from pydantic_ai_harness.file_system import FileSystem
from pydantic_ai_harness.shell import Shell
from pydantic_ai_harness.sub_agents import SubAgent, SubAgents
from scripted import TOOLS, PydanticAI
from support import lines, settings, write
from tenterhook import Engine, HookMatcher
from watching import watching


def with_harness(engine, *calls):
    agent = PydanticAI(engine, [*([call] for call in calls), "Done."])
    Path("work").mkdir(exist_ok=True)
    assert agent.say(agent=agent.agent([LocalWorkspace("work"), Shell(), FileSystem()])).output == "Done."
    return agent


def test_the_harness_tools_are_claude_codes_in_their_workspace(project):
    engine, seen = watching(deny="denied")
    several = [{"old_text": "two", "new_text": "three"}]
    with_harness(
        engine,
        ("run_command", {"command": "touch ran"}),
        ("start_command", {"command": "touch denied"}),
        ("write_file", {"path": "a", "content": "one"}),
        ("edit_file", {"path": "a", "old_text": "one", "new_text": "two"}),
        ("edit_file", {"path": "a", "replacements": several}),
        ("read_file", {"path": "a"}),
        ("search_files", {"pattern": "t", "include_glob": "*"}),
        ("find_files", {"pattern": "*"}),
        ("list_directory", {}),
    )
    names, inputs = zip(*seen, strict=True)
    assert names == ("Bash", "Bash", "Write", "Edit", "MultiEdit", "Read", "Grep", "Glob", "Glob")
    assert {it["file_path"] for it in inputs[2:6]} == {str(project / "work/a")}
    assert (inputs[3]["new_string"], inputs[4]["edits"]) == ("two", [{"old_string": "two", "new_string": "three"}])
    assert (inputs[6]["glob"], inputs[6]["path"]) == ("*", str(project / "work"))
    assert Path("work/ran").exists() and not Path("work/denied").exists() and Path("work/a").read_text() == "three"


def test_a_rewrite_of_several_edits_is_mapped_back():
    write("work/a", "one")
    engine, _ = watching("MultiEdit", rewrite={"edits": [{"old_string": "one", "new_string": "ours"}]})
    with_harness(engine, ("edit_file", {"path": "a", "replacements": [{"old_text": "one", "new_text": "two"}]}))
    assert Path("work/a").read_text() == "ours"


class Job(BaseModel):
    line: str
    day: date


def test_a_tool_whose_parameter_is_a_model_is_seen_and_rewritten_as_its_schema_has_it():
    jobs = []

    def run(job: Job) -> Job:
        jobs.append(job)
        return job

    engine, seen = watching(rewrite={"command": "pwd"}, tools=TOOLS)
    agent = PydanticAI(engine, [[("run", {"line": "ls", "day": "2026-01-02"})], "Done."])
    agent.say(agent=agent.agent(tools=[run]))
    assert seen == [("Bash", {"command": "ls", "day": "2026-01-02"})]
    assert jobs == [Job(line="pwd", day=date(2026, 1, 2))]


@pytest.mark.parametrize("prefix", ["", "tracker_"])
def test_an_mcp_servers_tool_has_claude_codes_name(project, prefix):
    engine, seen = watching("mcp__tracker__.*", deny="denied")
    arguments = [str(Path(__file__).with_name("mcp_server.py")), str(project / "issues")]
    server = MCPToolset(StdioTransport(sys.executable, arguments, keep_alive=False), id="tracker")
    agent = PydanticAI(engine, [[(f"{prefix}create_issue", {"title": it}) for it in ("denied", "fine")], "Done."])
    agent.say(agent=agent.agent(toolsets=[server.prefixed("tracker") if prefix else server]))
    assert {name for name, _ in seen} == {"mcp__tracker__create_issue"} and Path("issues").read_text() == "fine\n"


def test_tools_that_run_elsewhere_are_said():
    agent = PydanticAI(Engine(), ["Done."])
    external = ExternalToolset([ToolDefinition(name="click")])
    agent.say(agent=agent.agent([NativeTool(WebSearchTool())], toolsets=[external]))
    assert [message.split("`")[1] for message in agent.messages] == ["web_search", "click"]


def test_a_tool_that_asks_for_a_retry_has_failed_and_is_retried():
    errors = []

    def run(line: str) -> str:
        raise ModelRetry("Try another.")

    note = HookMatcher(hooks=[lambda event, *_: errors.append(event["error"]) or {}])
    agent = PydanticAI(Engine(hooks={"PostToolUseFailure": [note]}), [[("run", {"line": "ls"})], "Done."])
    assert agent.say(agent=agent.agent(tools=[run])).output == "Done."
    assert errors == ["Try another."] and "Try another." in agent.told


def test_a_hooks_allow_does_not_skip_the_tools_own_approval():
    allow = """echo '{"hookSpecificOutput": {"hookEventName": "PreToolUse", "permissionDecision": "allow"}}'"""
    agent = PydanticAI(Engine(settings=settings(allow)), [[("run", {"line": "ls"})]])
    agent.say(agent=agent.agent(tools=[Tool(agent.functions()[0], requires_approval=True)]))
    assert (len(agent.paused.approvals), agent.ran) == (1, [])


def test_a_prompt_at_the_end_of_the_history_is_judged():
    agent = PydanticAI(Engine(settings=settings("grep -q secret && exit 2", "UserPromptSubmit")), [])
    assert agent.say(None, message_history=[ModelRequest.user_text_prompt("a secret")]).halted


def test_run_stream_guards_calls_and_says_that_it_cannot_go_on():
    engine, _ = watching(deny="ls", settings=settings("echo More. >&2; exit 2", "Stop"))
    agent = PydanticAI(engine, [[("run", {"line": "ls"})], "Done."])

    async def stream():
        async with agent.agent().run_stream("go") as result:
            return await result.get_output()

    assert (asyncio.run(stream()), agent.ran) == ("Done.", [])
    assert "run_stream_events" in agent.messages[-1] and "More." in agent.messages[-1]


@pytest.mark.parametrize("is_shared", [False, True])
def test_sub_agents_are_guarded_or_said(is_shared):
    script = [[("delegate_task", {"agent_name": "helper", "task": "work"})], [("run", {"line": "ls"})], "In.", "Out."]
    agent = PydanticAI(watching(deny="ls")[0], script, audit_log="log")
    helper = SubAgent(Agent(agent.model(), name="helper", description="Helps.", tools=agent.functions()))
    delegation = SubAgents([helper], shared_capabilities=[agent.hooks] * is_shared)
    assert agent.say(agent=agent.agent([delegation])).output == "Out."
    assert (agent.ran, len(agent.messages)) == (([], 0) if is_shared else (["ls"], 1))
    [log] = Path("log").glob("*.jsonl")
    assert [it["event"] for it in lines(log) if it.get("tool_use_id") == "call_1"] == ["PreToolUse", "PostToolUse"]


def test_two_engines_both_judge():
    first, second = (
        PydanticAI(watching(deny=it)[0], [[("run", {"line": it}) for it in ("date", "pwd", "who")], "."])
        for it in ("date", "pwd")
    )
    first.say(agent=first.agent([second.hooks]))
    assert first.ran == ["who"]


def test_a_conversation_ends_when_the_interpreter_exits():
    program = f"""
from pydantic_ai import Agent
from tenterhook import Engine
from tenterhook.pydantic_ai import Hooks
Agent("test", capabilities=[Hooks(Engine(settings={settings("cat > ended", "SessionEnd")!r}))]).run_sync("go")
"""
    subprocess.run([sys.executable, "-c", program], check=True)
    assert not Path(lines("ended")[0]["transcript_path"]).exists()
