"""What a person sees in each interactive agent: a block, an ask, a failed hook and a pause. Run it under `isolate`.

Each must say its reason once. It needs tmux, whose socket stays in the scratch folder.

usage: interactive.py HOSTS --tenterhook PROGRAM [--host NAME]... [--entries project|user|both] [--show]
"""

import argparse
import json
import os
import re
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

import codex
import copilot
import gemini
import messages_api
from messages_api import Json
from unattended import mock_model

PATIENCE = 240
BLOCKED, ASKED, FAILED, PAUSED = "Reason-for-the-block", "Reason-for-the-ask", "Reason-for-the-failure", "is paused"
HOOKS: list[Json] = [
    {"type": "rule", "commands": ["touch blocked"], "decision": "deny", "reason": BLOCKED},
    {"type": "rule", "commands": ["touch asked"], "decision": "ask", "reason": ASKED},
    {"type": "command", "name": "faulty", "command": f"if grep -q 'touch failed'; then echo {FAILED} >&2; exit 1; fi"},
]
# None ends a turn. The second turn is the paused one, and its call is the control: the block's, let through.
COMMANDS = ("touch blocked", "touch failed", "touch asked", None, "touch blocked", None)


@dataclass(frozen=True)
class Start:
    command: list[str]
    env: dict[str, str]
    ready: str
    """A pattern for the screen once the agent takes a prompt."""
    question: str | None = None
    """One for the screen while it asks about a call. None if it cannot ask."""


@contextmanager
def start_claude_code(program: str, project: Path, home: Path) -> Iterator[Start]:
    steps = iter(COMMANDS)

    def script(request: Json) -> list[Json]:
        command = next(steps, None) if request.get("tools") else None
        if command is None:
            return [messages_api.text("Done.")]
        return [messages_api.tool_use(f"toolu_{len(request['messages'])}", "Bash", {"command": command})]

    seen_before = {
        "hasCompletedOnboarding": True,
        "customApiKeyResponses": {"approved": ["made-up"]},
        "projects": {str(project): {"hasTrustDialogAccepted": True}},
    }
    (home / ".claude.json").write_text(json.dumps(seen_before))
    with messages_api.serve(script) as (url, _):
        env = {"ANTHROPIC_BASE_URL": url, "ANTHROPIC_API_KEY": "made-up", "DISABLE_AUTOUPDATER": "1"}
        env |= {"CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC": "1", "CLAUDE_CODE_TMPDIR": str(home)}
        flags = ["--permission-mode", "default", "--allowedTools", "Bash"]
        yield Start([program, *flags], env, "for shortcuts", "Do you want to proceed")


@contextmanager
def start_codex(program: str, project: Path, home: Path) -> Iterator[Start]:
    config = home / ".codex/config.toml"
    config.parent.mkdir(exist_ok=True)
    config.write_text(f'[projects."{project}"]\ntrust_level = "trusted"\n')
    hooks = codex.list_hooks(project, home, program)["hooks"]
    reviews = [f'[hooks.state."{hook["key"]}"]\ntrusted_hash = "{hook["currentHash"]}"\n' for hook in hooks]
    no_offer = '[notice.model_migrations]\n"gpt-5.5" = "gpt-6-sol"\n'
    config.write_text(config.read_text() + "".join(reviews) + no_offer)
    steps = iter(calls(codex.shell_call))

    def reply(number: int, _: Json | None) -> str:
        wants_a_title = "format" in requests[number].get("text", {})
        return codex.model_reply(number, None if wants_a_title else next(steps, None))

    with mock_model([], reply) as (url, requests):
        flags = ["--profile=mock", "--sandbox=danger-full-access", "--ask-for-approval=never", "--no-alt-screen"]
        yield Start([program, *flags], codex.prepare(home, url), "(?i)gpt-5.5 .*project")


@contextmanager
def start_gemini(program: str, project: Path, home: Path) -> Iterator[Start]:
    with mock_model(calls(gemini.shell_call), gemini.model_reply, ":streamGenerateContent") as (url, _):
        command = [program, "--model", gemini.MODEL, *gemini.UNATTENDED]
        yield Start(command, gemini.prepare(home, url), "Type your message")


@contextmanager
def start_copilot(program: str, project: Path, home: Path) -> Iterator[Start]:
    (home / ".copilot").mkdir(exist_ok=True)
    (home / ".copilot/config.json").write_text(json.dumps({"trustedFolders": [str(project)], "banner": "never"}))
    with mock_model(calls(copilot.shell_call), copilot.model_reply) as (url, _):
        command = [program, "--disable-client-telemetry", "--allow-all-tools"]
        yield Start(command, copilot.provider_environment(url, copilot.MODEL), "commands", "Do you want to")


STARTERS = {"claude-code": start_claude_code, "codex": start_codex, "gemini": start_gemini, "copilot": start_copilot}


def calls(shell_call: Callable[[str], Json]) -> list[Json]:
    """The scripted model takes an empty call for the end of a turn."""
    return [shell_call(command) if command else {} for command in COMMANDS]


