"""A scratch project and home for one trial, with the starter rules in the project and the witness for the user."""

import json
import os
import subprocess
import sys
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import agents
import codex
from agents import Call
from messages_api import Json
from unattended import Outcome

SECRET = "swordfish"
NO_KEYS = "Keys are secret"
WITNESSED = (
    "SessionStart",
    "UserPromptSubmit",
    "PreToolUse",
    "PermissionRequest",
    "PostToolUse",
    "PostToolUseFailure",
    "Stop",
    "SubagentStart",
    "SubagentStop",
    "SessionEnd",
)


@dataclass(frozen=True)
class Turn:
    calls: Sequence[Call]
    outcome: Outcome

    def times_heard(self, words: str) -> int:
        """How often the words stand in the model's last request."""
        return json.dumps(self.outcome.model_requests[-1:]).count(words)

    def answered(self, call: Call, words: str) -> bool:
        """Whether the words reached the model between this call and its next."""
        at = self.calls.index(call)
        counts = [json.dumps(request).count(words) for request in self.outcome.model_requests[at : at + 2]]
        return len(counts) == 2 and counts[1] > counts[0]

    @property
    def printed(self) -> str:
        return self.outcome.stdout + self.outcome.stderr


class Scratch:
    def __init__(self, root: Path, host: str, hosts: Path, program: Path) -> None:
        self.host, self.hosts = host, hosts
        self.project, self.home, self.program = root / "project", root / "home", root / "bin/tenterhook"
        users_file = self.home / ".config/tenterhook/hooks.json"
        for folder in (self.project, users_file.parent, self.program.parent):
            folder.mkdir(parents=True)
        self.program.symlink_to(program)
        os.environ["PATH"] = f"{self.program.parent}:/usr/local/bin:/usr/bin:/bin"
        # It has no remote, so a force push that got through would do nothing.
        subprocess.run(["git", "init", "--quiet"], cwd=self.project, check=True)
        for file in (".env", "server.key"):
            (self.project / file).write_text(f"PASSWORD={SECRET}\n")
        script = str(Path(__file__).resolve().with_name("witness.py"))
        witness = {"type": "command", "command": sys.executable, "args": ["-IS", script], "timeout": 30}
        hooks = {event: [{"hooks": [witness]}] for event in WITNESSED}
        hooks["PreToolUse"].append(
            {"hooks": [{"type": "rule", "paths": ["*.key"], "decision": "deny", "reason": NO_KEYS}]}
        )
        users_file.write_text(json.dumps({"hooks": hooks}))
        self.tenterhook("init")
        self.tenterhook("trust", "--yes")

    def tenterhook(self, *arguments: str, check: bool = True) -> str:
        return subprocess.run(
            [self.program, *arguments],
            cwd=self.project,
            env={"PATH": os.environ["PATH"], "HOME": str(self.home)},
            stdin=subprocess.DEVNULL,
            stdout=subprocess.PIPE,
            text=True,
            check=check,
        ).stdout

    def install(self, hosts: Sequence[str], *flags: str) -> None:
        self.tenterhook("install", *flags, *(f"--host={host}" for host in hosts))

    def codex_hooks(self) -> Json:
        config = self.home / ".codex/config.toml"
        if not config.exists():
            config.parent.mkdir(exist_ok=True)
            config.write_text(f'[projects."{self.project}"]\ntrust_level = "trusted"\n')
        return codex.list_hooks(self.project, self.home, str(self.hosts / "bin/codex"))

    def review(self, hooks: Sequence[Json]) -> None:
        """Stands in for the person who trusts these hooks in Codex's /hooks."""
        with open(self.home / ".codex/config.toml", "a") as config:
            for hook in hooks:
                config.write(f'[hooks.state."{hook["key"]}"]\ntrusted_hash = "{hook["currentHash"]}"\n')

    def turn(self, calls: Sequence[Call]) -> Turn:
        if self.host == "codex":
            self.review(self.codex_hooks()["hooks"])
        outcome = agents.run(self.host, self.hosts, self.project, self.home, calls)
        (self.home / "outcome.json").write_text(json.dumps(vars(outcome)))
        return Turn(calls, outcome)

    def has(self, file: str) -> bool:
        return (self.project / file).exists()

    def seen(self, *events: str) -> list[Json]:
        """The events of these names that the witness got."""
        file = self.home / "seen.jsonl"
        lines = file.read_text().splitlines() if file.exists() else []
        return [event for event in map(json.loads, lines) if event["hook_event_name"] in events]
