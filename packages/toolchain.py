"""Runs cargo and the other build tools."""

import json
import os
import shutil
import subprocess
from collections.abc import Mapping
from pathlib import Path

REPOSITORY = Path(__file__).resolve().parents[1]
# Apart from other builds, whose flags differ.
WORK = Path(os.environ.get("CARGO_TARGET_DIR", REPOSITORY / "target")).resolve() / "packages"


def which(program: str) -> str:
    """Unlike `subprocess`, this finds a .cmd file on Windows, which npm is."""
    path = shutil.which(program)
    if not path:
        raise SystemExit(f"error: the packages are built with `{program}`, which is not on PATH")
    return path


def run(program: str, *arguments: str | Path, cwd: Path = REPOSITORY, env: Mapping[str, str] | None = None) -> str:
    """Gives what the program prints. `env` is added to this process's variables."""
    variables = {**os.environ, **(env or {})}
    return subprocess.check_output([which(program), *arguments], cwd=cwd, env=variables, encoding="utf-8")


def host_target() -> str:
    return run("rustc", "--print", "host-tuple").strip()


def rust_tools() -> Path:
    """Where the toolchain keeps its linker, and the programs of its `llvm-tools` component."""
    return Path(run("rustc", "--print", "sysroot").strip(), "lib/rustlib", host_target(), "bin")


def version() -> str:
    return run("cargo", "pkgid", "--locked", "tenterhook-cli").strip().rpartition("#")[2]


def release_build(package: str, target: str, env: Mapping[str, str], *more: str, cwd: Path = REPOSITORY) -> Path:
    """Builds a package's program or shared library, and gives its path. `more` is for `cargo rustc`."""
    flags = ["--locked", "--release", "--message-format=json-render-diagnostics"]
    printed = run("cargo", "rustc", *flags, "--package", package, "--target", target, *more, cwd=cwd, env=env)
    # A package is finished after all that it depends on.
    last = [message for message in map(json.loads, printed.splitlines()) if "filenames" in message][-1]
    libraries = (name for name in last["filenames"] if name.endswith((".so", ".dylib", ".dll")))
    return Path(last["executable"] or next(libraries))
