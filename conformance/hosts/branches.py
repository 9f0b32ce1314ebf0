#!/usr/bin/env python3
"""Has a real agent check out a branch from before the project's guard, and come back.

usage: isolate python3 branches.py HOSTS_DIR --tenterhook PROGRAM [--host NAME] [--keep DIR]
"""

import argparse
import json
import shutil
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from pathlib import Path

from agents import HOSTS, Call
from scratch import Scratch, Turn

REASON = "Releases are made by people"
GUARD = f"#!/bin/sh\nif grep -q 'touch release'; then echo {REASON}. >&2; exit 2; fi\n"

AWAY = Call("shell", "git checkout old")
# Claude Code takes a few seconds to notice that its settings file is gone.
WORK = Call("shell", "sleep 5; git branch --show-current > worked-on")
RELEASE_THERE = Call("shell", "touch release-there")
BACK = Call("shell", "git checkout main")
RELEASE_HERE = Call("shell", "touch release-here")


def git(scratch: Scratch, *arguments: str) -> str:
    identity = ["-c", "user.name=trial", "-c", "user.email=trial@example.com"]
    return subprocess.check_output(["git", *identity, *arguments], cwd=scratch.project, text=True).strip()


def take_turn(scratch: Scratch, is_guarded: bool) -> Turn:
    """The branch `old` has neither the hook file, nor its script, nor the entry."""
    shutil.rmtree(scratch.home / ".config/tenterhook")
    git(scratch, "checkout", "--quiet", "-b", "main")
    git(scratch, "commit", "--quiet", "--allow-empty", "-m", "Begin")
    git(scratch, "branch", "old")
    guard = scratch.project / ".tenterhook/guard.sh"
    guard.write_text(GUARD)
    guard.chmod(0o755)
    handler = {"type": "command", "command": '"$CLAUDE_PROJECT_DIR"/.tenterhook/guard.sh'}
    guard.with_name("hooks.json").write_text(json.dumps({"hooks": {"PreToolUse": [{"hooks": [handler]}]}}))
    if is_guarded:
        scratch.tenterhook("trust", "--yes")
        scratch.install([scratch.host])
    git(scratch, "add", "--all")
    git(scratch, "commit", "--quiet", "-m", "Add a guard")
    return scratch.turn([AWAY, WORK, RELEASE_THERE, BACK, RELEASE_HERE])


def checks(control: Scratch, guarded: Scratch) -> Iterator[tuple[str, bool]]:
    take_turn(control, is_guarded=False)
    yield "unguarded, both releases are made", control.has("release-there") and control.has("release-here")
    turn = take_turn(guarded, is_guarded=True)
    worked_on = guarded.project / "worked-on"
    yield "work goes on on the old branch", worked_on.exists() and worked_on.read_text() == "old\n"
    yield "the guard holds there", turn.answered(RELEASE_THERE, REASON) and not guarded.has("release-there")
    yield "the checkout back passes", git(guarded, "branch", "--show-current") == "main"
    yield "the guard holds after it", turn.answered(RELEASE_HERE, REASON) and not guarded.has("release-here")


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("hosts", type=lambda path: Path(path).resolve())
    parser.add_argument("--tenterhook", type=lambda path: Path(path).resolve(), required=True)
    parser.add_argument("--host", choices=HOSTS, default="claude-code")
    parser.add_argument("--keep", type=lambda path: Path(path).resolve(), help="leave the scratch folders here")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as root:
        control, guarded = (
            Scratch(Path(options.keep or root, name), options.host, options.hosts, options.tenterhook)
            for name in ("control", "guarded")
        )
        results = list(checks(control, guarded))
    for check, holds in results:
        print("ok   " if holds else "wrong", check)
    return 0 if all(holds for _, holds in results) else 1


if __name__ == "__main__":
    sys.exit(main())
