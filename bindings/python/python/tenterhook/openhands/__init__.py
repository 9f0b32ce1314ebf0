"""The OpenHands SDK's hook API on tenterhook's engine. Only `attach` and the `llm` arguments need the SDK itself."""

from ._attach import attach
from ._config import HOOK_EVENT_FIELDS, HookConfig, HookDefinition, HookMatcher
from ._executor import AsyncProcessManager, HookExecutor
from ._manager import HookManager
from ._types import HookDecision, HookEvent, HookEventType, HookResult, HookType

__all__ = [
    "HOOK_EVENT_FIELDS",
    "AsyncProcessManager",
    "HookConfig",
    "HookDecision",
    "HookDefinition",
    "HookEvent",
    "HookEventType",
    "HookExecutor",
    "HookManager",
    "HookMatcher",
    "HookResult",
    "HookType",
    "attach",
]
