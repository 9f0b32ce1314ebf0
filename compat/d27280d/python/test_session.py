"""`Session`, `AsyncSession` and `ToolCall`."""

import asyncio
import json
from pathlib import Path
from typing import Any

from hook_files import refusing, settings, write
from tenterhook import AsyncSession, Engine, Event, HookContext, HookMatcher, HookWarning, Session, ToolCall, Verdict
from typing_extensions import assert_type

MOMENTS = [
    "SessionStart",
    "UserPromptSubmit",
    "PreToolUse",
    "PermissionRequest",
    "PostToolUse",
    "PostToolUseFailure",
    "SubagentStart",
    "SubagentStop",
    "PreCompact",
    "Notification",
    "Stop",
    "SessionEnd",
]


def rewrite(event: dict[str, Any], tool_use_id: str | None, context: HookContext) -> dict[str, Any]:
    seen = [event["session_id"], event["permission_mode"], event["turn"]]
    return {"hookSpecificOutput": {"hookEventName": "PreToolUse", "updatedInput": {"seen": seen}}}


def engine() -> Engine:
    export = settings('echo "export NAME=value" >> "$CLAUDE_ENV_FILE"', "SessionStart")
    return Engine(settings=export, hooks={"PreToolUse": [HookMatcher(hooks=[rewrite])]})


def prepare(session: Session | AsyncSession) -> ToolCall:
    session.set(key="permission_mode", value="plan")
    session.log_to(host="my-agent", folder=Path("log").absolute())
    return ToolCall(name="Tool", input={}, id="toolu_1", turn=7)


def check(session: Session | AsyncSession, call: ToolCall, verdicts: list[Verdict]) -> None:
    assert [verdict.event for verdict in verdicts] == MOMENTS
    assert (assert_type(call.id, str), assert_type(call.name, str)) == ("toolu_1", "Tool")
    assert assert_type(call.input, Any) == {"seen": [assert_type(session.id, str), "plan", 7]}
    assert any("my-agent" in file.read_text() for file in Path("log").glob("*.jsonl"))


def test_session() -> None:
    with assert_type(engine().session(id="talk"), Session) as session:
        call = prepare(assert_type(session, Session))
        verdicts = [
            session.start(source="resume"),
            session.user_prompt_submit(prompt="go"),
            session.pre_tool_use(call=call),
            session.permission_request(call=call),
            session.post_tool_use(call=call, response="done"),
            session.post_tool_use_failure(call=call, error="broken"),
            session.subagent_start(agent_id="agent_1", agent_type="Explore"),
            session.subagent_stop(agent_id="agent_1", agent_type="Explore", last_message="done"),
            session.pre_compact(trigger="auto"),
            session.run(event=Event("Notification")),
            session.stop(last_message="done"),
            session.end(reason="clear"),
        ]
        assert (session.id, assert_type(session.rewake(), str | None)) == ("talk", None)
    check(session, call, assert_type(verdicts, list[Verdict]))


def test_async_session() -> None:
    async def converse() -> None:
        async with assert_type(engine().async_session(id="talk"), AsyncSession) as session:
            call = prepare(assert_type(session, AsyncSession))
            verdicts = [
                await session.start(source="resume"),
                await session.user_prompt_submit(prompt="go"),
                await session.pre_tool_use(call=call),
                await session.permission_request(call=call),
                await session.post_tool_use(call=call, response="done"),
                await session.post_tool_use_failure(call=call, error="broken"),
                await session.subagent_start(agent_id="agent_1", agent_type="Explore"),
                await session.subagent_stop(agent_id="agent_1", agent_type="Explore", last_message="done"),
                await session.pre_compact(trigger="auto"),
                await session.run(event={"hook_event_name": "Notification"}),
                await session.stop(last_message="done"),
                await session.end(reason="clear"),
            ]
            assert (session.id, assert_type(await session.rewake(), str | None)) == ("talk", None)
        check(session, call, assert_type(verdicts, list[Verdict]))

    asyncio.run(converse())


def test_defaults() -> None:
    plain, other = engine().session(), engine().async_session()
    plain.log_to("my-agent")
    assert plain.start().event == asyncio.run(other.start()).event == "SessionStart"
    assert all("NAME=value" in assert_type(session.env_script(), str) for session in (plain, other))
    assert plain.subagent_stop("a", "Plan").event == asyncio.run(other.subagent_stop("a", "Plan")).event
    assert plain.stop().event == asyncio.run(other.stop()).event == "Stop"
    assert plain.end().event == asyncio.run(other.end()).event == "SessionEnd"
    assert plain.id != other.id and ToolCall("Bash", {}).id != ToolCall("Bash", {}).id


def test_skills_and_subagents() -> None:
    file = write("guard.md", f"---\nname: guard\nhooks: {json.dumps(refusing('no')['hooks'])}\n---\n")

    def is_blocked(session: Session | AsyncSession, **fields: str) -> bool:
        call = ToolCall("Bash", {"command": "ls"}, **fields)
        if isinstance(session, Session):
            return session.pre_tool_use(call).is_blocked
        return asyncio.run(session.pre_tool_use(call)).is_blocked

    for session in (Engine().session(), Engine().async_session()):
        assert assert_type(session.add_skill(file=file), list[HookWarning]) == [] and is_blocked(session)
        session.remove_skill(file=file)
        assert assert_type(session.add_subagent(agent_id="agent_1", file=str(file)), list[HookWarning]) == []
        assert is_blocked(session, agent_id="agent_1") and not is_blocked(session)
