from pathlib import Path

import pytest
from langchain.agents.middleware import FilesystemFileSearchMiddleware, HumanInTheLoopMiddleware, ShellToolMiddleware
from langchain.tools import ToolRuntime
from langchain_core.messages import ToolMessage
from langgraph.types import Command
from scripted import TOOLS, LangChain
from support import lines, settings, specific, write
from tenterhook import Engine, HookMatcher
from watching import watching

LS = ("run", {"line": "ls"})
RULE = {"type": "rule", "paths": ["/work/secrets/**"], "decision": "deny", "reason": "Secret."}


@pytest.mark.parametrize("way", ["sync", "async"])
def test_its_shell_and_search_tools_are_judged_in_their_own_folder(way):
    write("work/secrets/key", "hunter2\n")
    write("work/notes/a", "hello\n")
    write(".tenterhook/hooks.json", {"hooks": {"PreToolUse": [{"hooks": [RULE]}]}})
    engine, seen = watching(discover=True)
    calls = [
        *(("sh", {"command": f"cat {it}"}) for it in ("secrets/key", "notes/a")),
        ("sh", {"restart": True}),
        *(("grep_search", {"pattern": "h", "path": it, "output_mode": "content"}) for it in ("/secrets", "/notes")),
        ("glob_search", {"pattern": "*", "path": "notes"}),
    ]
    agent = LangChain(engine, [*([call] for call in calls), "Done."], way)
    middleware = [ShellToolMiddleware("work", tool_name="sh"), FilesystemFileSearchMiddleware(root_path="work")]
    agent.say(agent=agent.agent(middleware))
    assert [name for name, _ in seen] == ["Bash"] * 3 + ["Grep"] * 2 + ["Glob"]
    assert (agent.told.count("hunter2"), agent.told.count("Secret."), agent.told.count("hello")) == (0, 2, 2)


def test_a_rewritten_search_is_put_in_the_tools_own_paths(project):
    write("work/notes/a", "hello\n")
    engine, _ = watching("Glob", rewrite={"path": str(project / "work/notes")})
    agent = LangChain(engine, [[("glob_search", {"pattern": "*", "path": "/other"})], "Done."])
    agent.say(agent=agent.agent([FilesystemFileSearchMiddleware(root_path="work")]))
    assert "/notes/a" in agent.told


def test_a_providers_tool_is_said():
    agent = LangChain(Engine(), ["Done."])
    agent.say(agent=agent.agent(tools=[{"type": "web_search"}]))
    assert [message.split("`")[1] for message in agent.messages] == ["web_search"]


def test_the_result_within_a_command_is_replaced():
    def run(line: str, runtime: ToolRuntime) -> Command:
        """Runs."""
        return Command(update={"messages": [ToolMessage("hunter2", tool_call_id=runtime.tool_call_id)]})

    hide = HookMatcher(hooks=[lambda *_: specific("PostToolUse", updatedToolOutput="hidden")])
    agent = LangChain(Engine(hooks={"PostToolUse": [hide]}), [[LS], "Done."])
    agent.say(agent=agent.agent(tools=[run]))
    assert "hidden" in agent.told and "hunter2" not in agent.told


@pytest.mark.parametrize("answer", [True, "approve", {"decisions": []}, {"decisions": [{"type": "edit"}]}])
def test_only_an_approval_approves(answer):
    agent = LangChain(watching(ask="ls")[0], [[LS], "Done."])
    agent.say()
    assert (agent.say(Command(resume=answer)).output, agent.ran) == ("Done.", [])


def test_a_call_that_the_frameworks_own_review_approves_is_still_judged():
    agent = LangChain(watching(deny="ls")[0], [[LS], "Done."])
    graph = agent.agent([HumanInTheLoopMiddleware({"run": True})])
    agent.say(agent=graph)
    agent.say(Command(resume={"decisions": [{"type": "approve"}]}), graph)
    assert agent.ran == [] and "Not here." in agent.told


def test_a_run_without_a_thread_is_a_whole_conversation():
    agent = LangChain(Engine(settings=settings("touch ended", "SessionEnd")), ["Done."])
    agent.agent(checkpointer=None).invoke({"messages": [("user", "go")]})
    assert Path("ended").exists()


def test_an_agent_within_a_tool_has_a_conversation_of_its_own():
    agent = LangChain(Engine(tools=TOOLS), [[("delegate", {})], [LS], "Inner.", "Outer."], "sync", audit_log="log")
    inner = agent.agent(checkpointer=None)

    def delegate() -> str:
        """Delegates."""
        return inner.invoke({"messages": [("user", "work")]})["messages"][-1].text

    assert agent.say(agent=agent.agent(tools=[delegate])).output == "Outer."
    [log] = Path("log").glob("*.jsonl")
    outer = [it["event"] for it in lines(log) if it["session_id"] == "thread"]
    assert outer == ["SessionStart", "UserPromptSubmit", "PreToolUse", "PostToolUse", "Stop"]
