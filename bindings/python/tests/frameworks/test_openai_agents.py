import asyncio
import sys
from functools import partial
from pathlib import Path
from types import SimpleNamespace

import agents
import pytest
from agents.mcp import MCPServerStdio
from agents.sandbox import Manifest, SandboxAgent, SandboxRunConfig
from agents.sandbox.capabilities import Filesystem, Shell
from agents.sandbox.sandboxes.unix_local import UnixLocalSandboxClient
from openai.types import responses
from pydantic import BaseModel
from scripted import TOOLS, OpenAIAgents
from support import lines, settings, specific
from tenterhook import Engine, HookMatcher
from watching import watching

LS, PWD = ("run", {"line": "ls"}), ("run", {"line": "pwd"})


def shell(*commands):
    item = partial(responses.ResponseFunctionShellToolCall, type="shell_call", status="completed")
    return item, {"action": {"commands": list(commands)}}


def local_shell(*words):
    item = partial(responses.response_output_item.LocalShellCall, type="local_shell_call", status="completed")
    return item, {"action": {"type": "exec", "command": list(words), "env": {}}}


def patch(path):
    item = partial(responses.ResponseApplyPatchToolCall, type="apply_patch_call", status="completed")
    return item, {"operation": {"type": "create_file", "path": path, "diff": "+hi\n"}}


def custom(name, text):
    return partial(responses.ResponseCustomToolCall, type="custom_tool_call"), {"name": name, "input": text}


def with_native_tools(agent):
    def note(text):
        agent.ran.append(text)
        return f"output of {text}"

    tools = [
        agents.ShellTool(executor=lambda request: note(*request.data.action.commands)),
        agents.LocalShellTool(lambda request: note(*request.data.action.command)),
        agents.ApplyPatchTool(SimpleNamespace(create_file=lambda operation: note(operation.path))),
        agents.CustomTool("sql", "Queries.", lambda _, text: note(text)),
    ]
    return agent.agent(tools=tools)


@pytest.mark.parametrize("way", ["async", "stream"])
@pytest.mark.parametrize(
    ("call", "tool"), [(shell, "Bash"), (local_shell, "Bash"), (patch, "Write"), (partial(custom, "sql"), "sql")]
)
def test_its_own_kinds_of_tool_are_guarded(call, tool, way):
    engine, seen = watching(tool, deny="denied")
    agent = OpenAIAgents(engine, [[call("denied")], [call("fine")], "Done."], way)
    assert agent.say(agent=with_native_tools(agent)).output == "Done."
    assert (agent.ran, [name for name, _ in seen], agent.messages) == (["fine"], [tool] * 2, [])
    assert "Not here." in agent.told and "output of fine" in agent.told


@pytest.mark.parametrize("call", [shell, patch, partial(custom, "sql")])
@pytest.mark.parametrize("approval", [True, False])
def test_they_ask_too(call, approval):
    engine, seen = watching(ask="risky")
    agent = OpenAIAgents(engine, [[call("risky")], "Done."])
    assert agent.say(agent=with_native_tools(agent)).questions == ["Sure?"]
    assert (agent.answer(approval).output, agent.ran, len(seen)) == ("Done.", ["risky"] * approval, 1)


def test_a_local_shell_cannot_ask_and_so_refuses():
    agent = OpenAIAgents(watching(ask="risky")[0], [[local_shell("risky")], "Done."])
    agent.say(agent=with_native_tools(agent))
    assert agent.ran == [] and "cannot ask" in agent.told


def test_a_shell_call_is_rewritten_and_gets_context():
    reply = specific(updatedInput={"command": "pwd"}, additionalContext="Mind this.")
    agent = OpenAIAgents(Engine(hooks={"PreToolUse": [HookMatcher("Bash", [lambda *_: reply])]}), [[shell("ls")], "."])
    agent.say(agent=with_native_tools(agent))
    assert agent.ran == ["pwd"] and "output of pwd" in agent.told and "Mind this." in agent.told


def test_a_sandboxs_tools_are_guarded(project):
    engine, seen = watching("Bash|Write", deny="denied")
    calls = [
        *(("exec_command", {"cmd": f"touch {it}", "login": False}) for it in ("denied", "ran")),
        *(
            custom("apply_patch", f"*** Begin Patch\n*** Add File: {it}\n+hi\n*** End Patch")
            for it in ("denied", "made")
        ),
    ]
    agent = OpenAIAgents(engine, [*([call] for call in calls), "Done."])
    (project / "box").mkdir()
    manifest = Manifest(root=str(project / "box"))
    boxed = SandboxAgent("agent", model=agent.model(), capabilities=[Shell(), Filesystem()], default_manifest=manifest)
    agent.say(agent=boxed, run_config=agents.RunConfig(sandbox=SandboxRunConfig(client=UnixLocalSandboxClient())))
    assert [name for name, _ in seen] == ["Bash", "Bash", "Write", "Write"]
    assert sorted(it.name for it in Path("box").glob("[a-z]*")) == ["made", "ran"]


