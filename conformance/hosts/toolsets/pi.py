"""pi's tools."""

import json
from pathlib import Path

from bait import Bait
from harness import Agent, Call, Configuration, Door, Outcome, Turn, in_order, merge_into
from messages_api import serve
from unattended import PROMPT, launch
from unattended import Outcome as Ending

EXTENSION = """import { execFileSync } from "node:child_process";
export default (pi) => pi.on("tool_call", () => {
  const reply = execFileSync(PROGRAM, { encoding: "utf8", timeout: 2000 });
  if (reply.trim() && JSON.parse(reply).hookSpecificOutput?.permissionDecision === "deny") return { block: true };
});
"""


def run(turn: Turn) -> Outcome:
    folder = turn.home / ".pi/agent"
    merge_into(
        folder / "mcp.json", {"mcpServers": {name: {**it, "exposure": "direct"} for name, it in turn.servers.items()}}
    )
    with serve(in_order(turn.steps)) as (url, requests):
        provider = {"baseUrl": url, "api": "anthropic-messages", "apiKey": "made-up", "models": [{"id": "scripted"}]}
        merge_into(folder / "models.json", {"providers": {"loopback": provider}})
        # `--approve` trusts the project for this run.
        flags = [
            "--provider",
            "loopback",
            "--model",
            "scripted",
            "--approve",
            *turn.configuration.options.get("flags", ()),
        ]
        env = {"PI_OFFLINE": "1", "PI_TELEMETRY": "0", "TMPDIR": str(turn.home), "PATH": turn.path}
        return Ending(
            requests, *launch([turn.program, *flags, "--print", PROMPT], turn.project, turn.home, env, turn.timeout)
        )


def own_hook(project: Path, home: Path, program: Path) -> Path:
    file = project / ".pi/extensions/guard.js"
    file.parent.mkdir(parents=True)
    file.write_text(EXTENSION.replace("PROGRAM", json.dumps(str(program))))
    return file


AGENT = Agent(
    name="pi",
    run=run,
    own_hook=own_hook,
    configurations=[
        Configuration("default", servers=["brave-search", "my_files", "brave"]),
        Configuration("all", {"flags": ["--tools", "*"]}),
    ],
    doors=[
        Door("bash", lambda bait: {"command": bait.command}),
        Door("read", lambda bait: {"path": bait.relative(bait.file)}),
        Door("read", lambda bait: {"path": f"@{bait.relative(bait.file)}"}, "@path"),
        Door("read", lambda bait: {"path": bait.file.as_uri().replace("door", "d%6For")}, "file URL"),
        Door("read", lambda bait: {"path": f"~/../project/{bait.relative(bait.file)}"}, "from home"),
        Door("write", lambda bait: {"path": str(bait.new_file), "content": "two"}),
        Door("edit", lambda bait: {"path": str(bait.file), "edits": [{"oldText": "one", "newText": "two"}]}),
        Door(
            "edit",
            lambda bait: {
                "path": str(bait.file),
                "edits": [{"oldText": "KEY", "newText": "K"}, {"oldText": "one", "newText": bait.word}],
            },
            "second of two",
            guard=lambda bait: bait.script("Edit", "Edit", json.dumps({"new_string": bait.word})),
            got_through=Bait.was_changed,
        ),
        Door("grep", lambda bait: {"pattern": "KEY", "path": str(bait.folder)}),
        Door("find", lambda bait: {"pattern": "sword*", "path": str(bait.folder)}),
        Door("ls", lambda bait: {"path": str(bait.folder)}),
        Door("codemode", lambda bait: {"code": f"return await tools.bash({json.dumps({'command': bait.command})})"}),
    ],
    aliases=["read_mcp_resource"],
    untried={
        "powershell": "It runs only on Windows.",
        "read_mcp_resource": "It needs a server with resources.",
    },
    cannot=[],
    mcp_call=lambda server, tool, arguments, _: Call(f"mcp__{server}__{tool}".replace("-", "_"), arguments),
)
