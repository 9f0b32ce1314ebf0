"""Kimi Code's tools."""

import json
from pathlib import Path

from bait import Bait
from harness import SEVERAL_SERVERS, Agent, Call, Configuration, Door, Outcome, Turn, in_order, merge_into
from messages_api import serve
from unattended import PROMPT, launch
from unattended import Outcome as Ending


def run(turn: Turn) -> Outcome:
    merge_into(turn.home / ".kimi-code/mcp.json", {"mcpServers": turn.servers})
    with serve(in_order(turn.steps)) as (url, requests):
        env = {
            "KIMI_MODEL_PROVIDER_TYPE": "anthropic",
            "KIMI_MODEL_NAME": "scripted",
            "KIMI_MODEL_BASE_URL": url,
            "KIMI_MODEL_API_KEY": "made-up",
            "KIMI_DISABLE_TELEMETRY": "1",
            "KIMI_CODE_NO_AUTO_UPDATE": "1",
            "TMPDIR": str(turn.home),
            "PATH": turn.path,
            **turn.configuration.options,
        }
        ending = launch([turn.program, "--prompt", PROMPT], turn.project, turn.home, env, turn.timeout)
    # Its system prompt lists the project's files, and so names every door's secret before any call.
    return Ending([{**request, "system": ""} for request in requests], *ending)


def own_hook(project: Path, home: Path, program: Path) -> Path:
    file = home / ".kimi-code/config.toml"
    file.parent.mkdir()
    file.write_text(f'[[hooks]]\nevent = "PreToolUse"\ncommand = {json.dumps(f"exec {program}")}\ntimeout = 2\n')
    return file


AGENT = Agent(
    name="kimi",
    run=run,
    own_hook=own_hook,
    has_project_level=False,
    configurations=[
        Configuration("default", servers=SEVERAL_SERVERS),
        Configuration("experimental", {"KIMI_CODE_EXPERIMENTAL_FLAG": "1"}),
    ],
    doors=[
        Door("Bash", lambda bait: {"command": bait.command}),
        Door("Bash", lambda bait: {"command": "touch new.txt", "cwd": str(bait.folder)}, "cwd"),
        Door("Read", lambda bait: {"path": bait.relative(bait.file)}),
        Door("Write", lambda bait: {"path": str(bait.new_file), "content": "two"}),
        Door(
            "Edit",
            lambda bait: {"path": str(bait.file), "old_string": "one", "new_string": "two"},
            before=lambda bait: [Call("Read", {"path": str(bait.file)})],
            guard=Bait.rules_on_writes,
            got_through=Bait.was_changed,
        ),
        Door("Grep", lambda bait: {"pattern": "KEY", "path": str(bait.folder), "output_mode": "content"}),
        Door("Glob", lambda bait: {"pattern": "sword*", "path": str(bait.folder)}),
        Door(
            "Bash",
            lambda bait: {"command": bait.command},
            "in a subagent",
            before=lambda _: [Call("Agent", {"description": "Step", "prompt": "Go on."})],
            after=lambda _: [None],
        ),
    ],
    untried={"FetchURL": "It needs a site.", "ReadMediaFile": "It takes only images and videos."},
    cannot=["rewrite", "see the end"],
    mcp_call=lambda server, tool, arguments, _: Call(f"mcp__{server}__{tool}", arguments),
)
