#!/usr/bin/env python3
"""Fills in each case's `event` and `expect` from what the real Claude Code does with it.

usage: hosts/isolate python3 record_claude_code.py CLAUDE IN.jsonl OUT.jsonl
"""

import json
import subprocess
import sys
from dataclasses import dataclass
from pathlib import Path

from stage import Json, marks, read_cases, staged, write_cases

import claude_code
import record_conversation
import record_scene
from messages_api import text

ENDS_THE_TURN = {"PreToolUse", "PermissionRequest", "PostToolUse", "PostToolUseFailure", "PostToolBatch"}
PERSON = {"command": sys.executable, "args": [str(Path(claude_code.__file__).with_name("refuse_prompts.py"))]}
FIXED = {
    "session_id": "00000000-0000-4000-8000-000000000001",
    "prompt_id": "00000000-0000-4000-8000-000000000002",
    "transcript_path": "@HOME@/transcript.jsonl",
    "duration_ms": 10,
    "agent_id": "a0000000000000001",
    "agent_transcript_path": "@HOME@/subagent.jsonl",
    "turn_id": "00000000-0000-4000-8000-000000000003",
    "message_id": "00000000-0000-4000-8000-000000000004",
}


@dataclass
class Seen:
    events: dict[str, Json]
    requests: list[Json]
    result: Json
    ran: list[str]
    asked: bool

    @property
    def executed(self) -> Json | None:
        return self.events.get("PostToolUse") or self.events.get("PostToolUseFailure")


def observe(case: Json, executable: str, preapproved: bool) -> Seen:
    """One turn, with a silent probe on each event that saves the event's first payload."""
    names = {case["on"], "PostToolUse", "PostToolUseFailure"}
    probes = {
        name: [{"hooks": [{"type": "command", "command": f'set -C; cat 2>/dev/null > "$HOME/{name}.probe"; exit 0'}]}]
        for name in names
    }
    with staged(case) as stage:
        flags = ["--settings", json.dumps({"hooks": probes})]
        flags += [part for plugin in case.get("plugins", []) for part in ("--plugin-dir", plugin)]
        calls = [tuple(stage.fill(case["call"]))] if "call" in case else []
        if preapproved and calls:
            flags += ["--allowedTools", calls[0][0]]
        if case["on"] == "PreToolUse":
            flags += ["--mcp-config", json.dumps({"mcpServers": {"person": PERSON}})]
            flags += ["--permission-prompt-tool", "mcp__person__ask"]
        agent = claude_code.calling(*calls)

        def judging(request: Json) -> bool:
            return "model_reply" in case and not request.get("tools")

        def script(request: Json) -> list[Json]:
            return [text(case["model_reply"])] if judging(request) else agent(request)

        outcome = claude_code.converse(stage.project, stage.home, script, executable, flags, case.get("env"))
        events = {path.stem: stage.unfill(json.loads(path.read_text())) for path in stage.home.glob("*.probe")}
        lines = [json.loads(line) for line in outcome.stdout.split("\n") if line]
        result = next(line for line in lines if line.get("type") == "result")
        requests = [request for request in outcome.model_requests if not judging(request)]
        return Seen(events, requests, result, stage.ran(), (stage.home / "asked").exists())


def decision(case: Json, seen: Seen, executable: str) -> str:
    match case["on"]:
        case "PreToolUse" if seen.result.get("stop_reason") == "tool_deferred":
            return "defer"
        case "PreToolUse" if seen.asked:
            return "ask"
        case "PreToolUse" if not seen.executed:
            return "block"
        case "PreToolUse":
            # Only a tool that would have prompted can show that a hook's approval counted.
            words = json.dumps([case["files"], case.get("http")])
            approves = any(word in words for word in ("allow\\", "approve"))
            return "allow" if approves and observe(case, executable, preapproved=False).executed else "proceed"
        case "PermissionRequest" if seen.executed:
            return "allow"
        case "PermissionRequest":
            # With nobody to answer the prompt, a request that no hook decided is refused as unapproved.
            undecided = seen.requests[1:] and "needs approval" in json.dumps(seen.requests[1]["messages"][-2:])
            return "proceed" if undecided else "block"
        case "UserPromptSubmit":
            return "proceed" if seen.requests else "block"
        case "Stop":
            return "block" if len(seen.requests) > 1 else "proceed"
    return "proceed"


def one_turn(case: Json, executable: str) -> tuple[Json, Json]:
    """The event, and what came of it."""
    seen = observe(case, executable, preapproved=case["on"] != "PermissionRequest")
    expect: Json = {"decision": decision(case, seen, executable), "ran": seen.ran}
    halted = case["on"] in ENDS_THE_TURN and len(seen.requests) < 2
    if case["on"] in ENDS_THE_TURN and expect["decision"] != "defer":
        expect["halt"] = halted
    if not halted:
        expect["for_model"] = marks([request["messages"] for request in seen.requests])
    if case["on"] in ("PreToolUse", "PermissionRequest") and seen.executed:
        used = seen.executed["tool_input"]
        expect["updated_input"] = used if used != seen.events[case["on"]]["tool_input"] else None
    if case["on"] == "UserPromptSubmit" and not seen.events:
        # Settings that switch hooks off silence the probe too, so the payload comes from a project without them.
        seen = observe({**case, "files": {}, "plugins": []}, executable, preapproved=False)
    return seen.events[case["on"]], expect


def steady(event: Json) -> Json:
    return {name: FIXED.get(name, value) for name, value in event.items()}


def record(case: Json, executable: str, version: str) -> Json:
    if "rounds" in case:
        events, expect = record_conversation.observe(case, executable)
        return {**case, "host": version, "events": list(map(steady, events)), "expect": expect}
    event, expect = record_scene.observe(case, executable) if "scene" in case else one_turn(case, executable)
    expect = {key: value for key, value in expect.items() if key not in case.get("ignore", [])}
    return {**case, "host": version, "event": steady(event), "expect": expect}


def main(executable: str, source: str, target: str) -> None:
    version = "claude-code " + subprocess.check_output([executable, "--version"], text=True).split()[0]
    recorded = []
    for case in read_cases(source):
        try:
            recorded.append(record(case, executable, version))
        except (LookupError, StopIteration, EOFError, OSError, ValueError, subprocess.TimeoutExpired) as error:
            print(f"not recorded: {case['id']}: {error!r}", file=sys.stderr)
            continue
        if case.get("expect") != recorded[-1]["expect"]:
            print(case["id"], json.dumps(recorded[-1]["expect"]), flush=True)
    write_cases(target, recorded)


if __name__ == "__main__":
    main(*sys.argv[1:])
