"""Gathers the licences of what is compiled into the packages."""

import json
import sys
from collections import defaultdict
from pathlib import Path

from platforms import Platform
from toolchain import WORK, run

FILE_NAME = "NOTICE"
SHIPPED = ["tenterhook-cli", "tenterhook-node", "tenterhook-python"]
LICENCE_NAMES = ("licen", "copying", "copyright", "notice", "unlicense")
RUST = "Rust's standard library is under MIT OR Apache-2.0. Its source is at https://github.com/rust-lang/rust."
GLIBC = """The command is linked statically with the GNU C Library, which is under LGPL-2.1-or-later. Its source is at
https://sourceware.org/glibc. To link the command with another version, build it from tenterhook's source."""
# Where Debian, and then Fedora, keep it.
LGPL_FILES = [Path("/usr/share/common-licenses/LGPL-2.1"), Path("/usr/share/licenses/glibc/COPYING.LIB")]


def write(platform: Platform) -> Path:
    """Lists each crate with its licence, and then each text once, with the crates that have it."""
    listed: list[str] = []
    users_of: dict[str, list[str]] = defaultdict(list)
    for name, licence, folder in _crates(platform):
        listed.append(f"{name}: {licence}")
        for file in sorted(folder.rglob("*")):
            if file.name.lower().startswith(LICENCE_NAMES) and file.is_file():
                users_of[file.read_text(encoding="utf-8", errors="replace").strip()].append(name)
    parts = ["tenterhook's programs include the work of others.", RUST, "\n".join(listed)]
    parts += [f"{', '.join(dict.fromkeys(users))}\n\n{text}" for text, users in users_of.items()]
    if platform.libc:
        parts.append(f"{GLIBC}\n\n{_lgpl()}")
    notice = WORK / FILE_NAME
    notice.write_text(f"\n\n{'=' * 80}\n\n".join(parts) + "\n", encoding="utf-8")
    return notice


def _crates(platform: Platform) -> list[tuple[str, str, Path]]:
    """The name, licence and source directory of each crate from a registry."""
    packages = [f"--package={package}" for package in SHIPPED]
    flags = ["--locked", "--edges=normal,no-proc-macro", "--prefix=none", f"--target={platform.target}"]
    linked = {" ".join(line.split()[:2]) for line in run("cargo", "tree", *flags, *packages).splitlines()}
    metadata = run("cargo", "metadata", "--locked", "--format-version=1", f"--filter-platform={platform.target}")
    return sorted(
        (name, crate["license"], Path(crate["manifest_path"]).parent)
        for crate in json.loads(metadata)["packages"]
        if crate["source"] and (name := f"{crate['name']} v{crate['version']}") in linked
    )


def _lgpl() -> str:
    for file in LGPL_FILES:
        if file.exists():
            return file.read_text(encoding="utf-8")
    print(f"warning: this machine has no text of the LGPL; add it to {FILE_NAME} before you publish", file=sys.stderr)
    return ""
