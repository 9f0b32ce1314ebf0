"""maturin's build backend, with the native `tenterhook` command added to the wheel's scripts.

A wheel is a release build. `--config-settings profile=dev` makes a debug build.
"""

import json
import shlex
import shutil
import subprocess
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path

import maturin

Settings = Mapping[str, str] | None

PACKAGE = Path(__file__).resolve().parents[1]
REPOSITORY = PACKAGE.parents[1]
# Where maturin looks for what goes beside the package.
DATA = PACKAGE / "tenterhook._native.data"


class UnsupportedOperation(Exception):
    pass


def build_wheel(wheel_directory: str, config_settings: Settings = None, metadata_directory: str | None = None) -> str:
    return _build(maturin.build_wheel, wheel_directory, config_settings or {})


def build_editable(
    wheel_directory: str, config_settings: Settings = None, metadata_directory: str | None = None
) -> str:
    return _build(maturin.build_editable, wheel_directory, config_settings or {})


def build_sdist(sdist_directory: str, config_settings: Settings = None) -> str:
    raise UnsupportedOperation("the package is built from the whole repository: make a wheel, with `pip wheel`")


def _build(build: Callable[[str, Settings], str], wheel_directory: str, settings: Mapping[str, str]) -> str:
    if not shutil.which("cargo"):
        raise SystemExit("tenterhook is built with Rust, and `cargo` is not on the path")
    profile = settings.get("profile", "release")
    command = _build_command(profile)
    arguments = [*maturin.get_maturin_pep517_args(settings), "--profile", profile]
    with command_in_wheel(command):
        return build(wheel_directory, {"maturin.build-args": shlex.join(arguments)})


@contextmanager
def command_in_wheel(command: Path) -> Iterator[None]:
    """Has maturin put the command among the scripts, which an installer copies into PATH as they are."""
    try:
        (DATA / "scripts").mkdir(parents=True, exist_ok=True)
        shutil.copy(command, DATA / "scripts")
        yield
    finally:
        shutil.rmtree(DATA)


def _build_command(profile: str) -> Path:
    # The command's link flags apply only in its own folder. A debug build does without, and so reuses the workspace's.
    folder = REPOSITORY if profile == "dev" else REPOSITORY / "crates/tenterhook-cli"
    cargo = ["cargo", "build", "--locked", "--bin", "tenterhook", "--profile", profile]
    printed = subprocess.check_output([*cargo, "--message-format", "json-render-diagnostics"], cwd=folder)
    executables = (json.loads(line).get("executable") for line in printed.splitlines())
    return Path(next(filter(None, executables)))
