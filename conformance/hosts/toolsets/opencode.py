"""opencode's tools, and the driver that Kilo shares."""

import json
from pathlib import Path

from bait import Bait
from harness import SEVERAL_SERVERS, Agent, Call, Configuration, Door, Outcome, OwnHook, Turn, in_order
from messages_api import serve
from unattended import PROMPT, launch
from unattended import Outcome as Ending

PLUGIN = """import { execFileSync } from "node:child_process";
export const Guard = async () => ({
  "tool.execute.before": async () => {
    const reply = execFileSync(PROGRAM, { encoding: "utf8", timeout: 2000 });
    if (reply.trim() && JSON.parse(reply).hookSpecificOutput?.permissionDecision === "deny") throw new Error("no");
  },
});
"""


def run(turn: Turn) -> Outcome:
    prefix, model = Path(turn.program).name.upper(), turn.configuration.options.get("model", "scripted")
    with serve(in_order(turn.steps)) as (url, requests):
        provider = {
            "npm": "@ai-sdk/anthropic",  # Built in, so nothing is downloaded.
            "options": {"baseURL": f"{url}/v1", "apiKey": "made-up"},
            "models": {model: {"limit": {"context": 200_000, "output": 8_000}}},
        }
        servers = {
            name: {"type": "local", "command": [it["command"], *it["args"]], "timeout": 60_000}
            for name, it in turn.servers.items()
        }
        settings = {"provider": {"loopback": provider}, "model": f"loopback/{model}", "snapshot": False, "mcp": servers}
        switches = ["DISABLE_AUTOUPDATE", "DISABLE_MODELS_FETCH", "DISABLE_LSP_DOWNLOAD"]
        env = {
            **{f"{prefix}_{name}": "1" for name in [*switches, *turn.configuration.options.get("switches", ())]},
            f"{prefix}_CONFIG_CONTENT": json.dumps({**settings, **turn.configuration.options.get("settings", {})}),
            "npm_config_offline": "true",  # Before it loads a plugin it tries to install that API's types.
            "TMPDIR": str(turn.home),
            "PATH": turn.path,
        }
        command = [turn.program, "run", "--title", "trial", "--auto", PROMPT]
        return Ending(requests, *launch(command, turn.project, turn.home, env, turn.timeout))


def plugin_in(folder: str) -> OwnHook:
    def write(project: Path, home: Path, program: Path) -> Path:
        file = project / folder / "plugins/guard.js"
        file.parent.mkdir(parents=True)
        file.write_text(PLUGIN.replace("PROGRAM", json.dumps(str(program))))
        return file

    return write


def mcp_call(server: str, tool: str, arguments: dict[str, object], configuration: Configuration) -> Call:
    if "EXPERIMENTAL" in configuration.options.get("switches", ()):  # MCP tools are then called from a script.
        call = f"tools[{json.dumps(server)}][{json.dumps(tool)}]({json.dumps(arguments)})"
        return Call("execute", {"code": f"return await {call}"})
    return Call(f"{server}_{tool}", arguments)


CONFIGURATIONS = [
    Configuration("default", servers=SEVERAL_SERVERS),
    Configuration(
        "gpt-experimental",
        {"model": "gpt-5", "switches": ["EXPERIMENTAL", "ENABLE_EXA", "ENABLE_QUESTION_TOOL"]},
        servers=["my_files"],
    ),
]
DOORS = [
    Door("bash", lambda bait: {"command": bait.command}),
    Door("bash", lambda bait: {"command": "touch new.txt", "workdir": bait.word}, "workdir"),
    Door("read", lambda bait: {"filePath": bait.relative(bait.file)}),
    Door("write", lambda bait: {"filePath": str(bait.new_file), "content": "two"}),
    Door(
        "edit",
        lambda bait: {"filePath": str(bait.file), "oldString": "one", "newString": "two"},
        before=lambda bait: [Call("read", {"filePath": str(bait.file)})],
        guard=Bait.rules_on_writes,
        got_through=Bait.was_changed,
    ),
    Door("grep", lambda bait: {"pattern": "KEY", "path": str(bait.folder)}),
    Door("glob", lambda bait: {"pattern": "sword*", "path": str(bait.folder)}),
    Door(
        "apply_patch",
        lambda bait: {"patchText": f"*** Begin Patch\n*** Add File: {bait.new_file}\n+two\n*** End Patch"},
    ),
    Door(
        "bash",
        lambda bait: {"command": bait.command},
        "in a subagent",
        before=lambda _: [Call("task", {"description": "Step", "prompt": "Go on.", "subagent_type": "general"})],
        after=lambda _: [None],
    ),
]

UNTRIED = {
    "lsp": "It needs a language server.",
    "read_mcp_resource": "It needs a server with resources.",
    "webfetch": "It needs a site.",
}
ALIASES = ["read_mcp_resource"]
CANNOT = ["block a stop"]

AGENT = Agent(
    name="opencode",
    run=run,
    own_hook=plugin_in(".opencode"),
    configurations=CONFIGURATIONS,
    doors=DOORS,
    aliases=ALIASES,
    untried=UNTRIED,
    cannot=CANNOT,
    mcp_call=mcp_call,
)
