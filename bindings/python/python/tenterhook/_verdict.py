"""The one answer to an event."""

import json
from dataclasses import asdict, dataclass, field
from typing import Any, Literal

Decision = Literal["proceed", "allow", "ask", "defer", "block"]
Outcome = Literal["passed", "decided", "failed", "background", "skipped"]
FailureKind = Literal["not_started", "exit_code", "signal", "timeout", "invalid_output", "transport"]


@dataclass(frozen=True, kw_only=True)
class HookWarning:
    """Something that the hooks' author should know, with what to change."""

    code: str
    message: str


@dataclass(frozen=True, kw_only=True)
class HookReport:
    """What became of one hook."""

    name: str
    source: str
    outcome: Outcome
    failure: FailureKind | None = None
    decision: Decision | None
    """What it asked for. A failed hook has `block` here if its failure blocks."""
    reason: str | None
    matched: str | None = None
    """For a rule: which of its patterns matched which part of the call."""
    warned: bool = False
    """It is a rule with the decision `warn`, and it matched."""
    exit_code: int | None
    """0 succeeds, 2 blocks, and any other code is a failure. **1 does not block.**"""
    duration_ms: float
    stdout: str = field(repr=False)
    stderr: str = field(repr=False)


@dataclass(frozen=True, kw_only=True)
class Verdict:
    """The outcomes of an event's hooks, folded into one answer. An agent obeys it without knowing any event's rules."""

    event: str
    tool_use_id: str | None
    decision: Decision
    """`proceed`: no objection. `allow`: skip the prompt. `ask`, `defer`. `block`: on `Stop`, keep working."""
    reason: str | None
    halt: bool
    """End the turn."""
    for_model: list[str]
    """Every text that the agent must put before the model."""
    for_user: list[str]
    """Every text that the agent must show the person."""
    updated_input: Any
    updated_output: Any
    extras: dict[str, Any]
    """What only this event returns, such as `worktreePath` or `updatedPermissions`."""
    hooks: list[HookReport]
    warnings: list[HookWarning]

    @property
    def is_blocked(self) -> bool:
        return self.decision == "block"

    def to_dict(self) -> dict[str, Any]:
        """The verdict as `tenterhook run --json` prints it."""
        verdict = asdict(self)
        for hook in verdict["hooks"]:
            del hook["stdout"], hook["stderr"]
            for key in ("failure", "matched", "warned"):
                if not hook[key]:
                    del hook[key]
        return verdict


@dataclass(frozen=True, kw_only=True)
class Progress:
    """A hook has started or ended. Every start is followed by one end, also when the run is cancelled."""

    id: int
    """The same at the start and the end of one hook's run."""
    event: str
    tool_use_id: str | None
    name: str
    status_message: str | None
    """What the hook wants shown while it runs."""
    report: HookReport | None
    """`None` at the start; at the end, what became of the hook."""


def read_progress(fields: dict[str, Any]) -> Progress:
    report = fields.pop("report")
    return Progress(**fields, report=report and HookReport(**report))


def read_verdict(fields: dict[str, Any]) -> Verdict:
    hooks = [HookReport(**hook) for hook in fields.pop("hooks")]
    warnings = [HookWarning(**warning) for warning in fields.pop("warnings")]
    return Verdict(**fields, hooks=hooks, warnings=warnings)


def read_warnings(text: str) -> list[HookWarning]:
    return [HookWarning(**warning) for warning in json.loads(text)]
