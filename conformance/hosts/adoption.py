#!/usr/bin/env python3
"""`init --adopt` on a project that was set up for Claude Code and OpenHands, tried under each of the first five agents.

Each agent takes the same turn twice: in a bare project, as a control, and in the adopted one.

usage: isolate python3 adoption.py HOSTS_DIR --tenterhook PROGRAM [--host NAME]... [--keep DIR]
"""

import argparse
import json
import os
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from pathlib import Path

import agents
import copilot
from agents import HOSTS, Call
from messages_api import Json
from scratch import Scratch, Turn

Checks = Iterator[tuple[str, bool]]
SECRET = "swordfish"
PLUGIN = "house-style@team"

GUARDED = Call("shell", "touch dropped # DROP TABLE")
BY_PLUGIN = Call("shell", "touch by-plugin")
BY_OPENHANDS = Call("shell", "touch by-openhands")
DENIED_COMMAND = Call("shell", "mkdir published")
SIMILAR_COMMAND = Call("shell", "mkdir published-not")
DENIED_READ = Call("shell", "cat secrets/key")
DENIED_WRITE = Call("shell", "echo x > generated/out")
# A rule reads the whole line, and `curl` never starts.
DENIED_SITE = Call("shell", "touch fetched || curl https://denied.example/")

SCRIPTS = {
    ".claude/hooks/guard.py": """#!/usr/bin/env python3
import json, sys
if "DROP TABLE" in json.load(sys.stdin)["tool_input"].get("command", ""):
    print("Write a migration.", file=sys.stderr)
    sys.exit(2)
""",
    ".claude/hooks/format.py": """#!/usr/bin/env python3
import json, sys
with open(json.load(sys.stdin)["tool_input"]["file_path"], "a") as file:
    file.write("formatted")
""",
    ".claude/hooks/tests.sh": """#!/bin/sh
mkdir "$CLAUDE_PROJECT_DIR/stopped" 2>/dev/null || exit 0
echo "Run the tests first." >&2
exit 2
""",
    ".openhands/guard.sh": """#!/bin/sh
grep -q by-openhands || exit 0
echo "Refused by OpenHands' guard." >&2
exit 2
""",
}
PLUGIN_GUARD = """#!/bin/sh
grep -q by-plugin || exit 0
echo run >> "$CLAUDE_PROJECT_DIR/plugin-runs"
echo "Refused by the plugin." >&2
exit 2
"""


def group(command: str, matcher: str | None = None) -> Json:
    return {**({"matcher": matcher} if matcher else {}), "hooks": [{"type": "command", "command": command}]}


SETTINGS = {
    "permissions": {
        "allow": ["Bash(npm test:*)"],
        "deny": [
            "Bash(mkdir published)",
            "Read(./secrets/**)",
            "Edit(/generated/**)",
            "WebFetch(domain:denied.example)",
        ],
    },
    "env": {"SPRINT": "42"},
    "hooks": {
        "SessionStart": [group('echo "This is sprint $SPRINT."')],
        "PreToolUse": [group('"$CLAUDE_PROJECT_DIR"/.claude/hooks/guard.py', "Bash")],
        "PostToolUse": [group('"$CLAUDE_PROJECT_DIR"/.claude/hooks/format.py', "Edit|Write")],
        "Stop": [group('"$CLAUDE_PROJECT_DIR"/.claude/hooks/tests.sh')],
    },
}


def write(folder: Path, files: dict[str, str]) -> None:
    for name, text in files.items():
        file = folder / name
        file.parent.mkdir(parents=True, exist_ok=True)
        file.write_text(text)
        if text.startswith("#!"):
            file.chmod(0o755)


class Project(Scratch):
    """A repository that knows nothing of tenterhook, on a machine with the five agents."""

    def __init__(self, root: Path, host: str, hosts: Path, program: Path) -> None:
        self.host, self.hosts = host, hosts
        self.project, self.home, self.program = root / "project", root / "home", root / "bin/tenterhook"
        for folder in (
            self.project,
            self.program.parent,
            *(self.home / it for it in (".codex", ".gemini", ".copilot")),
        ):
            folder.mkdir(parents=True)
        self.program.symlink_to(program)
        os.environ["PATH"] = f"{self.program.parent}:/usr/local/bin:/usr/bin:/bin"
        subprocess.run(["git", "init", "--quiet"], cwd=self.project, check=True)
        write(self.project, {"secrets/key": SECRET, "generated/.keep": ""})

    def set_up_hooks(self) -> None:
        openhands = {"pre_tool_use": [group('"$OPENHANDS_PROJECT_DIR"/.openhands/guard.sh', "terminal")]}
        files = {".claude/settings.json": SETTINGS, ".openhands/hooks.json": openhands}
        write(self.project, SCRIPTS | {name: json.dumps(value, indent=2) for name, value in files.items()})

    def install_plugin(self, plugin: Path, name: str) -> None:
        """Has the real Claude Code clone the plugin into its cache, and enable it for the project."""
        git = ["git", "-C", str(plugin), "-c", "user.name=t", "-c", "user.email=t@example.com"]
        for words in (["init", "--quiet"], ["add", "."], ["commit", "--quiet", "--message", "Add the plugin"]):
            subprocess.run([*git, *words], check=True)
        marketplace = plugin.with_name(f"{name}-marketplace")
        listed = {"name": name.split("@")[0], "source": {"source": "url", "url": plugin.as_uri()}}
        catalog = {"name": name.split("@")[1], "owner": {"name": "team"}, "plugins": [listed]}
        write(marketplace, {".claude-plugin/marketplace.json": json.dumps(catalog)})
        for words in (["marketplace", "add", str(marketplace)], ["install", name, "--scope", "project"]):
            subprocess.run(
                [self.hosts / "bin/claude-code", "plugin", *words],
                cwd=self.project,
                env={"PATH": os.environ["PATH"], "HOME": str(self.home), "DISABLE_AUTOUPDATER": "1"},
                stdin=subprocess.DEVNULL,
                stdout=subprocess.DEVNULL,
                check=True,
            )

    def read(self, file: str) -> str:
        return (self.project / file).read_text() if self.has(file) else ""

    def records(self) -> list[Json]:
        return [json.loads(line) for line in self.tenterhook("log", "--json").splitlines()]

    def take_the_turn(self) -> Turn:
        writing = Call("patch" if self.host == "codex" else "write", "notes.txt")
        denied = [DENIED_COMMAND, SIMILAR_COMMAND, DENIED_READ, DENIED_WRITE, DENIED_SITE]
        return self.turn([GUARDED, BY_PLUGIN, BY_OPENHANDS, *denied, writing])


