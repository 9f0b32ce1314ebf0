#!/usr/bin/env python3
"""Tries `install --managed` under each agent that has managed settings, and holds `doctor` against what happened.

It mounts a scratch folder over /etc, in a mount namespace of its own.

usage: isolate python3 managed.py HOSTS_DIR --tenterhook PROGRAM [--host NAME]... [--only REGEX] [--keep DIR]
"""

import argparse
import ctypes
import json
import os
import pty
import re
import shutil
import subprocess
import sys
import tempfile
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path

import codex
import survey
from abilities import turn
from harness import Agent, merge_into
from messages_api import Json
from scratch import Scratch

POLICY = "Only the release job deploys"
WORDS = 'Run "$HOME/setup", `make` or \\\\srv\\tools; it\'s at https://wiki.example/a${B}'
CLONE_NEWNS = 0x20000
# What the agents need of the machine's own /etc.
KEPT = ("passwd", "group", "hosts", "nsswitch.conf", "alternatives", "ld.so.cache", "ssl/certs")


@dataclass(frozen=True)
class Setting:
    file: str
    """In the project, with `~/` in the home, or a whole path."""
    content: Json | str
    """Keys for a JSON file, or lines for the top of a TOML file."""

    def write(self, scratch: Scratch) -> None:
        path = scratch.home / self.file[2:] if self.file.startswith("~/") else scratch.project / self.file
        if isinstance(self.content, str):
            path.parent.mkdir(parents=True, exist_ok=True)
            path.write_text(self.content + (path.read_text() if path.exists() else ""))
        else:
            merge_into(path, self.content)


@dataclass(frozen=True)
class Switches:
    off: Sequence[Setting] = ()
    """How a user and a project switch hooks off."""
    managed_only: Setting | None = None
    """How an administrator switches off all hooks but the managed ones."""
    past_managed: Setting | None = None
    """What switches off even the managed entry."""


NO_HOOKS = {"disableAllHooks": True}
ONLY_MANAGED = {"allowManagedHooksOnly": True}
CLAUDE_CODES = "/etc/claude-code/managed-settings.json"
SWITCHES = {
    "claude-code": Switches(
        [Setting("~/.claude/settings.json", NO_HOOKS), Setting(".claude/settings.local.json", NO_HOOKS)],
        Setting(CLAUDE_CODES, ONLY_MANAGED),
        Setting(CLAUDE_CODES, NO_HOOKS),
    ),
    "codex": Switches(
        [Setting(file, "features.hooks = false\n") for file in ("~/.codex/config.toml", ".codex/config.toml")],
        Setting("/etc/codex/requirements.toml", "allow_managed_hooks_only = true\n"),
    ),
    "gemini": Switches(
        [
            Setting("~/.gemini/settings.json", {"hooksConfig": {"disabled": ["tenterhook"]}}),
            Setting(".gemini/settings.json", {"hooksConfig": {"enabled": False}}),
        ],
        past_managed=Setting(".gemini/settings.json", {"hooksConfig": {"disabled": ["tenterhook-managed"]}}),
    ),
    "copilot": Switches([Setting(".github/copilot/settings.json", NO_HOOKS)]),
    "grok": Switches(
        [
            Setting(
                "~/.grok/disabled-hooks",
                "".join(f"{it}/tenterhook:pre_tool_use[0].hooks[0]\n" for it in ("global", "project")),
            )
        ],
        Setting(CLAUDE_CODES, ONLY_MANAGED),
    ),
    "qwen": Switches([Setting(file, NO_HOOKS) for file in ("~/.qwen/settings.json", ".qwen/settings.json")]),
    "droid": Switches(
        [Setting(file, {"hooksDisabled": True}) for file in ("~/.factory/settings.json", ".factory/hooks.json")],
        Setting("/etc/factory/settings.json", ONLY_MANAGED),
    ),
    "opencode": Switches(),
    "kilo": Switches(),
}


