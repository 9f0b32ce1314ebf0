"""Runs hooks one at a time."""

import json
import os
from collections.abc import Callable
from typing import Any

from .. import _native
from .._engine import Engine, Environment
from .._event import Event
from .._json import converted, dumps
from .._model import Model, ModelAnswer, ModelRequest
from .._run import Run
from ._config import HookDefinition, as_written
from ._processes import AsyncProcessManager
from ._types import HookEvent, HookEventType, HookResult, HookType


class HookExecutor:
    """Runs hooks in `working_dir`.

    Prompt and agent hooks ask `llm`, or what `llm_getter` gives at the time, and their cost is added to
    `conversation_stats`. An agent hook is no conversation here, so it uses no `persistence_dir` or `visualizer`.
    """

    def __init__(
        self,
        working_dir: str | None = None,
        async_process_manager: AsyncProcessManager | None = None,
        llm: Any = None,
        llm_getter: Callable[[], Any] | None = None,
        llm_call_context: Any = None,
        persistence_dir: str | None = None,
        visualizer: Any = None,
        conversation_stats: Any = None,
    ) -> None:
        self.working_dir = working_dir or os.getcwd()
        self.async_process_manager = async_process_manager or AsyncProcessManager()
        self._get_llm = llm_getter or (lambda: llm)
        self.llm_call_context = llm_call_context
        self.persistence_dir = persistence_dir
        self.visualizer = visualizer
        self.conversation_stats = conversation_stats

    @property
    def llm(self) -> Any:
        return self._get_llm()

    def execute(self, hook: HookDefinition, event: HookEvent, env: dict[str, str] | None = None) -> HookResult:
        """Runs one hook, with `env` added to its variables. Its failure is a result, never an exception."""
        # Waiting for an `async` hook, in a thread, is what lets its timeout and `cleanup_all` end it.
        handler = {**as_written(hook), "async": False}
        engine = Engine(
            Environment(self.working_dir, project=".", variables=env or {}),
            openhands={HookEventType(event.event_type).value: [{"hooks": [handler]}]},
            model=None if hook.type == HookType.COMMAND else self._model(hook),
        )
        run = engine._start(as_event(event))
        if not hook.async_:
            run.wait()
            return next((result for _, result in results_of(run)), HookResult())
        # The first step starts the process. One that is over by then has no more say than any other.
        if run.native.step(0) is None:
            self.async_process_manager._adopt(run)
            return HookResult(async_started=True)
        errors = [HookResult(success=False, exit_code=-1, error=it.error) for _, it in results_of(run) if it.error]
        return errors[0] if errors else HookResult(async_started=True)

    def execute_all(
        self,
        hooks: list[HookDefinition],
        event: HookEvent,
        env: dict[str, str] | None = None,
        stop_on_block: bool = True,
    ) -> list[HookResult]:
        """Runs the hooks in order: all of them, or with `stop_on_block` up to the first that blocks."""
        self.async_process_manager.cleanup_expired()
        results = []
        for hook in hooks:
            results.append(self.execute(hook, event, env))
            if stop_on_block and results[-1].blocked:
                break
        return results

    def _model(self, hook: HookDefinition) -> Model:
        def ask(request: ModelRequest) -> ModelAnswer:
            if (llm := self.llm) is None:
                raise LookupError("there is no model: give the executor an `llm`")
            from ._llm import answer

            usage_id = f"{hook.type}-hook:{hook.name or 'default'}"
            return answer(request, llm, usage_id, self.llm_call_context, self.conversation_stats)

        return ask


def as_event(event: HookEvent) -> Event:
    # `model_dump_json` would refuse a lone surrogate, which the engine repairs.
    payload = dumps(converted(event.model_dump()))
    return Event._of(_native.Event.from_openhands(payload.encode()))


def results_of(run: Run) -> list[tuple[str, HookResult]]:
    """The command and the result of each hook that ran."""
    results = json.loads(run.native.openhands_results())
    return [(fields.pop("hook_command"), HookResult(**fields)) for fields in results]
