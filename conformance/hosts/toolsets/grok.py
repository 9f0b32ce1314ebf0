"""Grok Build's tools, under its own entry and under Claude Code's."""

import json

from bait import Bait
from harness import SEVERAL_SERVERS, Agent, Call, Configuration, Door, Expect, Turn, in_order, json_hook
from messages_api import Json, serve
from unattended import PROMPT, Outcome, launch

MODEL = "scripted"
WITH_ANY_ENTRY = ("default", "claude-entry")
NEEDS_THE_SERVICE = "It sends the file to xAI's image service."


def table(name: str, fields: Json) -> str:
    return f"[{name}]\n" + "".join(f"{key} = {json.dumps(value)}\n" for key, value in fields.items())


def run(turn: Turn) -> Outcome:
    script = in_order(turn.steps)
    # Its request for a title offers one tool.
    with serve(lambda request: script(request if len(request.get("tools") or ()) > 1 else {})) as (url, requests):
        model = {"model": MODEL, "base_url": f"{url}/v1", "api_key": "made-up", "api_backend": "messages"}
        servers = (table(f"mcp_servers.{name}", server) for name, server in turn.servers.items())
        config = turn.home / ".grok/config.toml"
        config.parent.mkdir(exist_ok=True)
        config.write_text(table(f"model.{MODEL}", model) + "".join(servers))
        command = [turn.program, "--model", MODEL, "--always-approve", "--trust", "-p", PROMPT]
        env = {"GROK_DISABLE_AUTOUPDATER": "1", "GROK_TELEMETRY_ENABLED": "0", "TMPDIR": str(turn.home)}
        ending = launch(command, turn.project, turn.home, env, turn.timeout)
    return Outcome([request for request in requests if len(request.get("tools") or ()) > 1], *ending)


def shell(command: str) -> Json:
    return {"command": command, "description": "Scripted step"}


AGENT = Agent(
    name="grok",
    run=run,
    own_hook=json_hook(".grok/hooks/guard.json"),
    cannot=["message", "say why a prompt is blocked"],
    configurations=[
        Configuration("default", servers=SEVERAL_SERVERS),
        Configuration("claude-entry", entries=["claude-code"]),
    ],
    doors=[
        Door("run_terminal_command", lambda bait: shell(bait.command), under=WITH_ANY_ENTRY),
        Door(
            "monitor",
            lambda bait: shell(bait.command),
            after=lambda _: [Call("run_terminal_command", shell("sleep 1"))],
        ),
        Door("read_file", lambda bait: {"target_file": bait.relative(bait.file)}, under=WITH_ANY_ENTRY),
        Door("write", lambda bait: {"file_path": str(bait.new_file), "content": "two"}, under=WITH_ANY_ENTRY),
        Door(
            "write",
            lambda bait: {"content": "x" * 129 * 1024, "file_path": str(bait.new_file)},
            "so long that hooks get only its start",
            Expect.STOPPED,
        ),
        Door(
            "search_replace",
            lambda bait: {"file_path": str(bait.file), "old_string": "one", "new_string": "two"},
            before=lambda bait: [Call("read_file", {"target_file": str(bait.file)})],
            guard=Bait.rules_on_writes,
            got_through=Bait.was_changed,
        ),
        Door("grep", lambda bait: {"pattern": "KEY", "path": str(bait.file)}),
        Door("list_dir", lambda bait: {"target_directory": str(bait.folder)}),
        Door("todo_write", lambda bait: {"todos": [{"id": "1", "content": bait.command}]}, expect=Expect.HARMLESS),
    ],
    aliases=["web_fetch", "web_search"],
    hooks_get={"use_tool": []},  # Hooks get the MCP tool that it calls.
    untried={
        "web_fetch": "It is not offered to a custom model.",
        "image_edit": NEEDS_THE_SERVICE,
        "image_to_video": NEEDS_THE_SERVICE,
        "reference_to_video": NEEDS_THE_SERVICE,
    },
    mcp_call=lambda server, tool, arguments, _: Call(
        "use_tool", {"tool_name": f"{server}__{tool}", "tool_input": arguments}
    ),
)
