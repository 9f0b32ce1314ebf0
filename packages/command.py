#!/usr/bin/env python3
"""Builds the command that goes into every package. Run by itself, it builds this machine's and prints its path."""

import json
import os
import shutil
import tempfile
from pathlib import Path

import platforms
from platforms import Platform
from toolchain import REPOSITORY, WORK, host_target, release_build, run, rust_tools, which
from training import train

# Enough to fill what a conversation remembers.
TRAINING_ROUNDS = 10


def build_command(platform: Platform) -> Path:
    native = platforms.BY_TARGET[platform.command_target]
    if native.os != "linux":
        return _build(native)
    if native.target != host_target():
        raise SystemExit(f"error: the build runs the command, so {platform.target} needs a {native.target} machine")
    # Better to fail now than after minutes of compiling.
    profdata = _find_profdata()
    which("valgrind")

    instrumented = _build(native, *_for_every_crate(native, "-Cprofile-generate"))
    profile = WORK / "command.profdata"
    # With a new profile cargo compiles everything again.
    if not profile.exists() or profile.stat().st_mtime < instrumented.stat().st_mtime:
        with tempfile.TemporaryDirectory() as counts:
            train(instrumented, ["env", f"LLVM_PROFILE_FILE={counts}/%m.profraw"], TRAINING_ROUNDS)
            run(profdata, "merge", "--output", profile, counts)
    linker = Path(__file__).resolve().with_name("ordering_linker.py")
    return _build(native, *_for_every_crate(native, f"-Cprofile-use={profile}"), "--", f"-Clinker={linker}")


def _build(platform: Platform, *more: str) -> Path:
    variables = {"CARGO_TARGET_DIR": str(WORK / "command"), **platform.variables}
    # In this folder cargo reads the flags that link the command statically.
    return release_build("tenterhook-cli", platform.target, variables, *more, cwd=REPOSITORY / "crates/tenterhook-cli")


def _for_every_crate(platform: Platform, flag: str) -> list[str]:
    """Adds a flag to those in the folder's settings."""
    for name in ["RUSTFLAGS", "CARGO_ENCODED_RUSTFLAGS"]:
        if name in os.environ:
            raise SystemExit(f"error: unset {name}, which would replace the flags that link the command statically")
    rustflags = f"target.{platform.target}.rustflags={json.dumps([flag], ensure_ascii=False)}"
    # With a profile, only the code that runs often is optimized for speed. The rest still stays small.
    return ["--config", rustflags, "--config", "profile.release.opt-level=2"]


def _find_profdata() -> str:
    path = shutil.which("llvm-profdata", path=rust_tools()) or shutil.which("llvm-profdata")
    if not path:
        raise SystemExit("error: the command is built with `llvm-profdata`: run `rustup component add llvm-tools`")
    return path


if __name__ == "__main__":
    print(build_command(platforms.BY_TARGET[host_target()]))