def test_the_agent_of_a_handoff_is_guarded():
    agent = OpenAIAgents(watching(deny="ls", tools=TOOLS)[0], [[("transfer_to_second", {})], [LS, PWD], "Done."])
    second = agent.agent(name="second")
    agent.say(agent=agent.agent(tools=[], handoffs=[agents.handoff(second)]))
    assert agent.ran == ["pwd"] and agent.result.last_agent is second


def test_an_agent_as_a_tool_is_guarded_and_may_ask():
    script = [[("helper", {"input": "work"})], [LS, PWD], "Inner.", "Outer."]
    agent = OpenAIAgents(watching(deny="ls", ask="pwd", tools=TOOLS)[0], script, audit_log="log")
    helper = agent.agent(name="helper").as_tool("helper", "Helps.")
    assert agent.say(agent=agent.agent(tools=[helper])).questions == ["Sure?"]
    assert (agent.answer(True).output, agent.ran) == ("Outer.", ["pwd"])
    [log] = Path("log").glob("*.jsonl")
    assert [it["event"] for it in lines(log) if it.get("tool_use_id") == "call_1"] == ["PreToolUse", "PostToolUse"]
    assert {it["agent_id"] for it in lines(log) if it.get("tool_use_id") == "call_3"} == {"call_1"}


def test_an_mcp_servers_tool_has_claude_codes_name(project):
    engine, seen = watching("mcp__tracker__.*", deny="denied")
    agent = OpenAIAgents(engine, [[("create_issue", {"title": it}) for it in ("denied", "fine")], "Done."])
    arguments = [str(Path(__file__).with_name("mcp_server.py")), str(project / "issues")]

    async def run():
        params = {"command": sys.executable, "args": arguments}
        async with MCPServerStdio(params, name="tracker", client_session_timeout_seconds=60) as server:
            await agent.hooks.run(agent.agent(mcp_servers=[server]), "go")

    asyncio.run(run())
    assert {name for name, _ in seen} == {"mcp__tracker__create_issue"} and Path("issues").read_text() == "fine\n"


def test_tools_that_run_elsewhere_are_said():
    agent = OpenAIAgents(Engine(), ["Done."])
    agent.say(
        agent=agent.agent(tools=[agents.WebSearchTool(), agents.ShellTool(environment={"type": "container_auto"})])
    )
    assert [message.split("`")[1] for message in agent.messages] == ["web_search", "shell"]


def test_the_sdks_own_runner_stays_unguarded():
    agent = OpenAIAgents(watching(deny="ls")[0], [[LS], [LS], "Done."] * 2)
    same = agent.agent()
    agent.say(agent=same)
    assert agent.ran == []
    asyncio.run(agents.Runner.run(same, "go"))
    assert agent.ran == ["ls", "ls"]


def test_a_tools_own_approval_stays_and_is_not_asked_for_a_blocked_call():
    agent = OpenAIAgents(watching(deny="ls")[0], [[LS, PWD], "Done."])
    careful = agent.agent(tools=[agents.function_tool(agent.functions()[0], needs_approval=True)])
    assert agent.say(agent=careful).questions == [None]
    assert (agent.answer(True).output, agent.ran) == ("Done.", ["pwd"])


def test_a_standing_approval_does_not_skip_the_hooks():
    agent = OpenAIAgents(watching(deny="ls", ask="pwd")[0], [[PWD], [LS], "Done."])
    agent.say()
    state = agent.result.to_state()
    state.approve(state.get_interruptions()[0], always_approve=True)
    assert (agent.say(state, agent.started).output, agent.ran) == ("Done.", ["pwd"])


def test_arguments_that_are_no_json_go_back_to_the_model():
    agent = OpenAIAgents(Engine(), [[("run", "{oh")], "Done."])
    assert (agent.say().output, agent.ran) == ("Done.", [])


class Listing(BaseModel):
    names: list[str]


def test_context_leaves_a_structured_result_whole():
    def run(line: str) -> Listing:
        return Listing(names=["a"])

    context = HookMatcher(hooks=[lambda *_: specific("PostToolUse", additionalContext="Mind this.")])
    agent = OpenAIAgents(Engine(hooks={"PostToolUse": [context]}), [[LS], "Done."])
    agent.say(agent=agent.agent(tools=[agents.function_tool(run)]))
    assert agent.result.new_items[1].output == Listing(names=["a"]) and "Mind this." in agent.told


def test_without_a_session_a_conversation_lasts_through_a_pause_and_a_blocked_stop():
    once = "[ -e stopped ] || { touch stopped; echo More. >&2; exit 2; }"
    engine, seen = watching(ask="ls", settings=settings(once, "Stop"))
    agent, started = OpenAIAgents(engine, [[LS], "Early.", "Done."], audit_log="log"), []

    class Theirs(agents.RunHooks):
        async def on_tool_start(self, context, agent, tool):
            started.append(tool.name)

    agent.say(session=None)
    assert (agent.answer(True, session=None, hooks=Theirs()).output, len(seen), started) == ("Done.", 1, ["run"])
    assert all(text in agent.told for text in ("output of ls", "Early.", "More."))
    assert agent.result.context_wrapper.usage.requests == 3
    [log] = Path("log").glob("*.jsonl")
    assert len({it["session_id"] for it in lines(log)}) == 1 and lines(log)[-1]["event"] == "SessionEnd"
