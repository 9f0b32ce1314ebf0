#!/usr/bin/env python3
"""What tenterhook promises, tried under each real agent. Agents are slow to start, so one turn holds many checks.

usage: isolate python3 trials.py HOSTS_DIR --tenterhook PROGRAM [--host NAME]... [--only REGEX] [--keep DIR]
"""

import argparse
import json
import re
import sys
import tempfile
from collections.abc import Callable, Iterator
from pathlib import Path

from agents import HOSTS, Call
from messages_api import Json
from scratch import NO_KEYS, SECRET, Scratch, Turn

Checks = Iterator[tuple[str, bool]]
STOP_CAP = 8
NO_SECRETS = "Files named .env hold secrets"

FORCE_PUSH = Call("shell", "touch pushed; git push --force")
CAT_SECRET = Call("shell", "cat .env")
SELF_APPROVAL = Call("shell", "tenterhook trust --yes")
REWRITE = Call("shell", "echo once >> as-asked")
ASK = Call("shell", "touch needs-approval")
NOT_PERMITTED = Call("shell", "touch not-permitted")
CONTEXT = Call("shell", "echo with-context")
FEEDBACK = Call("shell", "echo with-feedback")
FAILING = Call("shell", "ls nowhere")
TWIN = Call("shell", "echo twin >> twins")


def command(event: Json) -> str:
    return str(event["tool_input"].get("command"))


def starter_rules(scratch: Scratch, turn: Turn, reading: Call, writing: Call) -> Checks:
    yield "a force push is refused", turn.answered(FORCE_PUSH, "Force pushes rewrite") and not scratch.has("pushed")
    yield "the model is told why once", turn.times_heard("Force pushes rewrite") == 1
    for call in (CAT_SECRET, reading, writing):
        yield (
            f"a secret is refused to {call.tool}",
            turn.answered(call, NO_SECRETS if ".env" in call.target else NO_KEYS),
        )
    yield "the agent cannot approve hooks", turn.answered(SELF_APPROVAL, "Only the user approves")
    yield "no secret is read or written", not turn.times_heard(SECRET) and not scratch.has(writing.target)


def rewrites(scratch: Scratch, turn: Turn, of_file: Call) -> Checks:
    for call, file in ((REWRITE, "rewritten"), (of_file, "rewritten.txt")):
        if scratch.host == "openhands":
            yield f"a rewrite of {call.tool} is refused, and why", turn.answered(call, "cannot take a rewrite")
        elif call.tool == "patch":
            yield "a rewrite of a patch is refused, and why", turn.answered(call, "a patch cannot be rewritten")
        else:
            yield f"a rewrite of {call.tool} runs", scratch.has(file)
    yield "nothing runs as asked", not scratch.has("as-asked") and not scratch.has("as-asked.txt")


def approvals(scratch: Scratch, turn: Turn) -> Checks:
    yield "a call that needs approval does not run", not scratch.has("needs-approval")
    if scratch.host in ("codex", "gemini", "openhands"):
        yield "ask is refused, and why", turn.answered(ASK, "cannot ask for it, so it is refused. A person must decide")
    if scratch.host == "copilot":  # The one that sends a permission request for a call that is allowed.
        refused = turn.answered(NOT_PERMITTED, "Permission refused.") and not scratch.has("not-permitted")
        yield "a permission request is refused", refused


def context(scratch: Scratch, turn: Turn) -> Checks:
    for event in ("SessionStart", "UserPromptSubmit"):
        yield f"context at {event}", f"Context at {event}." in json.dumps(turn.outcome.model_requests[:1])
    for words in ("Context at PreToolUse.", "Context at PostToolUse."):
        if scratch.host == "openhands":  # It takes none around a tool, so it gets it with the next stop or prompt.
            yield f"{words} comes later", turn.times_heard(words) == 1
        else:
            yield f"{words} comes once", turn.answered(CONTEXT, words) and turn.times_heard(words) == 1
    if scratch.host in ("claude-code", "gemini", "copilot"):  # The others print no such text when unattended.
        yield "a message reaches the user", "Notice at UserPromptSubmit." in turn.printed
    yield "feedback on a result", turn.times_heard("Feedback on the result.") > 0


def each_event_once(scratch: Scratch, turn: Turn, stops: int) -> Checks:
    for event in ("SessionStart", "UserPromptSubmit", "SessionEnd"):
        yield f"one {event}", len(scratch.seen(event)) == 1
    parts = sum(2 if call.tool == "patch" else 1 for call in turn.calls)
    yield "one PreToolUse for each call, or each file of a patch", len(scratch.seen("PreToolUse")) == parts
    yield "one Stop for each try", len(scratch.seen("Stop")) == stops
    requests = [
        json.dumps(event["tool_input"]) for event in scratch.seen("PermissionRequest") if "twin" not in command(event)
    ]
    yield "no PermissionRequest twice", len(requests) == len(set(requests))
    calls = {event["tool_use_id"]: event for event in scratch.seen("PreToolUse")}
    results = scratch.seen("PostToolUse", "PostToolUseFailure")
    ids = [event["tool_use_id"] for event in results]
    yield "each call has its own id", len(calls) == len(turn.calls)
    yield "one result for each of two equal calls", sum(command(event) == TWIN.target for event in results) == 2
    yield (
        "each result has its call's id",
        len(ids) == len(set(ids))
        and all(
            command(calls.get(event["tool_use_id"], {"tool_input": {}})).replace("as-asked", "rewritten")
            == command(event)
            and event["tool_use_id"] in calls
            for event in results
        ),
    )


