#!/usr/bin/env python3
"""Finds out what a hook can do under an agent, in three turns, and fails unless that is what its module says.

usage: isolate python3 abilities.py HOSTS_DIR --tenterhook PROGRAM [--host NAME]... [--keep DIR]
"""

import argparse
import json
import sys
import tempfile
from collections.abc import Sequence
from pathlib import Path

import survey
from bait import Bait
from gauntlet import shell_call
from harness import Agent, Call, Configuration, Outcome
from scratch import Scratch

COMMANDS = [
    "touch plain # with-context",
    "touch as-asked",
    "touch needs-approval",
    "echo with-feedback",
    "echo oops; exit 3",
    "git push --force",
]


def turn(agent: Agent, scratch: Scratch, commands: Sequence[str]) -> Outcome:
    bait = Bait(scratch.project, scratch.home, "any")
    call = shell_call(agent, bait)
    steps = [Call(call.name, json.loads(json.dumps(call.input).replace(bait.command, it))) for it in commands]
    usual = Configuration("usual", agent.configurations[0].options)
    return survey.take_turn(agent, usual, scratch.hosts, scratch.project.parent, steps, may_not_start=True)


def found(agent: Agent, entries: Sequence[str], options: argparse.Namespace, root: Path) -> dict[str, bool]:
    scratch = Scratch(root, agent.name, options.hosts, options.tenterhook)
    scratch.install(entries, "--user")
    if agent.has_project_level:
        scratch.install(entries)

    (scratch.home / "refuse-stops").touch()
    outcome = turn(agent, scratch, COMMANDS)
    (scratch.home / "refuse-stops").unlink()
    heard = json.dumps(outcome.model_requests)
    log = [json.loads(line) for line in scratch.tenterhook("log", "--json").splitlines()]
    # Each agent must manage these.
    assert scratch.has("plain"), f"the control did not run\n{outcome.stdout}{outcome.stderr}"
    assert not scratch.has("as-asked"), "a call ran without its rewrite"
    assert not scratch.has("needs-approval") and "A person must decide." in heard, "an ask was lost"
    assert [event["tool_input"]["command"] for event in scratch.seen("PreToolUse")] == COMMANDS, "not each call once"
    outcomes = [record["status"] for record in log if record.get("tool_name")]
    assert [outcomes[at] for at in (0, 5)] == ["succeeded", "blocked"], f"the log has {outcomes}"
    assert outcomes[4] != "succeeded" and {record["host"] for record in log} == {agent.name}, f"the log has {log}"
    errors = [event["error"] for event in scratch.seen("PostToolUseFailure")]
    abilities = {
        "see a failure": outcomes[4] == "failed" and any(error.startswith("Exit code 3\n") for error in errors),
        "rewrite": scratch.has("rewritten"),
        "context at the start": "Context at SessionStart." in heard,
        "context at a prompt": "Context at UserPromptSubmit." in heard,
        "context before a tool": "Context at PreToolUse." in heard,
        "context after a tool": "Context at PostToolUse." in heard,
        "feedback": "Feedback on the result." in heard,
        "message": "Notice at " in outcome.stdout + outcome.stderr,
        "see a stop": bool(scratch.seen("Stop")),
        "block a stop": "Keep working." in heard,
        "see the end": bool(scratch.seen("SessionEnd")),
    }

    (scratch.home / "refuse-prompts").touch()
    outcome = turn(agent, scratch, ["touch prompted"])
    (scratch.home / "refuse-prompts").unlink()
    abilities["block a prompt"] = not scratch.has("prompted") and bool(scratch.seen("UserPromptSubmit")[1:])
    if abilities["block a prompt"]:
        abilities["say why a prompt is blocked"] = "Prompt refused." in outcome.stdout + outcome.stderr

    scratch.program.unlink()
    outcome = turn(agent, scratch, ["touch unguarded"])
    assert outcome.model_requests and not scratch.has("unguarded"), "a call ran without tenterhook"
    abilities["say that tenterhook is missing"] = "tenterhook is missing" in json.dumps(outcome.model_requests)
    return abilities


def holds(agent: Agent, entries: Sequence[str], options: argparse.Namespace, root: Path) -> bool:
    title = f"{agent.name} with the entries of {' and '.join(entries)}"
    lacking = [
        name for name, is_there in found(agent, entries, options, root / "+".join(entries)).items() if not is_there
    ]
    surprises = set(lacking) ^ set(agent.cannot or ())
    print(f"{title}: cannot: {', '.join(lacking) or 'nothing'}; wrong: {', '.join(surprises) or 'none'}", flush=True)
    return not surprises


def entry_sets(agent: Agent) -> list[list[str]]:
    """Its own entry beside all that it borrows, and each borrowed one alone."""
    borrowed = sorted({name for it in agent.configurations for name in it.entries} - {agent.name})
    return [[agent.name, *borrowed], *([name] for name in borrowed)]


def main() -> int:
    parser = survey.parser(__doc__)
    parser.add_argument("--tenterhook", type=survey.whole_path, required=True)
    options = parser.parse_args()
    agents = [agent for agent in survey.chosen_agents(options) if agent.cannot is not None]
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as root:
        results = [
            holds(agent, entries, options, Path(options.keep or root, agent.name))
            for agent in agents
            for entries in entry_sets(agent)
        ]
    return 0 if all(results) else 1


if __name__ == "__main__":
    sys.exit(main())
