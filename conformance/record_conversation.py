"""Records a case that has `rounds`: every event of a whole conversation, and what carried over from one to the next."""

import json
import time

from stage import Json, staged

import claude_code_sdk
from messages_api import text, tool_use
from record_scene import PROBE, person

STOPS = ("Stop", "SubagentStop")
PROBED = ("SessionStart", "UserPromptSubmit", "PreToolUse", "CwdChanged", *STOPS)


def kept_working(events: list[Json], stop: int) -> bool:
    """Whether the agent that wanted to stop is heard of again before the next prompt."""
    for later in events[stop + 1 :]:
        if later["hook_event_name"] == "UserPromptSubmit":
            break
        if later.get("agent_id") == events[stop].get("agent_id"):
            return True
    return False


def observe(case: Json, executable: str) -> tuple[list[Json], Json]:
    """The events, and what came of them."""
    hooks = {name: [{"hooks": [PROBE]}] for name in PROBED} | {"PostToolUse": [{"matcher": "Bash", "hooks": [PROBE]}]}
    flags = ["--settings", json.dumps({"hooks": hooks}), "--allowedTools", "Agent,Bash"]
    with staged(case) as stage:
        rounds = enumerate(stage.fill(case["rounds"]), 1)

        def script(_: Json) -> list[Json]:
            time.sleep(case.get("pace", 0))
            number, call = next(rounds, (0, None))
            return [tool_use(f"toolu_{number}", *call) if call else text("done")]

        env = case.get("env")
        with claude_code_sdk.started(stage.project, stage.home, script, person, executable, flags, env) as talk:
            for prompt in case.get("prompts", ["go"]):
                talk.say(prompt)
        events = [stage.unfill(json.loads(line)) for line in (stage.home / "events").read_text().splitlines()]
    stops = [place for place, event in enumerate(events) if event["hook_event_name"] in STOPS]
    results = [event for event in events if event["hook_event_name"] == "PostToolUse"]
    return events, {
        "kept_working": [kept_working(events, stop) for stop in stops],
        "stop_hook_active": [events[stop]["stop_hook_active"] for stop in stops],
        "echoed": [it["tool_response"]["stdout"] for it in results if it["tool_input"]["command"].startswith("echo ")],
    }
