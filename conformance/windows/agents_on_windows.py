"""The agents that run under Wine, behind one interface: shell lines in, what the model was sent out."""

import os
import uuid
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path

import claude_code
import codex
import gemini
from harness import Call, Configuration, Turn
from messages_api import Json
from toolsets import cline, qwen

TIMEOUT = 240
PWSH = Path(r"C:\Program Files\PowerShell\7\pwsh.exe")
CODEX = r"C:\codex\bin\codex.exe"


@dataclass(frozen=True)
class Agent:
    run: Callable[[Path, Path, Sequence[str]], list[Json]]
    """Takes the project, the home and the lines, and gives the model's requests."""
    make: str = "New-Item {}"
    show: str = "Get-Content {}"
    passes_on_the_last_resort: bool = True
    """Whether the model reads what the entry says when tenterhook is missing."""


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


def run_gemini(project: Path, home: Path, lines: Sequence[str]) -> list[Json]:
    calls = [gemini.shell_call(line) for line in lines]
    return gemini.run_calls(project, home, calls, r"C:\gemini\gemini.cmd", timeout=TIMEOUT).model_requests


def provide_windows_powershell() -> None:
    """Wine's `powershell` is a stub, so PowerShell 7 stands in for it."""
    if not (stand_in := PWSH.with_name("powershell.exe")).exists():
        os.link(PWSH, stand_in)


def run_cline(project: Path, home: Path, lines: Sequence[str]) -> list[Json]:
    provide_windows_powershell()
    calls = [Call("run_commands", {"commands": [line]}) for line in lines]
    turn = Turn(Path(), r"C:\cline\cline.exe", project, home, Configuration("default"), calls, TIMEOUT)
    return cline.run(turn).model_requests


def run_qwen(project: Path, home: Path, lines: Sequence[str]) -> list[Json]:
    provide_windows_powershell()
    calls = [Call("run_shell_command", {"command": line}) for line in lines]
    turn = Turn(Path(), r"C:\qwen\qwen.cmd", project, home, Configuration("default"), calls, TIMEOUT)
    return qwen.run(turn).model_requests


AGENTS = {
    "claude-code": Agent(run_claude_code),
    "cline": Agent(run_cline, passes_on_the_last_resort=False),
    "codex": Agent(run_codex),
    "gemini": Agent(run_gemini),
    # Under Wine it does not always get a command's output, so that goes to a file.
    "qwen": Agent(run_qwen, make="mkdir {}", show="type {} > shown.txt"),
}
