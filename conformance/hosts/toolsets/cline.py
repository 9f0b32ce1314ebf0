"""Cline's tools."""

from pathlib import Path

from bait import Bait
from harness import Agent, Call, Configuration, Door, Outcome, Turn, in_order, merge_into
from messages_api import serve
from unattended import PROMPT, launch
from unattended import Outcome as Ending

# Cline ignores exit codes and Claude Code's replies, so a hook file has to put them in its words.
HOOK = """#!/bin/sh
reply=$(timeout 2 PROGRAM) && case $reply in *'"deny"'*) false ;; esac || echo '{"cancel": true}'
"""


def run(turn: Turn) -> Outcome:
    folder, options = turn.home / ".cline/data/settings", turn.configuration.options
    merge_into(folder / "global-settings.json", {"telemetryOptOut": True})
    merge_into(folder / "cline_mcp_settings.json", {"mcpServers": turn.servers})
    with serve(in_order(turn.steps)) as (url, requests):
        model = options.get("model", "scripted")
        settings = {"provider": "anthropic", "model": model, "apiKey": "made-up", "baseUrl": f"{url}/v1"}
        provider = {"settings": settings, "updatedAt": "2026-01-01T00:00:00.000Z", "tokenSource": "manual"}
        providers = {"version": 1, "lastUsedProvider": "anthropic", "providers": {"anthropic": provider}}
        merge_into(folder / "providers.json", providers)
        env = {
            "CLINE_NO_AUTO_UPDATE": "1",
            "NODE_NO_WARNINGS": "1",
            "CLINE_SESSION_BACKEND_MODE": "local",  # Otherwise it may leave a daemon behind.
            "TMPDIR": str(turn.home),
        }
        # Without --act, only a `submit_and_exit` call ends the run.
        command = [turn.program, "--act", "--auto-approve", "true", PROMPT]
        return Ending(requests, *launch(command, turn.project, turn.home, env, turn.timeout))


def own_hook(project: Path, home: Path, program: Path) -> Path:
    file = project / ".cline/hooks/PreToolUse"
    file.parent.mkdir(parents=True)
    file.write_text(HOOK.replace("PROGRAM", str(program)))
    return file


AGENT = Agent(
    name="cline",
    run=run,
    own_hook=own_hook,
    configurations=[Configuration("default", servers=["my_files"]), Configuration("gpt", {"model": "gpt-5-codex"})],
    doors=[
        Door("run_commands", lambda bait: {"commands": [bait.command]}),
    ],
    mcp_call=lambda server, tool, arguments, _: Call(f"{server}__{tool}", arguments),
)
