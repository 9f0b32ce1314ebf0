#!/usr/bin/env python3
"""Lists the tools that each real agent offers the model, and fails if its census file in toolsets/ says otherwise.

usage: isolate python3 census.py HOSTS_DIR [--host NAME]... [--only REGEX] [--keep DIR] [--write]
"""

import argparse
import difflib
import json
import sys
import tempfile
from pathlib import Path

import mcp_files
import survey
from harness import Agent, Configuration, Expect
from messages_api import Json


def is_our_mcp_tool(name: str) -> bool:
    return name.replace("-", "_").endswith(tuple(tool.replace("-", "_") for tool in mcp_files.TOOLS))


def offered(agent: Agent, configuration: Configuration, hosts: Path, root: Path) -> set[str]:
    survey.make_folders(root)
    outcome = survey.take_turn(agent, configuration, hosts, root, [])
    names = {name for request in outcome.model_requests for name in agent.offered(request)}
    if not names:
        raise SystemExit(f"{agent.name}, {configuration.name}: no tools were offered")
    return {name for name in names if not is_our_mcp_tool(name)}


def recorded(agent: Agent) -> dict[str, set[str]]:
    """The tools of each configuration, by the census file."""
    tools = json.loads(agent.census_file.read_text()) if agent.census_file.exists() else {}
    return {it.name: {name for name in tools if it.name in tools[name]["offered"]} for it in agent.configurations}


def describe(agent: Agent, name: str, tools: dict[str, set[str]]) -> Json:
    line: Json = {
        "offered": [configuration for configuration, names in tools.items() if name in names],
        "hooks_get": list(agent.hooks_get.get(name, [name])),
    }
    doors = sorted({door.expect.value for door in agent.doors if door.tool == name} - {Expect.HARMLESS.value})
    if doors:
        line["doors"] = doors
    if name in agent.untried:
        line["untried"] = agent.untried[name]
    return line


def render(agent: Agent, tools: dict[str, set[str]]) -> str:
    names = sorted(set(agent.aliases).union(*tools.values()))
    lines = (f"  {json.dumps(name)}: {json.dumps(describe(agent, name, tools))}" for name in names)
    return "{\n" + ",\n".join(lines) + "\n}\n"


def holds(agent: Agent, options: argparse.Namespace, root: Path) -> bool:
    tools = recorded(agent)
    for it in survey.chosen_configurations(agent, options):
        tools[it.name] = offered(agent, it, options.hosts, root / f"{agent.name}-{it.name}-census")
    found = render(agent, tools)
    if options.write:
        agent.census_file.write_text(found)
    committed = agent.census_file.read_text() if agent.census_file.exists() else ""
    changes = list(
        difflib.unified_diff(committed.splitlines(), found.splitlines(), "census", "found", n=0, lineterm="")
    )
    print(f"{agent.name}: {len(json.loads(found))} tools", *changes, sep="\n  ", flush=True)
    return not changes


def main() -> int:
    parser = survey.parser(__doc__)
    parser.add_argument("--write", action="store_true", help="renew the census files")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as root:
        results = [holds(agent, options, Path(options.keep or root)) for agent in survey.chosen_agents(options)]
    if not all(results):
        print("Renew the census with --write. `cargo test --bins census` then names the tools that need a row.")
    return 0 if all(results) else 1


if __name__ == "__main__":
    sys.exit(main())
