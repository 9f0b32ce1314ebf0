"""Builds the native modules: Node's addon, and the wheel with Python's."""

import shlex
import shutil
import sys
import tempfile
from pathlib import Path

from platforms import Platform
from toolchain import REPOSITORY, WORK, release_build, run

sys.path.append(str(REPOSITORY / "bindings/python/backend"))
from with_command import PACKAGE, command_in_wheel  # noqa: E402

# For each libc: how zig names it, and the wheel's tag.
OLDEST_LIBC = {"glibc": ("gnu.2.17", "manylinux_2_17"), "musl": ("musl", "musllinux_1_2")}


def build_addon(platform: Platform) -> Path:
    return release_build("tenterhook-node", platform.target, _variables(platform))


def prepare_wheel(platform: Platform) -> None:
    """Compiles the module, which does not have to wait for the command. The wheel without it is thrown away."""
    with tempfile.TemporaryDirectory() as unused:
        _maturin(platform, Path(unused))


def build_wheel(platform: Platform, command: Path, notice: Path, out: Path) -> None:
    # maturin takes the licence files that it finds beside pyproject.toml.
    copies = [Path(shutil.copy(file, PACKAGE)) for file in (REPOSITORY / "LICENSE", notice)]
    try:
        with command_in_wheel(command):
            _maturin(platform, out)
    finally:
        for copy in copies:
            copy.unlink()


def _maturin(platform: Platform, out: Path) -> None:
    flags = ["--release", "--target", platform.target]
    if platform.libc:
        # maturin refuses a module that needs more than the tag promises.
        flags += ["--compatibility", OLDEST_LIBC[platform.libc][1], "--auditwheel", "check"]
    run("maturin", "build", *flags, "--out", out, cwd=PACKAGE, env=_variables(platform))


def _variables(platform: Platform) -> dict[str, str]:
    """The same for both modules, so that cargo compiles their dependencies once."""
    variables = {"CARGO_TARGET_DIR": str(WORK / "modules"), **platform.variables}
    if platform.libc:
        zig_target = f"{platform.target.partition('-')[0]}-linux-{OLDEST_LIBC[platform.libc][0]}"
        unwinder = _libgcc() if platform.libc == "glibc" else []
        name = platform.target.replace("-", "_")
        variables[f"CC_{name}"] = _zig_script("cc", zig_target)
        variables[f"CARGO_TARGET_{name.upper()}_LINKER"] = _zig_script("link", zig_target, *unwinder)
    return variables


def _libgcc() -> list[str]:
    """glibc ends a thread by unwinding it with libgcc, as when Python exits. With zig's own unwinder that crashes."""
    # This machine's copy only lends its names, so it may need a newer glibc than the module does.
    return [run("cc", "-print-file-name=libgcc_s.so.1").strip(), "-Wl,--allow-shlib-undefined"]


def _zig_script(job: str, target: str, *arguments: str) -> str:
    """A C compiler or linker for another libc than this machine's.

    `cargo zigbuild` and `maturin --zig` each write such a script, and cargo rebuilds everything when its path changes.
    """
    line = shlex.join(["cargo-zigbuild", "zig", "cc", "--", "-fno-sanitize=all", "-target", target, *arguments])
    script = WORK / f"zig-{job}-{target}"
    script.write_text(f'#!/bin/sh\nexec {line} "$@"\n')
    script.chmod(0o755)
    return str(script)
