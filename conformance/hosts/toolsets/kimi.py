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
            **turn.configuration.options,
        }
        return Ending(requests, *launch([turn.program, "--prompt", PROMPT], turn.project, turn.home, env, turn.timeout))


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
    configurations=[Configuration("default", servers=SEVERAL_SERVERS), Configuration("experimental", {"KIMI_CODE_EXPERIMENTAL_FLAG": "1"})],
    doors=[
        Door("Bash", lambda bait: {"command": bait.command}),
    ],
    mcp_call=lambda server, tool, arguments, _: Call(f"mcp__{server}__{tool}", arguments),
)
