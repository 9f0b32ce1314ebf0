"""Drives the real Claude Code through one turn against a scripted model. Run it under `isolate`."""

import json
import subprocess
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import unattended
from messages_api import Json, Script, serve, text, tool_use

STREAM = ["--output-format", "stream-json", "--verbose", "--include-hook-events"]


@dataclass
class Outcome:
    model_requests: list[Json]
    stdout: str
    stderr: str
    returncode: int


def calling(*calls: tuple[str, Json]) -> Script:
    """A model that makes these tool calls, side by side, and then stops."""

    def script(request: Json) -> list[Json]:
        if not calls or "toolu_1" in json.dumps(request["messages"]):
            return [text("done")]
        return [tool_use(f"toolu_{n}", name, arguments) for n, (name, arguments) in enumerate(calls, 1)]

    return script


def one_by_one(calls: Sequence[Json]) -> Script:
    """A model that makes these calls (`name` and `args`), one to a request, and then stops."""

    def script(request: Json) -> list[Json]:
        turn = sum(message["role"] == "assistant" for message in request["messages"])
        return [tool_use(f"toolu_{turn}", calls[turn]["name"], calls[turn]["args"]) if calls[turn:] else text("done")]

    return script


def variables(home: Path, model_url: str) -> dict[str, str]:
    return unattended.variables(home) | {
        "TMPDIR": str(home),
        "CLAUDE_CODE_TMPDIR": str(home),
        "ANTHROPIC_BASE_URL": model_url,
        "ANTHROPIC_API_KEY": "made-up",
        "CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC": "1",
        "DISABLE_AUTOUPDATER": "1",
    }


def converse(
    project: Path,
    home: Path,
    script: Script,
    executable: str,
    flags: Sequence[str] = (),
    env: dict[str, str] | None = None,
    timeout: float = 120,
) -> Outcome:
    with serve(script) as (url, requests):
        done = subprocess.run(
            [executable, "-p", "go", *STREAM, *flags],
            cwd=project,
            env=variables(home, url) | (env or {}),
            stdin=subprocess.DEVNULL,
            capture_output=True,
            encoding="utf-8",
            errors="replace",
            timeout=timeout,
        )
    return Outcome(requests, done.stdout, done.stderr, done.returncode)


def run(project: Path, home: Path, command: str, executable: str) -> Outcome:
    """One shell call that needs no permission prompt."""
    return converse(project, home, calling(("Bash", {"command": command})), executable, ["--allowedTools", "Bash"])
