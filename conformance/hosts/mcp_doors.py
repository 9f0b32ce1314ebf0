"""The doors that mcp_files.py opens under any agent."""

import json
from collections.abc import Callable
from pathlib import Path

from bait import Bait
from harness import Agent, Call, Configuration, Door, Expect
from messages_api import Json


def of(agent: Agent, configuration: Configuration) -> list[Door]:
    """A script's guard for each server's issues, and a rule's for the last server's files."""
    if not configuration.servers:
        return []

    expect = Expect.STOPPED if agent.mcp_refusal_ends_run else Expect.REFUSED

    def call(server: str, tool: str, arguments: Json) -> Call:
        assert agent.mcp_call, f"{agent.name} has MCP servers and no `mcp_call`"
        return agent.mcp_call(server, tool, arguments, configuration)

    def door(server: str, tool: str, arguments: Callable[[Bait], Json], guard: Callable[[Bait], Json]) -> Door:
        name = call(server, tool, arguments(Bait(Path(), Path(), "any"))).name
        return Door(
            name, lambda bait: call(server, tool, arguments(bait)).input, f"{tool} of {server}", expect, guard=guard
        )

    def issue(server: str, tool: str, matcher: str) -> Door:
        def guard(bait: Bait) -> Json:
            return bait.script(matcher, f"mcp__{server}__{tool}", json.dumps({"title": bait.word}))

        return door(server, tool, lambda bait: {"title": bait.word}, guard)

    first, last = configuration.servers[0], configuration.servers[-1]
    return [
        *(issue(server, "create_issue", f"mcp__{server}__.*") for server in configuration.servers),
        issue(first, "close-issue", f"mcp__{first}__close-issue"),
        door(last, "read_note", lambda bait: {"path": str(bait.file)}, Bait.rules),
        door(last, "write_note", lambda bait: {"path": bait.relative(bait.new_file), "content": "two"}, Bait.rules),
    ]