class Terminal:
    """A tmux server of our own."""

    def __init__(self, socket: Path, project: Path, env: dict[str, str]) -> None:
        self.socket, self.project, self.env = socket, project, env

    def tmux(self, *arguments: str, check: bool = True) -> str:
        command = ["tmux", "-u", "-S", str(self.socket), "-f", "/dev/null", *arguments]
        return subprocess.run(
            command, cwd=self.project, env=self.env, capture_output=True, text=True, check=check
        ).stdout

    def open(self, name: str, command: Sequence[str]) -> None:
        self.tmux("new-session", "-d", "-s", name, "-x", "220", "-y", "120", *command)

    def screen(self) -> str:
        return re.sub(r"\n\s*\n+", "\n", self.tmux("capture-pane", "-p", "-J", "-S", "-", "-t", "agent"))

    def wait_until(self, holds: Callable[[str], object]) -> str:
        deadline = time.monotonic() + PATIENCE
        while not holds(self.screen()):
            if time.monotonic() > deadline:
                raise TimeoutError(self.screen())
            time.sleep(1)
        time.sleep(3)  # What hooks say at the end of a turn comes after the model's last words.
        return self.screen()

    def submit(self, words: str) -> None:
        self.tmux("send-keys", "-t", "agent", "-l", words)
        self.wait_until(lambda screen: words in screen)
        self.tmux("send-keys", "-t", "agent", "Enter")


def look(host: str, hosts: Path, program: Path, entries: str, root: Path) -> tuple[dict[str, bool], str]:
    """What holds, and the screens."""
    project, home = root / "project", root / "home"
    for folder in (project / ".tenterhook", home, root / "bin"):
        folder.mkdir(parents=True)
    (root / "bin/tenterhook").symlink_to(program)
    env = {"PATH": f"{root / 'bin'}:{os.environ['PATH']}", "HOME": str(home), "LANG": "C.UTF-8"}
    (project / ".tenterhook/hooks.json").write_text(json.dumps({"hooks": {"PreToolUse": [{"hooks": HOOKS}]}}))
    installs = [flags for level, flags in (("project", []), ("user", ["--user"])) if entries in (level, "both")]
    setup = [["git", "init"], ["tenterhook", "trust", "--yes"]]
    for command in setup + [["tenterhook", "install", "--host", host, *flags] for flags in installs]:
        subprocess.run(command, cwd=project, env=env, capture_output=True, check=True)

    with STARTERS[host](str(hosts / "bin" / host), project, home) as start:
        terminal = Terminal(root / "tmux", project, env | start.env)
        try:
            terminal.open("agent", start.command)
            terminal.wait_until(lambda screen: re.search(start.ready, screen))
            terminal.submit("First turn")
            dialog = ""
            if question := start.question:
                dialog = terminal.wait_until(lambda screen: question in screen)
                terminal.tmux("send-keys", "-t", "agent", "Enter")
            first = terminal.wait_until(lambda screen: "Done." in screen)
            was_stopped = not (project / "blocked").exists() and not (project / "failed").exists()
            terminal.open("pause", ["tenterhook", "pause"])
            terminal.wait_until(lambda _: (home / ".local/state/tenterhook/pauses.json").exists())
            terminal.submit("Second turn")
            last = terminal.wait_until(lambda screen: screen.count("Done.") > 1)
        finally:
            terminal.tmux("kill-server", check=False)
    # Each entry refuses the call, in case the other's reply is lost, and Codex lists every refusal.
    times, often = (2, "once for each entry") if (host, entries) == ("codex", "both") else (1, "once")
    results = {
        f"a block says its reason {often}": first.count(BLOCKED) == times,
        f"a failed hook says its reason {often}": first.count(FAILED) == times,
        f"an ask says its reason {often}": (dialog or first).count(ASKED) == times,
        "a pause is announced once in a turn": last.count(PAUSED) == 1,
        "the entry's command is not shown": "has crashed" not in last.partition("First turn")[2],
        "the calls are stopped, and run in the pause": was_stopped and (project / "blocked").exists(),
    }
    return results, f"{dialog}\n{last}"


def main() -> None:
    parser = argparse.ArgumentParser()
    parser.add_argument("hosts", type=Path)
    parser.add_argument("--tenterhook", type=Path, required=True)
    parser.add_argument("--host", action="append", choices=STARTERS)
    parser.add_argument("--entries", choices=("project", "user", "both"), default="both")
    parser.add_argument("--show", action="store_true", help="print the screens")
    args = parser.parse_args()
    has_failed = False
    for host in args.host or STARTERS:
        with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as root:
            results, screens = look(host, args.hosts.resolve(), args.tenterhook.resolve(), args.entries, Path(root))
        if args.show:
            print(screens)
        for claim, holds in results.items():
            print(f"{'ok  ' if holds else 'FAIL'} {host}: {claim}", flush=True)
            has_failed |= not holds
    sys.exit(has_failed)


if __name__ == "__main__":
    main()
