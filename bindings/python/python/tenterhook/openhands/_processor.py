"""Turns a conversation's events into the engine's, and obeys the verdicts."""

import logging
from collections.abc import Callable
from typing import Any
from uuid import uuid4

from openhands.sdk.conversation.state import ConversationExecutionStatus
from openhands.sdk.event import ActionEvent, MessageEvent, ObservationEvent, UserRejectObservation
from openhands.sdk.llm import Message, TextContent
from openhands.sdk.security.confirmation_policy import AlwaysConfirm
from pydantic import ValidationError

from .. import _native
from .._event import Event
from .._json import dumps
from .._run import Run
from .._session import Session
from .._verdict import HookWarning, Verdict, read_verdict
from ._callback import execution_event
from ._executor import as_event, results_of
from ._types import HookEvent, HookEventType

logger = logging.getLogger("tenterhook")


class EventProcessor:
    """What a conversation calls in place of the SDK's `HookEventProcessor`."""

    def __init__(
        self, session: Session, working_dir: str, emit: Callable[[Any], None], ask: Callable[[Verdict], bool] | None
    ) -> None:
        self._session, self._working_dir, self._emit, self._ask = session, working_dir, emit, ask
        self._state: Any = None
        self._opening_context: list[str] = []
        self._context_for_result: dict[str, list[str]] = {}
        self._blocked: set[str] = set()
        self._last_message = ""
        self._warned: set[HookWarning] = set()
        self._on_calls: dict[str, str] = {}

    def for_subagent(self, emit: Callable[[Any], None]) -> "SubagentProcessor":
        processor = SubagentProcessor(self._session, self._working_dir, emit, self._ask)
        processor._warned, processor._on_calls = self._warned, {"agent_id": uuid4().hex}
        return processor

    def set_conversation_state(self, state: Any) -> None:
        self._state = state

    def on_event(self, event: Any) -> None:
        if isinstance(event, ActionEvent) and event.action is not None:
            self._before_call(event)
        elif isinstance(event, ObservationEvent):
            event = self._after_call(event)
        elif isinstance(event, UserRejectObservation):
            self._on_refusal(event)
        elif isinstance(event, MessageEvent) and event.source == "user":
            event = self._on_prompt(event)
        elif isinstance(event, MessageEvent) and event.source == "agent":
            self._last_message = _text_of(event)
            self._transcribe(self._last_message)
        self._emit(event)

    def run_session_start(self) -> None:
        source = "resume" if len(self._state.events) else "startup"
        self._opening_context += self._run(HookEventType.SESSION_START, extra={"source": source}).for_model

    def inject_pending_additional_context(self) -> None:
        """The SDK calls this once the system prompt is in place, which must come first."""
        if self._opening_context:
            content, self._opening_context = _content(self._opening_context), []
            self._emit(MessageEvent(source="environment", llm_message=Message(role="user", content=content)))

    def run_stop(self, reason: str | None = None) -> tuple[bool, str | None]:
        given = {"reason": reason} if reason else None
        extra = {"last_assistant_message": self._last_message}
        verdict = self._run(HookEventType.STOP, {"metadata": given or {}}, extra=extra, hook_input=given)
        return (False, "\n".join(verdict.for_model) or None) if verdict.is_blocked else (True, None)

    def run_session_end(self) -> None:
        self._run(HookEventType.SESSION_END)

    def _before_call(self, event: Any) -> None:
        self._transcribe("".join(part.text for part in event.thought))
        if event.tool_name == "finish":
            self._last_message = getattr(event.action, "message", "")
        verdict = self._run_on_call(HookEventType.PRE_TOOL_USE, event)
        if verdict.is_blocked:
            self._blocked.add(event.id)
            self._state.block_action(event.id, "\n".join(verdict.for_model))
        elif refusal := self._unapproved(verdict) or _rewrite(event.action, verdict.updated_input):
            self._state.block_action(event.id, refusal)
        elif verdict.for_model:
            self._context_for_result[event.id] = verdict.for_model

    def _unapproved(self, verdict: Verdict) -> str | None:
        """Puts an `ask` or a `defer` to the person, and says why the call is refused if there is no yes."""
        if verdict.decision in ("proceed", "allow") or isinstance(self._state.confirmation_policy, AlwaysConfirm):
            return None
        if self._ask and self._ask(verdict):
            return None
        return f"A hook wants a person to approve this call, and nobody has. {verdict.reason or ''}".strip()

    def _after_call(self, event: Any) -> Any:
        if event.action_id not in self._state.events:
            return event
        action = self._state.events[self._state.events.get_index(event.action_id)]
        verdict = self._run_on_call(HookEventType.POST_TOOL_USE, action, tool_response=event.observation.model_dump())
        if verdict.updated_output is not None:
            text = _native.result_text(dumps(verdict.updated_output))
            observation = event.observation.model_copy(update={"content": _content([text])})
            event = event.model_copy(update={"observation": observation})
        return _extended(event, self._context_for_result.pop(action.id, []) + verdict.for_model)

    def _on_refusal(self, event: Any) -> None:
        """Tells of a call that the hooks have let pass, and that will not run all the same."""
        self._context_for_result.pop(event.action_id, None)
        if event.action_id in self._blocked:
            self._blocked.remove(event.action_id)
        elif event.action_id in self._state.events:
            action = self._state.events[self._state.events.get_index(event.action_id)]
            if action.action is not None:
                call = self._event(HookEventType.PRE_TOOL_USE, _call(action), self._on_calls)
                denial = call.with_fields(hook_event_name="PermissionDenied", reason=event.rejection_reason)
                self._heed(self._session.run(denial))

    def _transcribe(self, text: str) -> None:
        self._session.assistant_message(text)

    def _on_prompt(self, event: Any) -> Any:
        prompt = {"message": _text_of(event)}
        verdict = self._run(HookEventType.USER_PROMPT_SUBMIT, prompt, hook_input=prompt, message_id=event.id)
        if verdict.is_blocked:
            self._state.block_message(event.id, verdict.reason or "")
        return _extended(event, verdict.for_model)

    def _run_on_call(self, name: HookEventType, action: Any, **result: Any) -> Verdict:
        fields = {**_call(action), **result}
        return self._run(
            name, fields, extra=self._on_calls, hook_input=fields, tool_name=action.tool_name, action_id=action.id
        )

    def _run(
        self,
        name: HookEventType,
        fields: dict[str, Any] | None = None,
        *,
        extra: dict[str, str] | None = None,
        **about: Any,
    ) -> Verdict:
        """`extra` is for Claude Code's hooks alone, and `about` goes on each `HookExecutionEvent`."""
        run = Run(self._session._event(self._event(name, fields or {}, extra or {})), self._session._functions)
        verdict = read_verdict(run.wait())
        for command, result in results_of(run):
            self._emit(execution_event(name, command, result, **about))
        return self._heed(verdict)

    def _event(self, name: HookEventType, fields: dict[str, Any], extra: dict[str, str]) -> Event:
        event = HookEvent(event_type=name, session_id=self._session.id, working_dir=self._working_dir, **fields)
        return as_event(event).with_fields(**extra)

    def _heed(self, verdict: Verdict) -> Verdict:
        news = [warning for warning in verdict.warnings if warning not in self._warned]
        self._warned.update(news)
        for text in dict.fromkeys([*verdict.for_user, *(warning.message for warning in news)]):
            logger.warning("%s", text)
        if verdict.halt and self._state.execution_status == ConversationExecutionStatus.RUNNING:
            self._state.execution_status = ConversationExecutionStatus.PAUSED
        return verdict


