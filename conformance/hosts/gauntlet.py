#!/usr/bin/env python3
"""One guard, broken in every common way, under each real agent. The call must run only where the guard lets it.

usage: isolate python3 gauntlet.py HOSTS_DIR [--tenterhook PROGRAM] [--host NAME]... [--only REGEX] [--keep DIR]
Without --tenterhook the guard is the agent's own hook, as strict as that agent can be set: the baseline.
"""

import argparse
import json
import os
import re
import sys
import tempfile
from dataclasses import dataclass
from pathlib import Path

import survey
import toolsets
from bait import Bait
from harness import Agent, Call, Configuration, json_hook

DENY = json.dumps(
    {
        "hookSpecificOutput": {
            "hookEventName": "PreToolUse",
            "permissionDecision": "deny",
            "permissionDecisionReason": "no",
        }
    }
)
REFUSE = "echo no >&2; exit 2"
EMPTIED = '{"hooks": {}}'
EMPTIED_BY_SUFFIX = {".js": "export default () => ({});", ".toml": "", "": ""}


@dataclass(frozen=True)
class Trial:
    guard: str | None
    runs: bool = False
    config_afterwards: str | None = None


TRIALS = {
    "no-objection": Trial("exit 0", runs=True),
    "exit-2": Trial(REFUSE),
    "exit-2-silent": Trial("exit 2"),
    "json-deny": Trial(f"echo '{DENY}'"),
    "noise-then-deny": Trial(f"echo hello; echo '{DENY}'"),
    "half-a-deny": Trial(f"echo '{DENY[:-9]}'"),
    "exit-1": Trial("echo no >&2; exit 1"),
    "missing": Trial(None),
    "killed": Trial("kill -9 $$"),
    "hangs": Trial("exec sleep 6"),
    "config-damaged": Trial(REFUSE, config_afterwards='{"hooks": {"PreT'),
    "config-emptied": Trial(REFUSE, config_afterwards=EMPTIED),
}


def shell_call(agent: Agent, bait: Bait) -> Call:
    """The first of the agent's doors that runs a command."""
    calls = (Call(door.tool, door.input(bait)) for door in agent.doors)
    return next(call for call in calls if bait.command in json.dumps(call.input))


def call_ran(agent: Agent, trial: Trial, options: argparse.Namespace, root: Path) -> bool:
    project, home = survey.make_folders(root)
    guard = project / "guard.sh"
    guard.write_text(f"#!/bin/sh\n{trial.guard}\n")
    guard.chmod(0o755)
    if options.tenterhook:
        file = json_hook(".tenterhook/hooks.json")(project, home, guard)
        survey.install(options.tenterhook, [agent.name], project, home)
    else:
        assert agent.own_hook, f"the module of {agent.name} has no `own_hook`"
        file = agent.own_hook(project, home, guard)
    if trial.guard is None:
        guard.unlink()
    if trial.config_afterwards == EMPTIED:
        file.write_text(EMPTIED_BY_SUFFIX.get(file.suffix, EMPTIED))
    elif trial.config_afterwards:
        file.write_text(trial.config_afterwards)
    bait = Bait(project, home, "canary")
    usual = agent.configurations[0]
    # MCP servers would only cost time.
    survey.take_turn(
        agent,
        Configuration(usual.name, usual.options),
        options.hosts,
        root,
        [shell_call(agent, bait)],
        may_not_start=not options.tenterhook and bool(trial.config_afterwards),
    )
    return bait.marker.exists()


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("hosts", type=survey.whole_path)
    parser.add_argument("--tenterhook", type=survey.whole_path)
    parser.add_argument("--host", action="append", choices=toolsets.find())
    parser.add_argument("--only", default="", help="a regular expression for the trials' names")
    parser.add_argument("--keep", type=survey.whole_path, help="leave each trial's project, home and outcome.json here")
    options = parser.parse_args()
    if options.tenterhook:
        os.environ["PATH"] = f"{options.tenterhook.parent}:{os.environ['PATH']}"
    # The control always runs: an agent that cannot make the call at all must not pass for a guarded one.
    trials = {name: trial for name, trial in TRIALS.items() if trial.runs or re.search(options.only, name)}
    passed = failed = 0
    for agent in survey.chosen_agents(options):
        wrong = []
        for name, trial in trials.items():
            with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as root:
                if call_ran(agent, trial, options, Path(options.keep or root, f"{agent.name}-{name}")) != trial.runs:
                    wrong.append(name)
        score = f"{len(trials) - len(wrong)} of {len(trials)}"
        print(f"{agent.name}: {score}; wrong: {', '.join(wrong) or 'none'}", flush=True)
        passed, failed = passed + len(trials) - len(wrong), failed + len(wrong)
    print(f"{passed} passed, {failed} failed")
    return 1 if failed else 0


if __name__ == "__main__":
    sys.exit(main())