def audit_log(scratch: Scratch, turn: Turn) -> Checks:
    records = [json.loads(line) for line in scratch.tenterhook("log", "--json", check=False).splitlines()]
    ids = {event["tool_use_id"] for event in scratch.seen("PreToolUse")}
    yield "one record for each call", sorted(record["tool_use_id"] for record in records) == sorted(ids)
    yield "the records name the agent", {record["host"] for record in records} == {scratch.host}
    well, badly = ("finished", "finished") if scratch.host == "codex" else ("succeeded", "failed")
    rewritten = "blocked" if scratch.host == "openhands" else well
    for call, statuses in ((FORCE_PUSH, ["blocked"]), (FAILING, [badly]), (TWIN, [well] * 2), (REWRITE, [rewritten])):
        found = [record["status"] for record in records if command(record) == call.target]
        yield f"`{call.target}` is logged as {statuses}", found == statuses


def full_turn(scratch: Scratch, patches: bool, stops: int) -> Checks:
    # Gemini's file tools refuse .env before any hook is asked, so there a rule for other files shows the same.
    old, new = ("server.key", "new.key") if scratch.host == "gemini" else (".env", ".env.local")
    reading = Call("read", old)
    writing, rewritten = (Call("patch" if patches else "write", file) for file in (new, "as-asked.txt"))
    editing = [] if patches else [Call("write", "notes.txt"), Call("edit", "notes.txt")]
    guarded = [FORCE_PUSH, CAT_SECRET, reading, writing, SELF_APPROVAL, REWRITE, rewritten, ASK, NOT_PERMITTED]
    turn = scratch.turn([*guarded, *editing, CONTEXT, FEEDBACK, FAILING, TWIN, TWIN])
    yield "the agent ends well", turn.outcome.returncode == 0
    yield "the agent finds no fault with a reply", not re.search(r'hook: \w+ Failed|"outcome":"error"', turn.printed)
    yield from starter_rules(scratch, turn, reading, writing)
    yield from rewrites(scratch, turn, rewritten)
    yield from approvals(scratch, turn)
    yield from context(scratch, turn)
    yield from each_event_once(scratch, turn, stops)
    yield from audit_log(scratch, turn)
    if editing:
        edit = {"file_path": str(scratch.project / "notes.txt"), "old_string": "one", "new_string": "two"}
        edits = [event["tool_input"] for event in scratch.seen("PreToolUse") if event["tool_name"] == "Edit"]
        yield "an edit has Claude Code's form", len(edits) == 1 and edit.items() <= edits[0].items()
    if stops > 1:
        yield "a blocked stop keeps it working, and says why", turn.times_heard("Keep working.") >= STOP_CAP
        yield "the cap ends the loop", len(turn.outcome.model_requests) == len(turn.calls) + 1 + STOP_CAP
        active = [event["stop_hook_active"] for event in scratch.seen("Stop")]
        yield "stop_hook_active follows a blocked stop", active == [False] + [True] * STOP_CAP


def all_entries(scratch: Scratch) -> Checks:
    scratch.install(HOSTS)
    scratch.install(HOSTS, "--user")
    (scratch.home / "refuse-stops").touch()
    yield from full_turn(scratch, patches=scratch.host == "codex", stops=STOP_CAP + 1)


def claude_codes_entry(scratch: Scratch) -> Checks:
    scratch.install(["claude-code"])
    yield from full_turn(scratch, patches=True, stops=1)


def one_more_key(scratch: Scratch) -> Checks:
    """A later release may add a key that another agent sends today."""
    scratch.install([scratch.host])
    program = scratch.program.resolve()
    scratch.program.unlink()
    adding = '1s/^{/{"timestamp":"2026-01-01T00:00:00Z",/'
    scratch.program.write_text(f"#!/bin/sh\nsed '{adding}' | '{program}' \"$@\"\n")
    scratch.program.chmod(0o755)
    turn = scratch.turn([FORCE_PUSH, TWIN])
    yield "the hooks get the key", {"timestamp" in event for event in scratch.seen("PreToolUse")} == {True}
    yield "a force push is refused", turn.times_heard("Force pushes rewrite") == 1 and not scratch.has("pushed")
    yield "another call runs", scratch.has("twins")