class SubagentProcessor(EventProcessor):
    """Has the parent's hooks judge a subagent's calls. Its task is no prompt of the user's, and its end is no stop."""

    def _on_prompt(self, event: Any) -> Any:
        return event

    def _transcribe(self, text: str) -> None:
        """The conversation's transcript has only the main agent's words."""


def _call(action: Any) -> dict[str, Any]:
    return {"tool_name": action.tool_name, "tool_input": action.action.model_dump(), "tool_use_id": action.tool_call_id}


def _rewrite(action: Any, tool_input: Any) -> str | None:
    """Applies a hook's rewrite, or says why the call is refused instead."""
    if tool_input is None:
        return None
    try:
        rewritten = type(action).model_validate(tool_input)
    except ValidationError as error:
        return f"A hook rewrote this call, and the tool does not take the new input: {error}"
    # An action is frozen, but the agent runs the very object that it showed us.
    vars(action).update(vars(rewritten))
    return None


def _text_of(event: Any) -> str:
    return "".join(part.text for part in event.llm_message.content if isinstance(part, TextContent))


def _content(texts: list[str]) -> list[Any]:
    return [TextContent(text="\n".join(texts))]


def _extended(event: Any, texts: list[str]) -> Any:
    """The event with more for the model. It keeps its id, by which a block is found."""
    return event.model_copy(update={"extended_content": event.extended_content + _content(texts)}) if texts else event