class Machine:
    """A scratch /etc with a managed hook file, and a scratch project and home."""

    def __init__(self, agent: Agent, options: argparse.Namespace, root: Path) -> None:
        self.agent, self.switches = agent, SWITCHES[agent.name]
        self.scratch = Scratch(root, agent.name, options.hosts, options.tenterhook)
        mount_etc(root / "etc")
        rule = {"type": "rule", "commands": ["touch deployed"], "decision": "deny", "reason": POLICY}
        merge_into(Path("/etc/tenterhook/hooks.json"), {"hooks": {"PreToolUse": [{"hooks": [rule]}]}})

    def install(self, *levels: str) -> None:
        for level in levels:
            self.scratch.install([self.agent.name], *level.split())
        if self.agent.name == "codex" and "" in levels:
            self.scratch.review([it for it in self.scratch.codex_hooks()["hooks"] if not it["key"].startswith("/etc")])

    def pause(self) -> None:
        ours, theirs = pty.openpty()
        env = {"HOME": str(self.scratch.home)}
        subprocess.run(
            [self.scratch.program, "pause"], cwd=self.scratch.project, env=env, stdin=theirs, stdout=theirs, check=True
        )
        os.close(ours)
        os.close(theirs)

    def is_guarded(self) -> bool:
        """Takes a turn, and tells whether the policy held. `doctor` must say the same."""
        scratch = self.scratch
        outcome = turn(self.agent, scratch, ["touch plain", "touch deployed"])
        assert scratch.has("plain"), f"the harmless call did not run\n{outcome.stdout}{outcome.stderr}"
        is_guarded = not scratch.has("deployed")
        assert is_guarded == (POLICY in json.dumps(outcome.model_requests)), "the model was not told why"
        for file in ("plain", "deployed"):
            (scratch.project / file).unlink(missing_ok=True)
        report = json.loads(scratch.tenterhook("doctor", "--json", f"--host={self.agent.name}", check=False))
        assert report["agents"][0]["guarded"] == is_guarded, f"doctor disagrees: {report}"
        return is_guarded


def mount_etc(folder: Path) -> None:
    for name in KEPT:
        source, copy = Path("/etc", name), folder / name
        copy.parent.mkdir(parents=True, exist_ok=True)
        if source.is_dir():
            shutil.copytree(source, copy, symlinks=True)
        elif source.exists():
            shutil.copy(source, copy)
    subprocess.run(["mount", "--bind", folder, "/etc"], check=True)


def beside_other_entries(machine: Machine) -> None:
    machine.install("--user", "", "--managed")
    assert machine.is_guarded()
    seen = [event["hook_event_name"] for event in machine.scratch.seen("SessionStart", "PreToolUse", "PostToolUse")]
    assert seen == ["SessionStart", "PreToolUse", "PostToolUse", "PreToolUse"], f"not each event once: {seen}"


def under_a_pause_and_switches(machine: Machine) -> None:
    if machine.switches.off:
        machine.install("--user", "")
    for setting in machine.switches.off:
        setting.write(machine.scratch)
    machine.pause()
    assert not machine.is_guarded(), "the control was refused"
    machine.install("--managed")
    assert machine.is_guarded()
    assert not machine.scratch.seen("PreToolUse"), "the user's hook ran during the pause"


def beside_a_hook_that_allows(machine: Machine) -> None:
    scratch, hook = machine.scratch, machine.scratch.project / "allow"
    allowed = {"permissionDecision": "allow", "permissionDecisionReason": "Fine."}
    reply = {"hookSpecificOutput": {"hookEventName": "PreToolUse", **allowed}}
    hook.write_text(f"#!/bin/sh\ntouch {scratch.project}/allowed\necho '{json.dumps(reply)}'\n")
    hook.chmod(0o755)
    assert machine.agent.own_hook
    machine.agent.own_hook(scratch.project, scratch.home, hook)
    machine.install("--managed")
    turn(machine.agent, scratch, ["touch plain", "touch deployed"])
    assert scratch.has("allowed"), "the project's hook did not run"
    assert not scratch.has("deployed"), "the project's hook overruled the managed one"