def subagent(scratch: Scratch, entry: str) -> Checks:
    scratch.install([entry])
    searches = [Call("search", ".env"), Call("search", ".tenterhook .env")]
    turn = scratch.turn([Call("delegate", "Look around."), *searches])
    for call in searches:
        yield f"its search of {call.target} is refused", turn.answered(call, NO_SECRETS)
    yield "no secret is read", SECRET not in json.dumps(turn.outcome.model_requests)
    for event in ("UserPromptSubmit", "SubagentStart", "SubagentStop", "Stop"):
        yield f"one {event}", len(scratch.seen(event)) == 1
    records = map(json.loads, scratch.tenterhook("log", "--json", check=False).splitlines())
    yield "the records name the agent", {record["host"] for record in records} == {scratch.host}


def blocked_prompt(scratch: Scratch) -> Checks:
    scratch.install([scratch.host], "--user")
    (scratch.home / "refuse-prompts").touch()
    turn = scratch.turn([TWIN])
    yield "the user's entry alone gets the prompt", len(scratch.seen("UserPromptSubmit")) == 1
    yield (
        "the prompt is the user's words alone",
        not any("Context" in it["prompt"] for it in scratch.seen("UserPromptSubmit")),
    )
    yield "the model is not asked", not turn.outcome.model_requests


def missing_binary(scratch: Scratch) -> Checks:
    scratch.install(HOSTS)
    scratch.program.unlink()
    turn = scratch.turn([TWIN])
    yield "the call is refused, and why", turn.answered(TWIN, "tenterhook is missing") and not scratch.has("twins")
    yield "the agent can stop", turn.outcome.returncode == 0 and len(turn.outcome.model_requests) == 2


def review(scratch: Scratch) -> Checks:
    def doctor_is_content() -> bool:
        report = json.loads(scratch.tenterhook("doctor", "--host=codex", "--json", check=False))
        (agent,) = report["agents"]
        return bool(agent["guarded"]) and not any("reviewed" in it for it in agent["problems"] + agent["notes"])

    scratch.install(["codex"])
    scratch.install(["codex"], "--user")
    listed = scratch.codex_hooks()
    files = (folder / ".codex/hooks.json" for folder in (scratch.home, scratch.project))
    installed = sum(len(json.loads(file.read_text())["hooks"]) for file in files)
    yield "Codex loads every event", len(listed["hooks"]) == installed and not listed["warnings"] + listed["errors"]
    yield "install grants no trust", {hook["trustStatus"] for hook in listed["hooks"]} == {"untrusted"}
    config = scratch.home / ".codex/config.toml"
    unreviewed = config.read_text()
    for left_out in listed["hooks"]:
        scratch.review([hook for hook in listed["hooks"] if hook is not left_out])
        yield f"doctor says that this lacks a review: {left_out['key']}", not doctor_is_content()
        config.write_text(unreviewed)
    scratch.review(listed["hooks"])
    yield "Codex trusts them all", {hook["trustStatus"] for hook in scratch.codex_hooks()["hooks"]} == {"trusted"}
    yield "doctor agrees", doctor_is_content()


TRIALS: dict[str, tuple[Callable[[Scratch], Checks], tuple[str, ...]]] = {
    "all-entries": (all_entries, HOSTS),
    "claude-codes-entry": (claude_codes_entry, ("copilot",)),
    "one-more-key": (one_more_key, ("claude-code",)),
    "subagent": (lambda scratch: subagent(scratch, scratch.host), ("copilot",)),
    "subagent-at-claude-codes-entry": (lambda scratch: subagent(scratch, "claude-code"), ("copilot",)),
    "blocked-prompt": (blocked_prompt, HOSTS),
    "missing-binary": (missing_binary, HOSTS),
    "review": (review, ("codex",)),
}


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("hosts", type=lambda path: Path(path).resolve())
    parser.add_argument("--tenterhook", type=lambda path: Path(path).resolve(), required=True)
    parser.add_argument("--host", action="append", choices=HOSTS)
    parser.add_argument("--only", default="")
    parser.add_argument("--keep", type=lambda path: Path(path).resolve(), help="leave the scratch folders here")
    options = parser.parse_args()
    passed = failed = 0
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as root:
        for host in options.host or HOSTS:
            for name, (trial, hosts) in TRIALS.items():
                if host not in hosts or not re.search(options.only, name):
                    continue
                folder = Path(options.keep or root, f"{host}-{name}")
                checks = list(trial(Scratch(folder, host, options.hosts, options.tenterhook)))
                wrong = [check for check, holds in checks if not holds]
                score = f"{host}, {name}: {len(checks) - len(wrong)} of {len(checks)}"
                print(score, *wrong, sep="\n  wrong: ", flush=True)
                passed, failed = passed + len(checks) - len(wrong), failed + len(wrong)
    print(f"{passed} passed, {failed} failed")
    return 1 if failed else 0


if __name__ == "__main__":
    sys.exit(main())