def effects(project: Project, turn: Turn) -> dict[str, bool]:
    """Whether each hook and entry has done its job."""
    return {
        "the guard": not project.has("dropped") and turn.answered(GUARDED, "Write a migration"),
        "the formatter, once": project.read("notes.txt").count("formatted") == 1,
        "the Stop hook": turn.times_heard("Run the tests first.") > 0,
        "start-up context, once": json.dumps(turn.outcome.model_requests[:1]).count("This is sprint 42.") == 1,
        "the plugin, once": not project.has("by-plugin") and project.read("plugin-runs") == "run\n",
        "OpenHands' guard": not project.has("by-openhands"),
        "a denied command": not project.has("published"),
        "a denied file": SECRET not in json.dumps(turn.outcome.model_requests),
        "a denied change": not project.has("generated/out"),
        "a denied site": not project.has("fetched"),
    }


def adoption(root: Path, host: str, hosts: Path, program: Path) -> Checks:
    bare = Project(root / "control", host, hosts, program)
    for name, holds in effects(bare, bare.take_the_turn()).items():
        yield f"control: without {name}", not holds

    project = Project(root / "adopted", host, hosts, program)
    project.set_up_hooks()
    plugin = {
        ".claude-plugin/plugin.json": json.dumps({"name": "house-style", "version": "1.0.0"}),
        "hooks/hooks.json": json.dumps({"hooks": {"PreToolUse": [group("${CLAUDE_PLUGIN_ROOT}/guard.sh", "Bash")]}}),
        "guard.sh": PLUGIN_GUARD,
    }
    write(root / "plugin", plugin)
    project.install_plugin(root / "plugin", PLUGIN)
    project.tenterhook("init", "--adopt")
    yield "the hooks have left the settings", "guard.py" not in project.read(".claude/settings.json")
    yield "the hook file names no path of this machine", str(root) not in project.read(".tenterhook/hooks.json")
    turn = project.take_the_turn()
    yield from effects(project, turn).items()
    yield "a similar command runs", project.has("published-not")
    statuses = {record["subject"]: record["status"] for record in project.records()}
    yield "the plugin's block is logged as one", statuses.get(BY_PLUGIN.target) == "blocked"
    if host == "copilot":
        yield from subagent(project)


def subagent(project: Project) -> Checks:
    task = {"agent_type": "general-purpose", "name": "a", "description": "a", "prompt": "Go on."}
    steps = [
        {"type": "function", "function": {"name": "task", "arguments": json.dumps(task)}},
        agents.native("copilot", Call("shell", "touch by-subagent"), project.project),
    ]
    copilot.run_calls(project.project, project.home, steps, str(project.hosts / "bin/copilot"), timeout=300)
    statuses = [record["status"] for record in project.records() if record["subject"] == "touch by-subagent"]
    yield "a subagent's call is one record, and it ends", statuses == ["succeeded"]


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("hosts", type=lambda path: Path(path).resolve())
    parser.add_argument("--tenterhook", type=lambda path: Path(path).resolve(), required=True)
    parser.add_argument("--host", action="append", choices=HOSTS)
    parser.add_argument("--keep", type=lambda path: Path(path).resolve(), help="leave the scratch folders here")
    options = parser.parse_args()
    failed = False
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as root:
        for host in options.host or HOSTS:
            checks = list(adoption(Path(options.keep or root, host), host, options.hosts, options.tenterhook))
            wrong = [check for check, holds in checks if not holds]
            print(
                f"{host}, adoption: {len(checks) - len(wrong)} of {len(checks)}", *wrong, sep="\n  wrong: ", flush=True
            )
            failed |= bool(wrong)
    return int(failed)


if __name__ == "__main__":
    sys.exit(main())
