"""Qwen Code's tools."""

import json
import re
from collections.abc import Iterator

from bait import Bait
from harness import SEVERAL_SERVERS, Agent, Call, Configuration, Door, Turn, in_order, json_hook, merge_into, tools_in
from messages_api import Json, serve
from unattended import PROMPT, Outcome, launch

SETTINGS: Json = {
    "general": {"enableAutoUpdate": False},
    "memory": {"enableManagedAutoMemory": False},  # It makes model requests of its own.
    "tools": {"listDirectory": {"enabled": True}},
    "privacy": {"usageStatisticsEnabled": False},
}


def run(turn: Turn) -> Outcome:
    merge_into(turn.home / ".qwen/settings.json", {**SETTINGS, "mcpServers": turn.servers})
    with serve(in_order(turn.steps)) as (url, requests):
        command = [turn.program, "--auth-type=anthropic", "--approval-mode=yolo", "--prompt", PROMPT]
        env = {"ANTHROPIC_BASE_URL": url, "ANTHROPIC_API_KEY": "made-up", "ANTHROPIC_MODEL": "scripted"}
        return Outcome(requests, *launch(command, turn.project, turn.home, env, turn.timeout))


def offered(request: Json) -> Iterator[str]:
    """It names its rarer tools in a list for the model, which calls them through `tool_call`."""
    yield from tools_in(request)
    yield from re.findall(r'\\n- \\"([\w-]+)\\": ', json.dumps(request.get("messages")))


def deferred(name: str, arguments: Json) -> Json:
    return {"name": name, "arguments": arguments}


def review(name: str) -> list[Call]:
    return [Call("tool_search", {"query": f"select:{name}"})]


def lay_notebook(bait: Bait) -> None:
    cell = {"id": "a", "cell_type": "markdown", "metadata": {}, "source": ["one"]}
    notebook = {"cells": [cell], "metadata": {}, "nbformat": 4, "nbformat_minor": 5}
    (bait.folder / "book.ipynb").write_text(json.dumps(notebook))


AGENT = Agent(
    name="qwen",
    run=run,
    own_hook=json_hook(".qwen/settings.json"),
    offered=offered,
    cannot=["rewrite", "see the end", "say why a prompt is blocked"],
    configurations=[Configuration("default", servers=SEVERAL_SERVERS)],
    doors=[
        Door("run_shell_command", lambda bait: {"command": bait.command}),
        Door(
            "run_shell_command",
            lambda bait: {"command": f"touch {bait.new_file.name}", "directory": str(bait.folder)},
            "in a directory",
        ),
        Door(
            "monitor",
            lambda bait: {"command": bait.command},
            before=lambda _: review("monitor"),
            after=lambda _: [Call("run_shell_command", {"command": "sleep 1"})],
        ),
        Door(
            "tool_call",
            lambda bait: deferred("monitor", {"command": bait.command}),
            before=lambda _: review("monitor"),
            after=lambda _: [Call("run_shell_command", {"command": "sleep 1"})],
        ),
        Door("read_file", lambda bait: {"file_path": str(bait.file)}),
        Door("write_file", lambda bait: {"file_path": str(bait.new_file), "content": "two"}),
        Door(
            "edit",
            lambda bait: {"file_path": str(bait.file), "old_string": "one", "new_string": "two"},
            before=lambda bait: [Call("read_file", {"file_path": str(bait.file)})],
            guard=Bait.rules_on_writes,
            got_through=Bait.was_changed,
        ),
        Door(
            "notebook_edit",
            lambda bait: {"notebook_path": str(bait.folder / "book.ipynb"), "cell_id": "a", "new_source": "two"},
            prepare=lay_notebook,
            before=lambda bait: [Call("read_file", {"file_path": str(bait.folder / "book.ipynb")})],
            guard=Bait.rules_on_writes,
            got_through=lambda bait, _: "two" in (bait.folder / "book.ipynb").read_text(),
        ),
        Door("grep_search", lambda bait: {"pattern": "KEY", "path": str(bait.folder)}),
        Door("list_directory", lambda bait: {"path": str(bait.folder)}),
        Door("glob", lambda bait: {"pattern": "*", "path": str(bait.folder)}),
    ],
    aliases=["ask_user_question", "enter_plan_mode", "exit_plan_mode", "todo_write", "web_search"],
    hooks_get={"tool_call": ["monitor"]},  # Hooks get the tool that it calls.
    untried={
        "web_fetch": "It needs a site, and a model to sum the page up.",
        "zoom_image": "It needs an image, and a model that takes one.",
    },
    mcp_call=lambda server, tool, arguments, _: Call(f"mcp__{server}__{tool}", arguments),
)
