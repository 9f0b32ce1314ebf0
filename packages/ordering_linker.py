#!/usr/bin/env python3
"""A linker for the Linux command, which puts the functions that `hook` calls side by side.

They are scattered over megabytes of code, and each stretch costs a page fault at every start. So this links the
command, has callgrind list what it calls on some everyday events, and links it again in that order.
"""

import json
import re
import subprocess
import sys
import tempfile
from pathlib import Path

from toolchain import REPOSITORY, host_target, run, which

GUARD = {"type": "command", "command": "cat > /dev/null"}
CALLS: list[tuple[str, str, dict[str, str]]] = [
    ("PreToolUse", "Bash", {"command": "cd src && grep -rn 'to do' . | sort > list.txt; git status"}),
    ("PreToolUse", "Bash", {"command": "git push --force origin main"}),
    ("PreToolUse", "Read", {"file_path": ".env"}),
    ("PreToolUse", "Edit", {"file_path": "src/main.rs", "old_string": "a", "new_string": "b"}),
    ("PostToolUse", "Bash", {"command": "git status"}),
]


def link(arguments: list[str]) -> None:
    # The lld that comes with Rust. The system's linker may not take an order.
    lld = Path(run("rustc", "--print", "sysroot").strip(), "lib/rustlib", host_target(), "bin/gcc-ld")
    run("cc", *arguments, f"-B{lld}", "-fuse-ld=lld", cwd=Path.cwd())


def functions_called(command: str, home: Path) -> list[str]:
    project, trace = home / "project", home / "trace"
    (project / ".git").mkdir(parents=True)
    variables = {"HOME": str(home), "PATH": "/usr/bin:/bin", "CLAUDE_PROJECT_DIR": str(project)}

    def start(*words: str, stdin: str = "") -> None:
        subprocess.run(words, cwd=project, env=variables, input=stdin.encode(), stdout=subprocess.DEVNULL, check=True)

    start(command, "init")
    hook_file = project / ".tenterhook/hooks.json"
    recipes = [str(recipe) for recipe in sorted(REPOSITORY.glob("examples/recipes/*.json"))]
    callgrind = [which("valgrind"), "--tool=callgrind", "--demangle=no", "--compress-strings=no", "--separate-recs=1"]
    callgrind += [f"--callgrind-out-file={trace}", f"--log-file={home / 'valgrind.log'}"]
    called: list[str] = []
    for hooks in [
        hook_file.read_text(encoding="utf-8"),
        json.dumps({"include": recipes}),
        json.dumps({"hooks": {"PreToolUse": [{"hooks": [GUARD]}]}}),
    ]:
        hook_file.write_text(hooks, encoding="utf-8")
        start(command, "trust", "--yes")
        for event, tool, tool_input in CALLS:
            payload = {"session_id": "s", "cwd": str(project), "hook_event_name": event, "tool_use_id": "call"}
            stdin = json.dumps({**payload, "tool_name": tool, "tool_input": tool_input})
            start(
                *callgrind, command, "hook", "--host", "claude-code", "--event", event, "--timeout", "610", stdin=stdin
            )
            called += re.findall(r"^c?fn=(\S+)$", trace.read_text(encoding="utf-8"), re.MULTILINE)
    return list(dict.fromkeys(called))


def main(arguments: list[str]) -> None:
    # callgrind needs the names.
    link([argument for argument in arguments if argument != "-Wl,--strip-all"])
    with tempfile.TemporaryDirectory() as scratch:
        functions = functions_called(arguments[arguments.index("-o") + 1], Path(scratch))
        if "main" not in functions:
            raise SystemExit("error: callgrind did not name the command's functions")
        order = Path(scratch, "order")
        order.write_text("\n".join(functions), encoding="utf-8")
        link([*arguments, f"-Wl,--symbol-ordering-file={order},--no-warn-symbol-ordering"])


if __name__ == "__main__":
    main(sys.argv[1:])
