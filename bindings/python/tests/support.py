import json
import subprocess
import time
from pathlib import Path

from tenterhook import Event

REPOSITORY = Path(__file__).resolve().parents[3]
LS = Event.pre_tool_use("Bash", {"command": "ls"}, tool_use_id="toolu_1")
DENIAL = {
    "hookSpecificOutput": {
        "hookEventName": "PreToolUse",
        "permissionDecision": "deny",
        "permissionDecisionReason": "Not here.",
    }
}
# Leaves the id of a grandchild in the file `pid`, and waits for it.
SLEEPER = "sleep 300 & echo $! > pid.new; mv pid.new pid; wait"


def settings(command, event="PreToolUse", **fields):
    return {"hooks": {event: [{"hooks": [{"type": "command", "command": command, **fields}]}]}}


def specific(event="PreToolUse", **fields):
    return {"hookSpecificOutput": {"hookEventName": event, **fields}}


def write(path, content):
    Path(path).parent.mkdir(parents=True, exist_ok=True)
    Path(path).write_text(content if isinstance(content, str) else json.dumps(content))


def lines(path):
    return [json.loads(line) for line in Path(path).read_text().splitlines()]


def eventually(condition):
    deadline = time.monotonic() + 60
    while not condition():
        assert time.monotonic() < deadline, "it never happened"
        time.sleep(0.01)


def sleeper():
    eventually(Path("pid").exists)
    return int(Path("pid").read_text())


def is_running(pid):
    state = subprocess.run(["ps", "-o", "stat=", "-p", str(pid)], capture_output=True, text=True).stdout.strip()
    return bool(state) and not state.startswith("Z")


def assert_ends(pid):
    eventually(lambda: not is_running(pid))
