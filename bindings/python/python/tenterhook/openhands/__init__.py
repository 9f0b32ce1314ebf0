"""The OpenHands SDK's hook API on tenterhook's engine.

Only `attach`, `HookEventProcessor` and the `llm` arguments need the SDK itself.
"""

from ._attach import attach
from ._callback import HookEventProcessor, create_hook_callback
from ._config import HOOK_EVENT_FIELDS, HookConfig, HookDefinition, HookMatcher
from ._executor import HookExecutor
from ._manager import HookManager
from ._processes import AsyncProcessManager
from ._types import HookDecision, HookEvent, HookEventType, HookResult, HookType

__all__ = [
    "HOOK_EVENT_FIELDS",
    "AsyncProcessManager",
    "HookConfig",
    "HookDecision",
    "HookDefinition",
    "HookEvent",
    "HookEventProcessor",
    "HookEventType",
    "HookExecutor",
    "HookManager",
    "HookMatcher",
    "HookResult",
    "HookType",
    "attach",
    "create_hook_callback",
]
