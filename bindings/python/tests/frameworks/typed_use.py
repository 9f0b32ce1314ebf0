"""Only mypy reads this: each adapter's one line, and callbacks as the Claude Agent SDK and we type them."""

import agents
import claude_agent_sdk as sdk
import pydantic_ai
from claude_agent_sdk.types import HookEvent
from langchain.agents import create_agent
from tenterhook import Engine, HookContext, HookMatcher
from tenterhook import langchain as for_langchain
from tenterhook import pydantic_ai as for_pydantic_ai
from tenterhook.openai_agents import Runner
from tenterhook.types import HookJSONOutput, PreToolUseHookInput


async def theirs(event: sdk.HookInput, tool_use_id: str | None, context: sdk.HookContext) -> sdk.HookJSONOutput:
    return {"continue_": False}


def ours(event: PreToolUseHookInput, tool_use_id: str | None, context: HookContext) -> HookJSONOutput:
    print(event["prompt"])  # type: ignore[typeddict-item]
    return {"hookSpecificOutput": {"hookEventName": "PreToolUse", "permissionDecision": "deny"}}


async def use(options: sdk.ClaudeAgentOptions) -> None:
    hooks: dict[HookEvent, list[sdk.HookMatcher]] = {"PreToolUse": [sdk.HookMatcher(matcher="Bash", hooks=[theirs])]}
    Engine(hooks=hooks)
    Engine.load(hooks=options.hooks)
    Engine(hooks={"PreToolUse": [sdk.HookMatcher(hooks=[theirs]), HookMatcher(hooks=[ours, theirs])]})
    Engine(hooks={"PreToolUse": [theirs]})  # type: ignore[list-item]
    Engine.load(strcit=True)  # type: ignore[call-arg]

    engine = Engine.load(tools={"run": "Bash", "save": ("Write", {"where": "file_path"}), "weather": None})
    pydantic_ai.Agent("test", deps_type=int, capabilities=[for_pydantic_ai.Hooks(engine, audit_log=False)])
    create_agent("model", middleware=[for_langchain.Hooks(engine)])
    await Runner(engine).run(agents.Agent("agent"), "go", max_turns=3)
