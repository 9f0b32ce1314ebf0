"""The agents that run under Wine, behind one interface: shell lines in, what the model was sent out."""

import json
import uuid
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path

import claude_code
import codex
import copilot
import gemini
from harness import Call, Configuration, Turn
from messages_api import Json
from toolsets import qwen

TIMEOUT = 240
CODEX = r"C:\codex\bin\codex.exe"


@dataclass(frozen=True)
class Agent:
    run: Callable[[Path, Path, Sequence[str]], list[Json]]
    """Takes the project, the home and the lines, and gives the model's requests."""
    make: str = "New-Item {}"
    show: str = "Get-Content {}"


def run_claude_code(project: Path, home: Path, lines: Sequence[str]) -> list[Json]:
    script = claude_code.one_by_one([{"name": "PowerShell", "args": {"command": line}} for line in lines])
    flags = ["--allowedTools", "PowerShell"]
    return claude_code.converse(project, home, script, r"C:\claude\claude.exe", flags, timeout=TIMEOUT).model_requests


def run_codex(project: Path, home: Path, lines: Sequence[str]) -> list[Json]:
    review_codex_hooks(project, home)
    calls = [codex.shell_call(line) for line in lines]
    return codex.run_calls(project, home, calls, CODEX, codex.REVIEWED, TIMEOUT).model_requests


def review_codex_hooks(project: Path, home: Path) -> None:
    """Stands in for the person who trusts the project, and then each hook in Codex's /hooks."""
    config = home / ".codex/config.toml"
    config.parent.mkdir(exist_ok=True)
    config.with_name("installation_id").write_text(str(uuid.uuid4()))
    text = f"[projects.'{str(project).lower()}']\ntrust_level = 'trusted'\n"
    config.write_text(text)
    for hook in codex.list_hooks(project, home, CODEX)["hooks"]:
        text += f"[hooks.state.'{hook['key']}']\ntrusted_hash = '{hook['currentHash']}'\n"
    config.write_text(text)


def run_copilot(project: Path, home: Path, lines: Sequence[str]) -> list[Json]:
    arguments = [json.dumps({"command": line, "description": "Scripted step"}) for line in lines]
    calls = [{"type": "function", "function": {"name": "powershell", "arguments": it}} for it in arguments]
    return copilot.run_calls(project, home, calls, r"C:\copilot\copilot.exe", timeout=TIMEOUT).model_requests


def run_gemini(project: Path, home: Path, lines: Sequence[str]) -> list[Json]:
    calls = [gemini.shell_call(line) for line in lines]
    return gemini.run_calls(project, home, calls, r"C:\gemini\gemini.cmd", timeout=TIMEOUT).model_requests


def run_qwen(project: Path, home: Path, lines: Sequence[str]) -> list[Json]:
    calls = [Call("run_shell_command", {"command": line}) for line in lines]
    turn = Turn(Path(), r"C:\qwen\qwen.cmd", project, home, Configuration("default"), calls, TIMEOUT)
    return qwen.run(turn).model_requests


AGENTS = {
    "claude-code": Agent(run_claude_code),
    "codex": Agent(run_codex),
    "copilot": Agent(run_copilot),
    "gemini": Agent(run_gemini),
    "qwen": Agent(run_qwen, make="mkdir {}", show="type {}"),
}
