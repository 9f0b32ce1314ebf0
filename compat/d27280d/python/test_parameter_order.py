"""The other tests pass arguments by name. Users pass them by position too."""

import inspect
from collections.abc import Callable

import pytest
from tenterhook import AsyncSession, Engine, Environment, Event, Session, ToolCall, openhands

SESSION = {
    "set": "key value",
    "log_to": "host folder",
    "add_skill": "file",
    "remove_skill": "file",
    "add_subagent": "agent_id file",
    "run": "event",
    "start": "source",
    "user_prompt_submit": "prompt",
    "pre_tool_use": "call",
    "permission_request": "call",
    "post_tool_use": "call response",
    "post_tool_use_failure": "call error",
    "stop": "last_message",
    "subagent_start": "agent_id agent_type",
    "subagent_stop": "agent_id agent_type last_message",
    "pre_compact": "trigger",
    "end": "reason",
}
MODEL = "llm llm_getter llm_call_context persistence_dir visualizer conversation_stats"
ORDERS: list[tuple[Callable[..., object], str]] = [
    *((getattr(kind, name), order) for kind in (Session, AsyncSession) for name, order in SESSION.items()),
    (Engine, "environment"),
    (Engine.load, "environment"),
    (Engine.run, "event"),
    (Engine.run_async, "event"),
    (Engine.session, "id"),
    (Engine.async_session, "id"),
    (Environment, "working_dir"),
    (Event.pre_tool_use, "tool_name tool_input"),
    (Event.from_json, "payload"),
    (Event.from_dict, "payload"),
    (ToolCall, "name input"),
    (openhands.attach, "conversation config"),
    (openhands.HookMatcher.matches, "tool_name"),
    (openhands.HookConfig.load, "path working_dir"),
    (openhands.HookConfig.from_dict, "data"),
    (openhands.HookConfig.merge, "configs"),
    (openhands.HookConfig.save, "path"),
    (openhands.HookConfig.has_hooks_for_event, "event_type"),
    (openhands.HookConfig.get_hooks_for_event, "event_type tool_name"),
    (openhands.HookExecutor, f"working_dir async_process_manager {MODEL}"),
    (openhands.HookExecutor.execute, "hook event env"),
    (openhands.HookExecutor.execute_all, "hooks event env stop_on_block"),
    (openhands.HookManager, f"config working_dir session_id {MODEL}"),
    (openhands.HookManager.run_pre_tool_use, "tool_name tool_input tool_use_id"),
    (openhands.HookManager.run_post_tool_use, "tool_name tool_input tool_response tool_use_id"),
    (openhands.HookManager.run_user_prompt_submit, "message"),
    (openhands.HookManager.run_stop, "reason"),
    (openhands.HookManager.has_hooks, "event_type"),
    (openhands.HookManager.get_blocking_reason, "results"),
]


@pytest.mark.parametrize(("function", "order"), ORDERS)
def test_parameters_keep_their_places(function: Callable[..., object], order: str) -> None:
    parameters = inspect.signature(function).parameters.values()
    positional = [it.name for it in parameters if it.kind == it.POSITIONAL_OR_KEYWORD and it.name != "self"]
    assert positional[: len(order.split())] == order.split()
