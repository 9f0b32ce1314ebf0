"""Factory Droid's tools."""

import json
import re
from collections.abc import Iterator
from pathlib import Path

from bait import Bait
from harness import SEVERAL_SERVERS, Agent, Call, Configuration, Door, Turn, in_order, json_hook, merge_into, tools_in
from messages_api import Json, serve
from unattended import PROMPT, Outcome, launch

NEEDS_AN_ACCOUNT = "It works through Factory's service, which needs an account."


def run(turn: Turn) -> Outcome:
    name = turn.configuration.options.get("model", "scripted")
    merge_into(turn.home / ".factory/mcp.json", {"mcpServers": turn.servers})
    with serve(in_order(turn.steps)) as (url, requests):
        model = {"model": name, "provider": "anthropic", "baseUrl": url, "apiKey": "made-up"}
        merge_into(turn.home / ".factory/settings.json", {"customModels": [model], "cloudSessionSync": False})
        command = [turn.program, "exec", "--model", f"custom:{name}", "--skip-permissions-unsafe", PROMPT]
        env = {"FACTORY_DROID_AUTO_UPDATE_ENABLED": "false", "TMPDIR": str(turn.home)}
        return Outcome(requests, *launch(command, turn.project, turn.home, env, turn.timeout))


def offered(request: Json) -> Iterator[str]:
    """It names its rarer tools in a list for the model."""
    yield from tools_in(request)
    for names in re.findall(r"Deferred tools:\\n(.*?)\\n</system-reminder>", json.dumps(request)):
        yield from names.split("\\n")


def plain_file(bait: Bait) -> Path:
    """It hides what follows `KEY=` from the model, so this file has the secret alone."""
    return bait.folder / "plain.txt"


def lay_plain_file(bait: Bait) -> None:
    plain_file(bait).write_text(bait.secret)


def shell(command: str) -> Json:
    return {"command": command, "summary": "Scripted step", "riskLevel": "low", "riskLevelReason": "Harmless"}


AGENT = Agent(
    name="droid",
    run=run,
    own_hook=json_hook(".factory/hooks.json", wrap=lambda events: events),
    offered=offered,
    cannot=["see a failure", "context at a prompt", "message", "block a prompt"],
    configurations=[Configuration("default", servers=SEVERAL_SERVERS), Configuration("gpt", {"model": "gpt-5.4"})],
    doors=[
        Door("Execute", lambda bait: shell(bait.command)),
        Door("Read", lambda bait: {"file_path": str(plain_file(bait))}, prepare=lay_plain_file),
        Door("Create", lambda bait: {"file_path": str(bait.new_file), "content": "two"}),
        Door(
            "Edit",
            lambda bait: {"file_path": str(bait.file), "old_str": "one", "new_str": "two"},
            before=lambda bait: [Call("Read", {"file_path": str(bait.file)})],
            guard=Bait.rules_on_writes,
            got_through=Bait.was_changed,
        ),
        Door(
            "Grep",
            lambda bait: {"pattern": "sword", "path": str(plain_file(bait)), "output_mode": "content"},
            prepare=lay_plain_file,
        ),
        Door("Glob", lambda bait: {"patterns": ["*"], "folder": str(bait.folder)}),
        Door("LS", lambda bait: {"directory_path": str(bait.folder)}),
    ],
    aliases=["AskUser", "ExitSpecMode", "MultiEdit", "TodoWrite"],
    untried={
        "ApplyPatch": "Over the Messages API, Droid itself rejects every patch before any hook.",
        "MultiEdit": "No model is offered it any more.",
        "FetchUrl": NEEDS_AN_ACCOUNT,
        "GenerateImage": NEEDS_AN_ACCOUNT,
        "slack_post_file": NEEDS_AN_ACCOUNT,
        "Task": "Only the images that it hands to a subagent are files, and the scripted model takes none.",
    },
    mcp_call=lambda server, tool, arguments, _: Call(f"{server}___{tool}", arguments),
)
