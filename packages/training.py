"""Everyday work for the command, from which the compiler and the linker learn which of its code matters."""

import json
import subprocess
import tempfile
from collections.abc import Sequence
from pathlib import Path

from toolchain import REPOSITORY

CALLS: list[tuple[str, dict[str, str]]] = [
    ("Bash", {"command": "cd src && grep -rn 'to do' . | sort > list.txt; git status", "description": "List"}),
    ("Bash", {"command": 'NODE_ENV=test npm run build -- --out "$PWD/dist" 2>&1 | tail -n 20'}),
    ("Bash", {"command": "git add -A && git push --force origin main"}),
    ("Read", {"file_path": ".env"}),
    ("Edit", {"file_path": "src/main.rs", "old_string": "let a = 1;", "new_string": "let a = 2;"}),
    ("WebFetch", {"url": "https://example.com/docs", "prompt": "Summarize it"}),
]
RESULT = {"stdout": "test parser::reads_a_list ... ok\n" * 50, "stderr": ""}


def hook_files(starter: str) -> list[str]:
    recipes = [str(recipe) for recipe in sorted(REPOSITORY.glob("examples/recipes/*.json"))]
    script = {"type": "command", "command": "if grep -q -e --force; then echo No. >&2; exit 2; fi"}
    return [starter, json.dumps({"include": recipes}), json.dumps({"hooks": {"PreToolUse": [{"hooks": [script]}]}})]


def train(command: Path, observer: Sequence[str], rounds: int) -> None:
    """Has the command answer each call `rounds` times under each hook file. It is started by `observer`."""
    with tempfile.TemporaryDirectory() as home:
        project = Path(home, "project")
        (project / ".git").mkdir(parents=True)
        env = {"HOME": home, "PATH": "/usr/bin:/bin", "CLAUDE_PROJECT_DIR": str(project)}

        def start(*words: str | Path, payload: object = None) -> None:
            stdin = json.dumps(payload).encode()
            subprocess.run(words, cwd=project, env=env, input=stdin, stdout=subprocess.DEVNULL, check=True)

        start(command, "init")
        hook_file = project / ".tenterhook/hooks.json"
        for session, text in enumerate(hook_files(hook_file.read_text(encoding="utf-8"))):
            hook_file.write_text(text, encoding="utf-8")
            start(command, "trust", "--yes")
            for number, (tool, tool_input) in enumerate(CALLS * rounds):
                call = {"session_id": f"s{session}", "cwd": str(project), "tool_use_id": f"call-{number}"}
                for event, more in [("PreToolUse", {}), ("PostToolUse", {"tool_response": RESULT})]:
                    payload = {**call, "hook_event_name": event, "tool_name": tool, "tool_input": tool_input, **more}
                    flags = ["--host", "claude-code", "--event", event, "--timeout", "610"]
                    start(*observer, command, "hook", *flags, payload=payload)
        # This reads millions of lines in real use, and must not be taken for code that seldom runs.
        for _ in range(rounds):
            start(*observer, command, "log", "--stats", "--json")
