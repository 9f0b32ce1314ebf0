#!/usr/bin/env python3
"""Builds the command that goes into every package. Run by itself, it builds this machine's and prints its path."""

from pathlib import Path

import platforms
from platforms import Platform
from toolchain import REPOSITORY, WORK, host_target, release_build, which


def build_command(platform: Platform) -> Path:
    native = platforms.BY_TARGET[platform.command_target]
    flags = []
    # Ordering runs the command, so it is left out of a cross build.
    if native.os == "linux" and native.target == host_target():
        which("valgrind")  # Fail now, and not after minutes of compiling.
        flags = [f"-Clinker={Path(__file__).resolve().with_name('ordering_linker.py')}"]
    variables = {"CARGO_TARGET_DIR": str(WORK / "command"), **native.variables}
    # In this folder cargo reads the flags that link the command statically.
    return release_build("tenterhook-cli", native.target, variables, *flags, cwd=REPOSITORY / "crates/tenterhook-cli")


if __name__ == "__main__":
    print(build_command(platforms.BY_TARGET[host_target()]))
