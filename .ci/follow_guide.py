"""Follows Markdown pages as a reader would, each in a scratch home, and compares what is printed with what they show.

In a `console` block, a line that starts with `$ ` is a command and the rest is its output. Another block is used if
the text before it ends with one of these sentences:

    Save this as `FILE`:
    Add this to `FILE`, below the line `TEXT`:
"""

import argparse
import difflib
import os
import re
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

BLOCK = re.compile(r"^```(\w*)\n(.*?)^```$", re.MULTILINE | re.DOTALL)
SAVE = re.compile(r"Save this as `([^`]+)`:$")
ADD = re.compile(r"Add this to `([^`]+)`, below the line `([^`]+)`:$")

HOME_AS_SHOWN = "/home/you"
# What differs from run to run. A duration takes its column's padding along.
MASKS = [
    (re.compile(r"\d{4}-\d\d-\d\d \d\d:\d\d:\d\d"), "<time>"),
    (re.compile(r" +\d+(\.\d+)? ?m?s\b"), " <duration>"),
    (re.compile(r"\b[0-9a-f]{8}\b"), "<id>"),
]


@dataclass
class Command:
    line: str
    output: str


@dataclass
class Edit:
    file: str
    text: str
    below: str | None = None


def steps(page: str) -> Iterator[Command | Edit]:
    for block in BLOCK.finditer(page):
        language, text = block.groups()
        before = " ".join(page[: block.start()].split())
        if language == "console":
            for part in re.split(r"^\$ ", text, flags=re.MULTILINE)[1:]:
                line, _, output = part.partition("\n")
                yield Command(line, output)
        elif save := SAVE.search(before):
            yield Edit(save[1], text)
        elif add := ADD.search(before):
            yield Edit(add[1], text, below=add[2])


class Shell:
    """One bash for a whole page, so that `cd` and variables last from one command to the next."""

    def __init__(self, home: Path, path: str) -> None:
        variables = {name: value for name, value in os.environ.items() if name.startswith("PIP_")}
        variables |= {"HOME": str(home), "PATH": path, "LANG": "C.UTF-8"}
        self.directory = home
        self.process = subprocess.Popen(
            ["bash"], cwd=home, env=variables, stdin=subprocess.PIPE, stdout=subprocess.PIPE, encoding="utf-8"
        )

    def run(self, line: str) -> str:
        assert self.process.stdin and self.process.stdout
        self.process.stdin.write(f"{{ {line}\n}} < /dev/null 2>&1; printf '\\0%s\\n' \"$PWD\"\n")
        self.process.stdin.flush()
        output = ""
        for printed in self.process.stdout:
            text, is_last, directory = printed.partition("\0")
            output += text
            if is_last:
                self.directory = Path(directory.removesuffix("\n"))
                return output
        raise SystemExit(f"the shell ended at `{line}`")


def apply(edit: Edit, directory: Path) -> None:
    file = directory / edit.file
    if edit.below is None:
        file.parent.mkdir(parents=True, exist_ok=True)
        file.write_text(edit.text)
        return
    lines = file.read_text().splitlines(keepends=True)
    places = [number for number, line in enumerate(lines, 1) if line.strip() == edit.below]
    if len(places) != 1:
        raise SystemExit(f"{edit.file} has the line `{edit.below}` {len(places)} times")
    lines.insert(places[0], edit.text)
    file.write_text("".join(lines))


def masked(text: str) -> list[str]:
    for pattern, mask in MASKS:
        text = pattern.sub(mask, text)
    return [line.rstrip() + "\n" for line in text.splitlines()]


def follow(page: Path, home: Path, path: str) -> bool:
    shell = Shell(home, path)
    commands = failures = 0
    with shell.process:
        for step in steps(page.read_text(encoding="utf-8")):
            if isinstance(step, Edit):
                apply(step, shell.directory)
                continue
            commands += 1
            shown = masked(step.output)
            printed = masked(shell.run(step.line).replace(str(home), HOME_AS_SHOWN))
            if shown != printed:
                failures += 1
                print(f"{page}: $ {step.line}")
                sys.stdout.writelines(difflib.unified_diff(shown, printed, "shown", "printed"))
    print(f"{page}: {commands - failures} of {commands} commands print what the page shows")
    return commands > 0 and failures == 0


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--path", default=os.defpath, help="the reader's PATH")
    parser.add_argument("--dist", type=Path, help="the packages, which the reader finds in ~/tenterhook/dist")
    parser.add_argument("pages", type=Path, nargs="+")
    arguments = parser.parse_args()
    results = []
    for page in arguments.pages:
        with tempfile.TemporaryDirectory() as scratch:
            home = Path(scratch).resolve()
            if arguments.dist:
                (home / "tenterhook").mkdir()
                (home / "tenterhook/dist").symlink_to(arguments.dist.resolve())
            results.append(follow(page, home, arguments.path))
    return 0 if all(results) else 1


if __name__ == "__main__":
    sys.exit(main())
