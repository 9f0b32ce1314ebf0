"""Runs a config's hooks for each of OpenHands' events."""

import logging
from collections.abc import Callable
from typing import Any

from .. import _native
from ._config import HookConfig
from ._executor import HookExecutor
from ._types import HookEvent, HookEventType, HookResult

logger = logging.getLogger("tenterhook")


class HookManager:
    """The hooks of one conversation: those of `config`, or else of the `hooks.json` that `HookConfig.load` finds.

    The arguments from `llm` on are `HookExecutor`'s.
    """

    def __init__(
        self,
        config: HookConfig | None = None,
        working_dir: str | None = None,
        session_id: str | None = None,
        llm: Any = None,
        llm_getter: Callable[[], Any] | None = None,
        llm_call_context: Any = None,
        persistence_dir: str | None = None,
        visualizer: Any = None,
        conversation_stats: Any = None,
    ) -> None:
        self.config = HookConfig.load(working_dir=working_dir) if config is None else config
        self.working_dir = working_dir
        self.session_id = session_id
        self.executor = HookExecutor(
            working_dir, None, llm, llm_getter, llm_call_context, persistence_dir, visualizer, conversation_stats
        )

    def run_pre_tool_use(
        self, tool_name: str, tool_input: dict[str, Any], tool_use_id: str | None = None
    ) -> tuple[bool, list[HookResult]]:
        """Whether the call may go ahead, and the results. Give `run_post_tool_use` the same `tool_use_id`."""
        for hook in self.config.get_hooks_for_event(HookEventType.PRE_TOOL_USE, tool_name):
            if hook.async_:
                logger.warning("The PreToolUse hook `%s` is async, so it cannot block the call.", hook.display_command)
        call = {"tool_name": tool_name, "tool_input": tool_input, "tool_use_id": tool_use_id}
        return self._decide(HookEventType.PRE_TOOL_USE, **call)

    def run_post_tool_use(
        self, tool_name: str, tool_input: dict[str, Any], tool_response: dict[str, Any], tool_use_id: str | None = None
    ) -> list[HookResult]:
        call = {"tool_name": tool_name, "tool_input": tool_input, "tool_use_id": tool_use_id}
        return self._run(HookEventType.POST_TOOL_USE, tool_response=tool_response, **call)

    def run_user_prompt_submit(self, message: str) -> tuple[bool, str | None, list[HookResult]]:
        """Whether the prompt may go to the model, the context to add to it, and the results."""
        may_go, results = self._decide(HookEventType.USER_PROMPT_SUBMIT, message=message)
        context = "\n".join(filter(None, (result.additional_context for result in results)))
        return may_go, context or None, results

    def run_session_start(self) -> list[HookResult]:
        return self._run(HookEventType.SESSION_START)

    def run_session_end(self) -> list[HookResult]:
        """Runs the hooks, and then ends the `async` ones that are still running."""
        try:
            return self._run(HookEventType.SESSION_END)
        finally:
            self.cleanup_async_processes()

    def run_stop(self, reason: str | None = None) -> tuple[bool, list[HookResult]]:
        """Whether the agent may stop, and the results."""
        return self._decide(HookEventType.STOP, metadata={"reason": reason} if reason else {})

    def cleanup_async_processes(self) -> None:
        self.executor.async_process_manager.cleanup_all()

    def has_hooks(self, event_type: HookEventType) -> bool:
        return self.config.has_hooks_for_event(event_type)

    def get_blocking_reason(self, results: list[HookResult]) -> str | None:
        """Why the first hook that blocked did so, or `None` if none did."""
        reasons = (result.reason or result.stderr.strip() or "Blocked by hook" for result in results if result.blocked)
        return next(reasons, None)

    def _decide(self, event_type: HookEventType, **fields: Any) -> tuple[bool, list[HookResult]]:
        results = self._run(event_type, **fields)
        return not any(result.blocked for result in results), results

    def _run(self, event_type: HookEventType, **fields: Any) -> list[HookResult]:
        hooks = self.config.get_hooks_for_event(event_type, fields.get("tool_name"))
        event = HookEvent(event_type=event_type, session_id=self.session_id, working_dir=self.working_dir, **fields)
        return self.executor.execute_all(hooks, event, stop_on_block=_native.openhands_can_block(event_type.value))
