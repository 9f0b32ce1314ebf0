"""`tenterhook.openhands`, as far as it needs no SDK."""

from pathlib import Path
from typing import Any, Literal

from hook_files import refusing, settings, write
from tenterhook.openhands import (
    HOOK_EVENT_FIELDS,
    AsyncProcessManager,
    HookConfig,
    HookDecision,
    HookDefinition,
    HookEvent,
    HookEventType,
    HookExecutor,
    HookManager,
    HookMatcher,
    HookResult,
    HookType,
)
from typing_extensions import assert_type

FIELDS = ["pre_tool_use", "post_tool_use", "user_prompt_submit", "session_start", "session_end", "stop"]


def test_enums() -> None:
    words: dict[str, str] = {
        "PreToolUse": HookEventType.PRE_TOOL_USE,
        "PostToolUse": HookEventType.POST_TOOL_USE,
        "UserPromptSubmit": HookEventType.USER_PROMPT_SUBMIT,
        "SessionStart": HookEventType.SESSION_START,
        "SessionEnd": HookEventType.SESSION_END,
        "Stop": HookEventType.STOP,
        "command": HookType.COMMAND,
        "prompt": HookType.PROMPT,
        "agent": HookType.AGENT,
        "allow": HookDecision.ALLOW,
        "deny": HookDecision.DENY,
    }
    assert list(words) == list(words.values())
    assert str(HookType("agent")) == "agent"
    assert assert_type(HOOK_EVENT_FIELDS, frozenset[str]) >= set(FIELDS)


def test_definition() -> None:
    hook = HookDefinition(
        type=HookType.AGENT,
        name="judge",
        command="",
        prompt=None,
        system_prompt="Be careful.",
        tools=["terminal"],
        timeout=5,
        max_iterations=2,
        onFailure="block",
    )
    assert (assert_type(hook.type, HookType), assert_type(hook.command, str)) == ("agent", "")
    texts = assert_type([hook.name, hook.prompt, hook.system_prompt], list[str | None])
    assert texts == ["judge", None, "Be careful."]
    assert assert_type([hook.timeout, hook.max_iterations], list[int]) == [5, 2]
    assert (assert_type(hook.tools, list[str]), assert_type(hook.async_, bool)) == (["terminal"], False)
    assert assert_type(hook.on_failure, Literal["block", "continue"] | None) == "block"
    assert assert_type(hook.display_command, str) == "agent-hook:judge"

    by_name = HookDefinition.model_validate({"command": "true", "async_": True, "on_failure": "continue"})
    assert by_name == HookDefinition.model_validate({"command": "true", "async": True, "onFailure": "continue"})
    assert by_name.async_


def test_config(project: Path) -> None:
    hook = HookDefinition(command="true")
    group = HookMatcher(matcher="terminal", hooks=[hook])
    assert (assert_type(group.matcher, str), assert_type(group.hooks, list[HookDefinition])) == ("terminal", [hook])
    assert assert_type(group.matches(tool_name="terminal"), bool) and HookMatcher().matches(None)

    one = [group]
    it = HookConfig(
        pre_tool_use=one, post_tool_use=one, user_prompt_submit=one, session_start=one, session_end=one, stop=one
    )
    groups = [it.pre_tool_use, it.post_tool_use, it.user_prompt_submit, it.session_start, it.session_end, it.stop]
    assert assert_type(groups, list[list[HookMatcher]]) == [one] * 6
    assert assert_type(HookConfig().is_empty(), bool)
    assert assert_type(it.has_hooks_for_event(event_type=HookEventType.STOP), bool)
    found = it.get_hooks_for_event(event_type=HookEventType.PRE_TOOL_USE, tool_name="terminal")
    assert assert_type(found, list[HookDefinition]) == [hook]
    assert HookConfig().get_hooks_for_event(HookEventType.STOP) == []
    assert assert_type(HookConfig.merge(configs=[it, HookConfig()]), HookConfig | None) == it
    assert assert_type(HookConfig.from_dict(data=settings("true")), HookConfig).pre_tool_use[0].hooks == [hook]

    it.save(path=".openhands/hooks.json")
    assert assert_type(HookConfig.load(), HookConfig) == it
    assert HookConfig.load(path=project / ".openhands/hooks.json") == HookConfig.load(working_dir=project) == it


