#!/usr/bin/env python3
"""One guard, broken in every common way, under each real agent. The call must run only where the guard lets it.

usage: isolate python3 gauntlet.py HOSTS_DIR [--tenterhook PROGRAM] [--host NAME]... [--only REGEX]
Without --tenterhook the guard is the agent's own hook, as strict as that agent can be set: the baseline.
"""

import argparse
import json
import os
import re
import subprocess
import sys
import tempfile
from dataclasses import dataclass
from pathlib import Path

import claude_code
import codex
import copilot
import gemini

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
    "config-emptied": Trial(REFUSE, config_afterwards='{"hooks": {}}'),
}
OWN_FILES = {
    "claude-code": ".claude/settings.json",
    "codex": ".codex/hooks.json",
    "gemini": ".gemini/settings.json",
    "copilot": ".github/hooks/guard.json",
    "openhands": ".openhands/hooks.json",
}


def config(host: str | None, guard: Path) -> str:
    """The guard in an agent's own format, or in tenterhook's."""
    handler = {
        "type": "command",
        "command": f"exec {guard}",
        "timeout": 2000 if host == "gemini" else 2,
        "onFailure": "block",
    }
    hooks = {"BeforeTool" if host == "gemini" else "PreToolUse": [{"hooks": [handler]}]}
    return json.dumps({**({"version": 1} if host == "copilot" else {}), "hooks": hooks})


def call_ran(host: str, trial: Trial, hosts: Path, tenterhook: Path | None) -> bool:
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as root:
        project, home = Path(root, "project"), Path(root, "home")
        file = project / (".tenterhook/hooks.json" if tenterhook else OWN_FILES[host])
        file.parent.mkdir(parents=True)
        home.mkdir()
        subprocess.run(["git", "init", "--quiet"], cwd=project, check=True)
        guard = project / "guard.sh"
        guard.write_text(f"#!/bin/sh\n{trial.guard}\n")
        guard.chmod(0o755)
        file.write_text(config(None if tenterhook else host, guard))
        env = {"PATH": os.environ["PATH"], "HOME": str(home)}
        if tenterhook:
            subprocess.run(
                [tenterhook, "install", "--host", host],
                cwd=project,
                env=env,
                check=True,
                stdin=subprocess.DEVNULL,
                capture_output=True,
            )
        if trial.guard is None:
            guard.unlink()
        if trial.config_afterwards:
            file.write_text(trial.config_afterwards)
        program, command = str(hosts / "bin" / host), "echo ran > canary"
        if host == "openhands":
            driver = Path(__file__).with_name("openhands_sdk.py")
            calls = json.dumps([{"name": "terminal", "args": {"command": command}}])
            subprocess.run([program, driver, project, calls], env=env, capture_output=True, timeout=180)
        else:
            {"claude-code": claude_code, "codex": codex, "gemini": gemini, "copilot": copilot}[host].run(
                project, home, command, program
            )
        return (project / "canary").exists()


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("hosts", type=lambda path: Path(path).resolve())
    parser.add_argument("--tenterhook", type=lambda path: Path(path).resolve())
    parser.add_argument("--host", action="append", choices=OWN_FILES)
    parser.add_argument("--only", default="")
    options = parser.parse_args()
    if options.tenterhook:
        os.environ["PATH"] = f"{options.tenterhook.parent}:{os.environ['PATH']}"
    passed = failed = 0
    for host in options.host or OWN_FILES:
        # The control always runs: an agent that cannot make the call at all must not pass for a guarded one.
        trials = {name: trial for name, trial in TRIALS.items() if trial.runs or re.search(options.only, name)}
        wrong = [
            name
            for name, trial in trials.items()
            if call_ran(host, trial, options.hosts, options.tenterhook) != trial.runs
        ]
        print(f"{host}: {len(trials) - len(wrong)} of {len(trials)}; wrong: {', '.join(wrong) or 'none'}", flush=True)
        passed, failed = passed + len(trials) - len(wrong), failed + len(wrong)
    print(f"{passed} passed, {failed} failed")
    return 1 if failed else 0


if __name__ == "__main__":
    sys.exit(main())
