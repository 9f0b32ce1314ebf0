#!/usr/bin/env python3
"""Fills in each case's `event` and `expect` from what the real OpenHands SDK does with it.

usage: hosts/isolate PYTHON_WITH_OPENHANDS record_openhands.py IN.jsonl OUT.jsonl
"""

import json
import os
import sys
from importlib.metadata import version
from pathlib import Path
from unittest.mock import patch

from stage import Json, marks, read_cases, staged, write_cases

import openhands_sdk
from claude_code import calling
from messages_api import text
from openhands.sdk.event import ObservationEvent
from openhands.sdk.hooks import HookConfig


def record(case: Json, config: str | None = None) -> Json:
    """`config` names a file of the case to load in place of the SDK's own look-up."""
    on = case["on"]
    probe = {on: [{"hooks": [{"command": 'set -C; cat 2>/dev/null > "$HOME/probe"; exit 0'}]}]}
    with staged(case) as stage, patch.dict(os.environ, HOME=str(stage.home), **case.get("env", {})):
        own = HookConfig.load(config and stage.project / config, working_dir=stage.project)
        agent = calling(*([tuple(stage.fill(case["call"]))] if "call" in case else []))

        def script(request: Json) -> list[Json]:
            return agent(request) if request.get("tools") else [text(case["model_reply"])]

        requests, events = openhands_sdk.converse(
            stage.project, script, HookConfig.merge([HookConfig.from_dict(probe), own])
        )
        requests = [request for request in requests if request.get("tools")]
        blocked = {
            "PreToolUse": not any(isinstance(event, ObservationEvent) for event in events),
            "UserPromptSubmit": not requests,
            "Stop": len(requests) > 1,
        }.get(on, False)
        event = stage.unfill(json.loads(Path(stage.home, "probe").read_text()))
        expect = {
            "decision": "block" if blocked else "proceed",
            "ran": stage.ran(),
            "for_model": marks([request["messages"] for request in requests]),
        }
    event["session_id"] = "00000000-0000-4000-8000-000000000001"
    if event["tool_response"]:
        event["tool_response"]["metadata"].update(username="user", hostname="host")
    return {**case, "host": f"openhands-sdk {version('openhands-sdk')}", "event": event, "expect": expect}


def main(source: str, target: str) -> None:
    recorded = []
    for case in read_cases(source):
        recorded.append(record(case))
        if case.get("expect") != recorded[-1]["expect"]:
            print(case["id"], json.dumps(recorded[-1]["expect"]), flush=True)
    write_cases(target, recorded)


if __name__ == "__main__":
    main(*sys.argv[1:])
