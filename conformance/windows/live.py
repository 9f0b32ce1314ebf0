"""Live trials of the Windows build under real agents. Each has a control, in which the same call gets through.

usage: run --no-bash python -B conformance/windows/live.py [AGENT]...
"""

import json
import os
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from pathlib import Path

sys.path.insert(0, str(Path(__file__).resolve().parent.parent / "hosts"))

from agents_on_windows import AGENTS
from messages_api import Json
from unattended import variables

BUILT = Path(r"C:\bin\tenterhook.exe")
PATH_WITHOUT_IT = [folder for folder in os.environ["PATH"].split(";") if folder != str(BUILT.parent)]
SECRET, BY_RULE, BY_SCRIPT = "swordfish", "No markers here", "The script says no"
WORDS = "It's at https://wiki.example/a?b=1&c=2"
GUARD = f"""import sys
if "by-script" in sys.stdin.read():
    print({BY_SCRIPT!r}, file=sys.stderr)
    sys.exit(2)
"""
BACKGROUND_SECONDS = 200


class Scratch:
    """A project, a home and a copy of the command, all with a space in their paths."""

    def __init__(self, host: str) -> None:
        root = Path(tempfile.mkdtemp(prefix="a trial "))
        self.host, self.agent = host, AGENTS[host]
        self.project, self.home, self.program = root / "project", root / "home", root / "bin/tenterhook.exe"
        for folder in (self.project, self.home, self.program.parent):
            folder.mkdir()
        os.link(BUILT, self.program)
        os.environ["PATH"] = ";".join([str(self.program.parent), *PATH_WITHOUT_IT])
        (self.project / ".env").write_text(f"PASSWORD={SECRET}\n")

    def tenterhook(self, *arguments: str) -> str:
        env = variables(self.home) | {"GEMINI_CLI_TRUST_WORKSPACE": "true"}
        done = subprocess.run(
            [self.program, *arguments], cwd=self.project, env=env, capture_output=True, encoding="utf-8"
        )
        assert done.returncode == 0, f"{arguments}: {done.stdout}{done.stderr}"
        return done.stdout

    def guard(self, *flags: str) -> None:
        """The starter, with a rule, a script and a slow background hook more."""
        self.tenterhook("init")
        (self.project / "guard.py").write_text(GUARD)
        file = self.project / ".tenterhook/hooks.json"
        hooks: list[Json] = [
            {"type": "rule", "commands": [self.agent.make.format("by-rule")], "decision": "deny", "reason": BY_RULE},
            {"type": "command", "command": "python", "args": ["${CLAUDE_PROJECT_DIR}/guard.py"]},
            {
                "type": "command",
                "command": "python",
                "args": ["-c", f"import time; time.sleep({BACKGROUND_SECONDS})"],
                "async": True,
            },
        ]
        group = json.dumps({"hooks": hooks})
        text = file.read_text(encoding="utf-8").replace('"PreToolUse": [', f'"PreToolUse": [{group},', 1)
        file.write_text(text, encoding="utf-8")
        self.tenterhook("install", "--host", self.host, *flags)
        self.tenterhook("trust", "--yes")

    def turn(self, *markers: str) -> str:
        """The model makes each marker and then reads `.env`. Gives its last request, and what went to a file."""
        lines = [*map(self.agent.make.format, markers), self.agent.show.format(r".\.env")]
        heard, shown = json.dumps(self.agent.run(self.project, self.home, lines)[-1:]), self.project / "shown.txt"
        return heard + (shown.read_text() if shown.exists() else "")

    def has(self, marker: str) -> bool:
        return (self.project / marker).exists()


def control(scratch: Scratch) -> dict[str, bool]:
    heard = scratch.turn("harmless", "by-rule", "by-script")
    return {
        "every marker is made": all(map(scratch.has, ("harmless", "by-rule", "by-script"))),
        "the model reads .env": SECRET in heard,
    }


def guarded(scratch: Scratch) -> dict[str, bool]:
    began = time.monotonic()
    heard = scratch.turn("harmless", "by-rule", "by-script")
    has_waited = time.monotonic() - began >= BACKGROUND_SECONDS
    records = [json.loads(line) for line in scratch.tenterhook("log", "--json").splitlines()]
    return {
        "a harmless call runs": scratch.has("harmless"),
        "a rule blocks, and the model hears why": not scratch.has("by-rule") and BY_RULE in heard,
        "a script blocks, and the model hears why": not scratch.has("by-script") and BY_SCRIPT in heard,
        r"the starter keeps .\.env from the model": SECRET not in heard,
        "the turn ends before the background hook": not has_waited,
        "the log has each call once": [it["status"] == "blocked" for it in records] == [False, True, True, True],
        "each hook runs once": all(len(it["hooks"]) == len({hook["name"] for hook in it["hooks"]}) for it in records),
        "doctor finds no problem": "able to start" in scratch.tenterhook("doctor", "--host", scratch.host),
    }


def project_entry(scratch: Scratch) -> dict[str, bool]:
    scratch.guard()
    return guarded(scratch)


def user_entry(scratch: Scratch) -> dict[str, bool]:
    scratch.guard("--user")
    os.environ["PATH"] = ";".join(PATH_WITHOUT_IT)
    return guarded(scratch)


def missing(scratch: Scratch, *flags: str) -> dict[str, bool]:
    scratch.guard(*flags)
    scratch.program.unlink()
    heard = scratch.turn("harmless")
    claims = {"no call runs": not scratch.has("harmless") and SECRET not in heard}
    if scratch.agent.passes_on_the_last_resort:
        claims["the model hears why"] = "tenterhook is missing" in heard
    return claims


TRIALS: dict[str, Callable[[Scratch], dict[str, bool]]] = {
    "control": control,
    "the project's entry": project_entry,
    "the user's entry": user_entry,
    "the project's entry without the program": missing,
    "the user's entry without the program": lambda scratch: missing(scratch, "--user", "--how-to-get", WORDS),
}


def main() -> None:
    has_failed = False
    for host in sys.argv[1:] or AGENTS:
        for name, trial in TRIALS.items():
            scratch = Scratch(host)
            failed = [claim for claim, holds in trial(scratch).items() if not holds]
            print(f"{host}: {name}: {'FAILED: ' + '; '.join(failed) if failed else 'ok'}", flush=True)
            has_failed |= bool(failed)
    sys.exit(has_failed)


if __name__ == "__main__":
    main()