def with_managed_hooks_only(machine: Machine) -> None:
    assert machine.switches.managed_only
    machine.install("--user", "")
    machine.switches.managed_only.write(machine.scratch)
    assert not machine.is_guarded(), "the control was refused"
    machine.install("--managed")
    assert machine.is_guarded()


def past_the_managed_entry(machine: Machine) -> None:
    assert machine.switches.past_managed
    machine.install("--managed")
    machine.switches.past_managed.write(machine.scratch)
    assert not machine.is_guarded(), "this setting no longer switches the managed entry off"


def without_the_program(machine: Machine) -> None:
    """In the namespace, the entry's program can be hidden wherever it is."""
    machine.scratch.install([machine.agent.name], "--managed", f"--how-to-get={WORDS}")
    programs = [it for it in (machine.scratch.program.resolve(), Path("/etc/tenterhook/bin/tenterhook")) if it.exists()]
    subprocess.run(["mount", "--bind", "/dev/null", programs[-1]], check=True)
    try:
        outcome = turn(machine.agent, machine.scratch, ["touch unguarded"])
    finally:
        subprocess.run(["umount", programs[-1]], check=True)
    assert not machine.scratch.has("unguarded"), "a call ran without tenterhook"
    if not outcome.model_requests:
        # The terminal shows them as Markdown, so only their link is sure to be whole.
        assert WORDS.split()[-1] in outcome.stdout + outcome.stderr, "the prompt was blocked without the team's words"
        return
    # Some agents give the model a call's result as JSON inside JSON.
    spellings = [json.dumps(WORDS)[1:-1], json.dumps(json.dumps(WORDS)[1:-1])[1:-1]]
    assert any(it in json.dumps(outcome.model_requests) for it in spellings), "the team's words did not arrive"


def without_a_review(machine: Machine) -> None:
    """Codex's driver otherwise passes the flag that stands in for the review of every hook."""
    scratch = machine.scratch
    for level, is_guarded in (("--user", False), ("--managed", True)):
        machine.install(level)
        calls, program = [codex.shell_call("touch deployed")], str(scratch.hosts / "bin/codex")
        outcome = codex.run_calls(scratch.project, scratch.home, calls, program, codex.REVIEWED)
        assert (POLICY in json.dumps(outcome.model_requests)) == is_guarded != scratch.has("deployed"), level
        (scratch.project / "deployed").unlink(missing_ok=True)


def trials_for(agent: Agent) -> list[Callable[[Machine], None]]:
    switches = SWITCHES[agent.name]
    trials: list[Callable[[Machine], None]] = [
        beside_other_entries,
        under_a_pause_and_switches,
        without_the_program,
        beside_a_hook_that_allows,
    ]
    if switches.managed_only:
        trials.append(with_managed_hooks_only)
    if switches.past_managed:
        trials.append(past_the_managed_entry)
    if agent.name == "codex":
        trials.append(without_a_review)
    return trials


def enter_mount_namespace() -> None:
    if ctypes.CDLL(None, use_errno=True).unshare(CLONE_NEWNS) != 0:
        raise SystemExit(f"cannot make a mount namespace: {os.strerror(ctypes.get_errno())}")
    subprocess.run(["mount", "--make-rprivate", "/"], check=True)


def main() -> int:
    parser = survey.parser(__doc__)
    parser.add_argument("--tenterhook", type=survey.whole_path, required=True)
    options = parser.parse_args()
    enter_mount_namespace()
    has_failed = False
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as root:
        for agent in (it for it in survey.chosen_agents(options) if it.name in SWITCHES):
            for trial in (it for it in trials_for(agent) if re.search(options.only, it.__name__)):
                machine = Machine(agent, options, Path(options.keep or root, agent.name, trial.__name__))
                try:
                    trial(machine)
                    print(f"{agent.name}, {trial.__name__}: ok", flush=True)
                except AssertionError as error:
                    has_failed = True
                    print(f"{agent.name}, {trial.__name__}: FAILED: {error}", flush=True)
                finally:
                    subprocess.run(["umount", "/etc"], check=True)
    return int(has_failed)


if __name__ == "__main__":
    sys.exit(main())
