"""The packages in $PACKAGES, and a machine without Rust to install them on."""

import json
import os
import shutil
import subprocess
import tarfile
from pathlib import Path

PACKAGES = Path(os.environ["PACKAGES"])
[ARCHIVE] = PACKAGES.glob("*.tar.gz")
[WHEEL] = PACKAGES.glob("*.whl")
[NPM_MAIN] = PACKAGES.glob("tenterhook-[0-9]*.tgz")
[NPM_NATIVE] = PACKAGES.glob("tenterhook-linux-*.tgz")

HOOK = ["hook", "--host", "claude-code", "--event", "PreToolUse"]
FORCE_PUSH = "git push --force"
SHELL_TOOLS = ["sh", "dirname", "sed", "uname"]


def file_in(package: Path, name: str) -> bytes:
    with tarfile.open(package) as archive:
        file = archive.extractfile(name)
        assert file
        return file.read()


def packaged_command() -> bytes:
    return file_in(ARCHIVE, "tenterhook")


def event(command: str, project: Path) -> str:
    call = {"tool_name": "Bash", "tool_input": {"command": command}, "tool_use_id": "call"}
    return json.dumps({"session_id": "s", "cwd": str(project), "hook_event_name": "PreToolUse", **call})


class Machine:
    """A scratch home and project. Its PATH has what gets installed, and the programs that `have_only` names."""

    def __init__(self, root: Path) -> None:
        self.home, self.project, self.tools = root / "home", root / "project", root / "tools"
        self.bin = self.home / ".local/bin"
        for folder in [self.bin, self.project / ".git", self.tools]:
            folder.mkdir(parents=True)
        # The wheel's dependencies come from wherever this machine gets its own.
        prefixes = ("PIP_", "UV_DEFAULT_INDEX", "SSL_CERT_")
        self.variables = {name: value for name, value in os.environ.items() if name.startswith(prefixes)}
        self.variables |= {"HOME": str(self.home), "PATH": f"{self.bin}:{self.tools}"}
        self.variables |= {"npm_config_prefix": str(self.bin.parent), "PNPM_HOME": str(self.bin)}
        self.have_only()

    def have_only(self, *programs: str) -> None:
        for link in self.tools.iterdir():
            link.unlink()
        for program in [*SHELL_TOOLS, *programs]:
            path = shutil.which(program)
            assert path, f"{program} is not on PATH"
            (self.tools / program).symlink_to(path)

    def attempt(self, *words: str | Path, stdin: str = "") -> subprocess.CompletedProcess[str]:
        return subprocess.run(words, cwd=self.project, env=self.variables, input=stdin, capture_output=True, text=True)

    def run(self, *words: str | Path, stdin: str = "") -> str:
        done = self.attempt(*words, stdin=stdin)
        assert done.returncode == 0, done.stdout + done.stderr
        return done.stdout

    def assert_guards(self, *command: str | Path, project: Path | None = None) -> None:
        """The starter hook file blocks a force push, and lets a plain one through."""
        self.run(*command, "init")
        self.run(*command, "trust", "--yes")
        assert '"deny"' in self.run(*command, *HOOK, stdin=event(FORCE_PUSH, project or self.project))
        assert self.run(*command, *HOOK, stdin=event("git push", project or self.project)) == ""
        assert self.attempt(*command, "run", "--bash", FORCE_PUSH).returncode == 2
