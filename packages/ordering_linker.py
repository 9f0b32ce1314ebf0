#!/usr/bin/env python3
"""A linker for the Linux command, which puts the functions that `hook` calls side by side.

They are scattered over megabytes of code, and each stretch costs a page fault at every start. So this links the
command, has callgrind list what it calls on some everyday events, and links it again in that order.
"""

import re
import sys
import tempfile
from collections import Counter
from pathlib import Path

from toolchain import run, rust_tools, which
from training import train


def link(arguments: list[str]) -> None:
    # The lld that comes with Rust. The system's linker may not take an order.
    run("cc", *arguments, f"-B{rust_tools() / 'gcc-ld'}", "-fuse-ld=lld", cwd=Path.cwd())


def functions_called(command: Path, scratch: Path) -> list[str]:
    """Those that most events call come first."""
    callgrind = [which("valgrind"), "--tool=callgrind", "--demangle=no", "--compress-strings=no", "--separate-recs=1"]
    train(command, [*callgrind, f"--callgrind-out-file={scratch}/%p.trace", f"--log-file={scratch}/log"], rounds=1)
    events: Counter[str] = Counter()
    for trace in sorted(scratch.glob("*.trace")):
        events.update(sorted(set(re.findall(r"^fn=(\S+)$", trace.read_text(encoding="utf-8"), re.MULTILINE))))
    return [function for function, _ in events.most_common()]


def main(arguments: list[str]) -> None:
    # callgrind needs the names.
    link([argument for argument in arguments if argument != "-Wl,--strip-all"])
    with tempfile.TemporaryDirectory() as scratch:
        functions = functions_called(Path(arguments[arguments.index("-o") + 1]), Path(scratch))
        if "main" not in functions:
            raise SystemExit("error: callgrind did not name the command's functions")
        order = Path(scratch, "order")
        order.write_text("\n".join(functions), encoding="utf-8")
        link([*arguments, f"-Wl,--symbol-ordering-file={order},--no-warn-symbol-ordering"])


if __name__ == "__main__":
    main(sys.argv[1:])
