"""What a hook is sent, and what becomes of it."""

from enum import Enum
from typing import Any

from pydantic import BaseModel, ConfigDict


class HookEventType(str, Enum):
    PRE_TOOL_USE = "PreToolUse"
    POST_TOOL_USE = "PostToolUse"
    USER_PROMPT_SUBMIT = "UserPromptSubmit"
    SESSION_START = "SessionStart"
    SESSION_END = "SessionEnd"
    STOP = "Stop"


class HookType(str, Enum):
    COMMAND = "command"
    PROMPT = "prompt"
    AGENT = "agent"

    def __str__(self) -> str:
        return self.value


class HookDecision(str, Enum):
    ALLOW = "allow"
    DENY = "deny"


class HookEvent(BaseModel):
    """The JSON on a hook's stdin. What does not apply to the event is null."""

    model_config = ConfigDict(use_enum_values=True)

    event_type: HookEventType
    tool_name: str | None = None
    tool_input: dict[str, Any] | None = None
    tool_response: dict[str, Any] | None = None
    message: str | None = None
    session_id: str | None = None
    working_dir: str | None = None
    metadata: dict[str, Any] = {}
    tool_use_id: str | None = None
    """The same before and after one tool call, and different for any other: the SDK's `tool_call_id`."""


class HookResult(BaseModel):
    """What became of one hook. Its exit code decides:

    - 0: success. A JSON object on stdout may still block, with `"decision": "deny"` or `"continue": false`.
    - 2: block. The reply's `reason`, or else stderr, says why.
    - Any other: a failure. `success` is false, and the action goes ahead.

    **Exit 1 does not block.** A guard must exit 2, or have `"onFailure": "block"`.

    A hook that timed out, never started or was ended by a signal has `exit_code` -1 and an `error`. A prompt or agent
    hook that got no usable answer has `success` false and an `error`.
    """

    success: bool = True
    blocked: bool = False
    exit_code: int = 0
    stdout: str = ""
    stderr: str = ""
    decision: HookDecision | None = None
    reason: str | None = None
    additional_context: str | None = None
    error: str | None = None
    async_started: bool = False

    @property
    def should_continue(self) -> bool:
        """Whether the action may go ahead."""
        return not self.blocked and self.decision != HookDecision.DENY
