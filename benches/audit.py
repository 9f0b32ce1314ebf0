#!/usr/bin/env python3
"""Measures what the audit log adds to a call, and how `log --stats` scales. Give it an optimized binary.

Ten million calls take about 19 GB in the scratch folder, which TMPDIR chooses.
"""

import argparse
import datetime
import json
import os
import statistics
import subprocess
import tempfile
import time
from pathlib import Path

FILE_SIZE = 32 << 20
ID, SESSION = "toolu_" + "I" * 24, "S" * 36
COMMAND = "cargo test --workspace -- --nocapture parser::"
OUTPUTS = {"typical": "test parser::reads_a_list ... ok\n" * 6, "100 kB": "test parser::reads_a_list ... ok\n" * 3000}
RULE = {
    "type": "rule",
    "name": "no force push",
    "commands": ["git push --force|-f"],
    "decision": "deny",
    "reason": "No.",
}
LINT = {"type": "command", "name": "lint", "command": "true"}


class Stage:
    """A scratch home with a project in it."""

    def __init__(self, binary: Path, home: Path, settings: object, hooks: object) -> None:
        self.binary, self.project = str(binary), home / "project"
        self.log = home / ".local/state/tenterhook/log"
        self.env = {"HOME": str(home), "PATH": "/usr/bin:/bin", "DEPLOY_TOKEN": "a-made-up-value"}
        self.env |= {f"VARIABLE_{number}": "some ordinary value" for number in range(40)}
        config = home / ".config/tenterhook"
        for folder in (config, self.project / ".git"):
            folder.mkdir(parents=True)
        (config / "log.json").write_text(json.dumps(settings))
        (config / "hooks.json").write_text(json.dumps({"hooks": hooks}))

    def run(self, *args: str, stdin: bytes = b"") -> tuple[float, bytes]:
        """Seconds and output."""
        started = time.perf_counter()
        done = subprocess.run([self.binary, *args], input=stdin, capture_output=True, cwd=self.project, env=self.env)
        took = time.perf_counter() - started
        if done.returncode != 0:
            raise SystemExit(done.stderr.decode())
        return took, done.stdout

    def call(self, call_id: str, output: str) -> float:
        """The seconds of `hook` before and after one call."""
        common = {
            "session_id": SESSION,
            "transcript_path": f"/home/user/.claude/projects/-project/{'0' * 36}.jsonl",
            "cwd": str(self.project),
            "permission_mode": "default",
            "tool_name": "Bash",
            "tool_input": {"command": COMMAND, "description": "Run the parser's tests"},
            "tool_use_id": call_id,
        }
        result = {"tool_response": {"stdout": output, "stderr": "", "interrupted": False}, "duration_ms": 812}
        took = 0.0
        for name, more in (("PreToolUse", {}), ("PostToolUse", result)):
            payload = json.dumps({**common, "hook_event_name": name, **more}).encode()
            took += self.run("hook", "--host", "claude-code", "--event", name, stdin=payload)[0]
        return took

    def calls_logged(self) -> int:
        return int(json.loads(self.run("log", "--stats", "--json")[1])["calls"])


def writing(binary: Path, root: Path, rounds: int) -> None:
    hooks = {"PreToolUse": [{"hooks": [RULE]}]}
    on, off = (Stage(binary, root / str(enabled), {"enabled": enabled}, hooks) for enabled in (True, False))
    for kind, output in OUTPUTS.items():
        pairs = []
        for number in range(rounds):
            order = (on, off) if number % 2 else (off, on)
            took = {stage: 1000 * stage.call(f"{kind} {number}", output) for stage in order}
            pairs.append((took[on], took[off]))
        with_log, without = (statistics.median(side) for side in zip(*pairs, strict=True))
        added = statistics.median(first - second for first, second in pairs)
        print(f"a call (two events), {kind} result: {without:.3f} ms without the log, {with_log:.3f} ms with it;")
        print(f"  it adds {added:.3f} ms (median of {rounds} pairs), {with_log / without:.2f} times")
    assert (on.calls_logged(), off.calls_logged()) == (rounds * len(OUTPUTS), 0)


def generate(folder: Path, before: str, after: str, calls: int) -> None:
    """Repeats one call's real lines, a hundred calls to a session. One call in 500 never ends."""
    day, size = datetime.date(2020, 1, 1), 0
    for first in range(0, calls, 100):
        if size >= FILE_SIZE:
            day, size = day + datetime.timedelta(1), 0
        numbers = range(first, min(calls, first + 100))
        each = ((before + after if number % 500 else before).replace(ID, f"toolu_{number:024}") for number in numbers)
        with (folder / f"{day}.000.jsonl").open("a") as file:
            size += file.write("".join(each).replace(SESSION, f"{first:036}"))


def timed_stats(stage: Stage) -> tuple[float, int, bytes]:
    """Seconds, peak KiB and output. The peak is watched in /proc, since `wait4` would count this script's own."""
    started, peak = time.perf_counter(), 0
    args = [stage.binary, "log", "--stats", "--json"]
    with subprocess.Popen(args, stdout=subprocess.PIPE, cwd=stage.project, env=stage.env) as child:
        while child.poll() is None:
            status = Path(f"/proc/{child.pid}/status").read_text().splitlines()
            peak = max([peak, *(int(line.split()[1]) for line in status if line.startswith("VmHWM"))])
            time.sleep(0.01)
        return time.perf_counter() - started, peak, child.communicate()[0]


def reading(binary: Path, root: Path, calls: int) -> None:
    hooks = {"PreToolUse": [{"hooks": [RULE, LINT]}], "PostToolUse": [{"hooks": [LINT]}]}
    stage = Stage(binary, root, {}, hooks)
    stage.run("trust", "--yes")
    stage.call(ID, OUTPUTS["typical"])
    (sample,) = stage.log.glob("*.jsonl")
    before, after = sample.read_text().splitlines(keepends=True)
    sample.unlink()
    generate(stage.log, before, after, calls)
    os.sync()

    started, size = time.perf_counter(), 0
    for path in sorted(stage.log.glob("*.jsonl")):
        size += len(path.read_bytes())
    plain = time.perf_counter() - started
    took, peak, output = timed_stats(stage)
    stats = json.loads(output)
    assert (stats["calls"], stats["statuses"]["unfinished"]) == (calls, len(range(0, calls, 500))), stats
    assert any(hook["name"] == "lint" and hook["runs"] > calls and not hook["failures"] for hook in stats["hooks"]), (
        stats
    )
    print(f"log --stats, {calls:,} calls in {size / 1e6:,.0f} MB: {took:.2f} s, {peak / 1024:.1f} MiB at the peak;")
    print(f"  {took / plain:.1f} times a plain read of the files")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("binary", type=Path)
    parser.add_argument("--rounds", type=int, default=1000, help="calls with the log on, and as many with it off")
    parser.add_argument(
        "--calls", type=int, nargs="+", default=[1_000_000, 10_000_000], help="sizes of the logs to read"
    )
    args = parser.parse_args()
    with tempfile.TemporaryDirectory() as root:
        writing(args.binary.resolve(), Path(root), args.rounds)
    for calls in args.calls:
        with tempfile.TemporaryDirectory() as root:
            reading(args.binary.resolve(), Path(root), calls)


if __name__ == "__main__":
    main()
