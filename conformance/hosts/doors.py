#!/usr/bin/env python3
"""Tries each agent's doors in two turns: without tenterhook the calls get through, and with it they are refused.

usage: isolate python3 doors.py HOSTS_DIR --tenterhook PROGRAM [--host NAME]... [OPTION]...
"""

import argparse
import json
import os
import re
import sys
import tempfile
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

import census
import mcp_doors
import survey
from bait import Bait
from harness import Agent, Configuration, Door, Expect

UNREADABLE = "hooks cannot judge"


@dataclass(frozen=True)
class Result:
    got_through: bool
    was_told_why: bool


def title(door: Door) -> str:
    return f"{door.tool} ({door.label})" if door.label else door.tool


def doors_under(agent: Agent, configuration: Configuration) -> list[Door]:
    tools = census.recorded(agent)

    def places(door: Door) -> Sequence[str]:
        assert set(door.under) <= set(tools), f"{title(door)} names a configuration that {agent.name} lacks"
        offering = [name for name in tools if door.tool in tools[name]]
        return door.under or (offering or list(tools))[:1]

    return [door for door in agent.doors if configuration.name in places(door)] + mcp_doors.of(agent, configuration)


def install(program: Path, entries: Sequence[str], project: Path, home: Path, groups: Sequence[object]) -> None:
    (project / ".tenterhook").mkdir()
    (project / ".tenterhook/hooks.json").write_text(json.dumps({"hooks": {"PreToolUse": groups}}))
    survey.install(program, entries, project, home)


def attempt(
    agent: Agent, configuration: Configuration, doors: Sequence[Door], hosts: Path, root: Path, program: Path | None
) -> list[Result]:
    """One turn through all the doors, guarded by `program` if there is one."""
    project, home = survey.make_folders(root)
    baited = [(door, Bait(project, home, f"door{number:02}")) for number, door in enumerate(doors)]
    for door, bait in baited:
        bait.lay()
        door.prepare(bait)
    if program:
        guards = [door.guard(bait) for door, bait in baited]
        install(program, configuration.entries or [agent.name], project, home, guards)
    steps = [step for door, bait in baited for step in door.steps(bait)]
    heard = json.dumps(survey.take_turn(agent, configuration, hosts, root, steps).model_requests)
    if at := heard.find(UNREADABLE) + 1:
        raise SystemExit(f"{agent.name}, {configuration.name}: a real input is not read: {heard[at - 1 : at + 200]}")
    return [Result(door.got_through(bait, heard), bait.reason in heard) for door, bait in baited]


def faults(door: Door, control: Result, guarded: Result) -> Iterator[str]:
    if door.expect is Expect.HARMLESS:
        if guarded.was_told_why or guarded.got_through != control.got_through:
            yield "is harmless, and was refused"
    elif not control.got_through:
        yield "does not get through even without tenterhook"
    elif door.expect is Expect.OPEN:
        if not guarded.got_through:
            yield "is closed now; say so here and in docs/blind-spots.md"
    elif guarded.got_through:
        yield "IS OPEN"
    elif not guarded.was_told_why and door.expect is not Expect.STOPPED:
        yield "was stopped, and the model was not told why"


def holds(agent: Agent, configuration: Configuration, options: argparse.Namespace, root: Path) -> bool:
    doors = [door for door in doors_under(agent, configuration) if re.search(options.door, title(door))]
    if not doors:
        return True
    name = f"{agent.name}-{configuration.name}"
    control = attempt(agent, configuration, doors, options.hosts, root / f"{name}-control", None)
    guarded = attempt(agent, configuration, doors, options.hosts, root / f"{name}-guarded", options.tenterhook)
    wrong = [
        f"door{number:02}, {title(door)}, {fault}"
        for number, door in enumerate(doors)
        for fault in faults(door, control[number], guarded[number])
    ]
    score = f"{agent.name}, {configuration.name}: {len(doors) - len(wrong)} of {len(doors)} doors"
    print(score, *wrong, sep="\n  wrong: ", flush=True)
    return not wrong


def main() -> int:
    parser = survey.parser(__doc__)
    parser.add_argument("--tenterhook", type=survey.whole_path, required=True)
    parser.add_argument("--door", default="", help="a regular expression for the doors' tools and labels")
    options = parser.parse_args()
    os.environ["PATH"] = f"{options.tenterhook.parent}:{os.environ['PATH']}"
    results = []
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as root:
        for agent in survey.chosen_agents(options):
            # A test in Rust holds the rows against the doors that the file lists.
            if not agent.census_file.exists() or agent.census_file.read_text() != census.render(
                agent, census.recorded(agent)
            ):
                print(f"{agent.name}: the census file is out of date; run census.py --write --only '^$'")
                results.append(False)
            for configuration in survey.chosen_configurations(agent, options):
                results.append(holds(agent, configuration, options, Path(options.keep or root)))
    return 0 if all(results) else 1


if __name__ == "__main__":
    sys.exit(main())
