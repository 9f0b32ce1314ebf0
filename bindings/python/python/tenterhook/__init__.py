"""One engine for the hooks of coding agents. An event goes in, the user's hooks run, one verdict comes out.

    engine = Engine.load()
    verdict = engine.run(Event.pre_tool_use("Bash", {"command": "git push --force"}))

A hook that exits 0 succeeds, and one that exits 2 blocks. Any other code is a failure, and the action goes ahead:
**exit 1 does not block**, unless the hook has `"onFailure": "block"` or the engine is strict.
"""

from . import _native
from ._approvals import Unapproved
from ._callbacks import HookCallback, HookContext, HookMatcher
from ._engine import Engine, Environment
from ._event import Event, ToolCall
from ._mcp import McpCall, McpClient
from ._model import Model, ModelAnswer, ModelMessage, ModelRequest, ModelTool, ModelToolUse
from ._session import AsyncSession, Session
from ._tools import ToolMapping
from ._verdict import Decision, FailureKind, HookReport, HookWarning, Outcome, Progress, Verdict

__version__: str = _native.VERSION

__all__ = [
    "AsyncSession",
    "Decision",
    "Engine",
    "Environment",
    "Event",
    "FailureKind",
    "HookCallback",
    "HookContext",
    "HookMatcher",
    "HookReport",
    "HookWarning",
    "McpCall",
    "McpClient",
    "Model",
    "ModelAnswer",
    "ModelMessage",
    "ModelRequest",
    "ModelTool",
    "ModelToolUse",
    "Outcome",
    "Progress",
    "Session",
    "ToolCall",
    "ToolMapping",
    "Unapproved",
    "Verdict",
]