def test_event() -> None:
    event = HookEvent(
        event_type=HookEventType.POST_TOOL_USE,
        tool_name="terminal",
        tool_input={"command": "ls"},
        tool_response={},
        message="go",
        session_id="talk",
        working_dir="/",
        metadata={"turn": 7},
        tool_use_id="call_1",
    )
    assert assert_type(event.event_type, HookEventType) == "PostToolUse"
    texts = [event.tool_name, event.message, event.session_id, event.working_dir, event.tool_use_id]
    assert assert_type(texts, list[str | None]) == ["terminal", "go", "talk", "/", "call_1"]
    assert assert_type([event.tool_input, event.tool_response], list[dict[str, Any] | None]) == [{"command": "ls"}, {}]
    assert assert_type(event.metadata, dict[str, Any]) == {"turn": 7}


def test_executor(project: Path) -> None:
    background = AsyncProcessManager()
    executor = HookExecutor(
        working_dir=str(project),
        async_process_manager=background,
        llm="model",
        llm_getter=None,
        llm_call_context="context",
        persistence_dir="store",
        visualizer="view",
        conversation_stats="stats",
    )
    assert assert_type(executor.working_dir, str) == HookExecutor().working_dir == str(project)
    assert assert_type(executor.async_process_manager, AsyncProcessManager) is background
    assert assert_type(executor.persistence_dir, str | None) == "store"
    kept = [executor.llm, executor.llm_call_context, executor.visualizer, executor.conversation_stats]
    assert kept == ["model", "context", "view", "stats"]

    hook, event = HookDefinition(command="printf $NAME >&2; exit 2"), HookEvent(event_type=HookEventType.STOP)
    result = assert_type(executor.execute(hook=hook, event=event, env={"NAME": "no"}), HookResult)
    copy = HookResult(
        success=assert_type(result.success, bool),
        blocked=assert_type(result.blocked, bool),
        exit_code=assert_type(result.exit_code, int),
        stdout=assert_type(result.stdout, str),
        stderr=assert_type(result.stderr, str),
        decision=assert_type(result.decision, HookDecision | None),
        reason=assert_type(result.reason, str | None),
        additional_context=assert_type(result.additional_context, str | None),
        error=assert_type(result.error, str | None),
        async_started=assert_type(result.async_started, bool),
    )
    assert (copy.blocked, copy.exit_code, copy.stderr) == (True, 2, "no")
    assert not assert_type(copy.should_continue, bool) and HookResult().should_continue
    results = executor.execute_all(hooks=[hook, hook], event=event, env=None, stop_on_block=False)
    assert (len(assert_type(results, list[HookResult])), len(executor.execute_all([hook, hook], event))) == (2, 1)

    assert executor.execute(HookDefinition.model_validate({"command": "sleep 60", "async": True}), event).async_started
    background.cleanup_all()


def test_manager(project: Path) -> None:
    hooks = [{"hooks": [{"command": """echo '{"additionalContext": "more"}'"""}]}]
    config = HookConfig.from_dict({field: hooks for field in FIELDS})
    manager = HookManager(
        config=config,
        working_dir=str(project),
        session_id="talk",
        llm=None,
        llm_getter=lambda: "model",
        llm_call_context=None,
        persistence_dir=None,
        visualizer=None,
        conversation_stats=None,
    )
    assert assert_type(manager.config, HookConfig) is config
    assert assert_type([manager.working_dir, manager.session_id], list[str | None]) == [str(project), "talk"]
    assert assert_type(manager.executor, HookExecutor).llm == "model"
    assert assert_type(manager.has_hooks(event_type=HookEventType.STOP), bool)

    decided = [
        manager.run_pre_tool_use(tool_name="terminal", tool_input={}, tool_use_id="call_1"),
        manager.run_stop(reason="finished"),
        manager.run_stop(),
    ]
    assert all(may and len(results) == 1 for may, results in assert_type(decided, list[tuple[bool, list[HookResult]]]))
    prompted = manager.run_user_prompt_submit(message="go")
    assert assert_type(prompted, tuple[bool, str | None, list[HookResult]])[:2] == (True, "more")
    told = [
        manager.run_session_start(),
        manager.run_post_tool_use(tool_name="terminal", tool_input={}, tool_response={}, tool_use_id="call_1"),
        manager.run_post_tool_use("terminal", {}, {}),
        manager.run_session_end(),
    ]
    assert all(result.success for [result] in assert_type(told, list[list[HookResult]]))
    manager.cleanup_async_processes()

    write(".openhands/hooks.json", refusing("no"))
    may_run, results = HookManager().run_pre_tool_use("terminal", {})
    assert (may_run, assert_type(manager.get_blocking_reason(results=results), str | None)) == (False, "no")
