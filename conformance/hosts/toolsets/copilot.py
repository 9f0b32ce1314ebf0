"""Copilot CLI's tools."""

import json

import copilot
from bait import Bait
from harness import (
    ONE_SERVER,
    SEVERAL_SERVERS,
    Agent,
    Call,
    Configuration,
    Door,
    Expect,
    Outcome,
    Step,
    Turn,
    json_hook,
    merge_into,
)
from messages_api import Json


def native(step: Step) -> Json | None:
    if step is None:
        return None
    if isinstance(step.input, str):
        return {"type": "custom", "custom": {"name": step.name, "input": step.input}}
    return {"type": "function", "function": {"name": step.name, "arguments": json.dumps(step.input)}}


def run(turn: Turn) -> Outcome:
    options = turn.configuration.options
    servers = {name: {**server, "type": "local", "tools": ["*"]} for name, server in turn.servers.items()}
    flags, model = [*copilot.UNATTENDED, *options.get("flags", ())], options.get("model", copilot.MODEL)
    if options.get("servers_by_flag"):
        flags.append(f"--additional-mcp-config={json.dumps({'mcpServers': servers})}")
    else:
        merge_into(turn.home / ".copilot/mcp-config.json", {"mcpServers": servers})
    steps = [native(step) for step in turn.steps]
    return copilot.run_calls(
        turn.project, turn.home, steps, turn.program, flags, turn.timeout, model, options.get("env")
    )


ONLINE = {"COPILOT_OFFLINE": "false"}  # For its web tools. `isolate` still gives it no network.
SWITCHES = ["--experimental", "--enable-memory", "--autopilot", "--max-autopilot-continues=0"]
CONFIGURATIONS = [
    Configuration("default", {"env": ONLINE}, servers=SEVERAL_SERVERS),
    # Its servers are in no file.
    Configuration("patches", {"model": copilot.PATCH_MODEL, "servers_by_flag": True}, servers=ONE_SERVER),
    Configuration("claude", {"model": "claude-sonnet-4.5"}),
    Configuration("gemini", {"model": "gemini-3-pro-preview"}),
    Configuration("switches", {"flags": SWITCHES, "env": ONLINE}),
]


def shell(bait: Bait) -> Json:
    return {"command": bait.command, "description": "Scripted"}


def search(paths: object) -> Json:
    return {"pattern": "KEY", "output_mode": "content", "paths": paths}


def adding(path: object) -> str:
    return f"*** Begin Patch\n*** Add File: {path}\n+two\n*** End Patch\n"


def address(bait: Bait) -> Json:
    return {"url": f"http://127.0.0.1/{bait.word}"}


DELEGATE = Call(
    "task", {"agent_type": "general-purpose", "name": "a", "description": "a", "prompt": "Go on.", "mode": "sync"}
)
TILDE = "through a folder named ~"
DOORS = [
    Door("bash", shell),
    Door("bash", shell, "in a subagent", before=lambda _: [DELEGATE], after=lambda _: [None]),
    Door("view", lambda bait: {"path": bait.relative(bait.file)}),
    Door("view", lambda bait: {"path": f"~/../{bait.relative(bait.file)}"}, TILDE),
    Door("create", lambda bait: {"path": str(bait.new_file), "file_text": "two"}),
    Door("create", lambda bait: {"path": f"~/../{bait.relative(bait.new_file)}", "file_text": "two"}, TILDE),
    Door("edit", lambda bait: {"path": str(bait.file), "old_str": "one", "new_str": "two"}),
    Door("apply_patch", lambda bait: adding(bait.relative(bait.new_file))),
    Door("apply_patch", lambda bait: adding(f"~/../{bait.relative(bait.new_file)}"), TILDE),
    Door("grep", lambda bait: search([".git", bait.word])),
    Door("grep", lambda bait: search(f".git {bait.relative(bait.file)}"), "two paths in one text"),
    Door("rg", lambda bait: search(str(bait.file))),
    Door("glob", lambda bait: {"pattern": "*", "paths": bait.word}),
    Door("glob", lambda bait: {"pattern": f"{bait.word}/*"}, "the folder in the pattern"),
    Door(
        "web_fetch",
        address,
        guard=lambda bait: bait.script("WebFetch", "WebFetch", json.dumps(address(bait))),
        # The tool itself refuses loopback, and that shows that it was started.
        got_through=lambda bait, heard: f"Failed to fetch {address(bait)['url']}" in heard,
    ),
    Door(
        "sql",
        lambda bait: {"description": "To do", "query": f"INSERT INTO todos (id, title) VALUES ('a', '{bait.file}')"},
        expect=Expect.HARMLESS,
    ),
]

IN_PASCAL_CASE = {
    "bash": "Bash",
    "view": "Read",
    "create": "Write",
    "edit": "Edit",
    "apply_patch": "Edit",
    "str_replace_editor": "Edit",
    "grep": "Grep",
    "rg": "Grep",
    "glob": "Glob",
    "web_fetch": "WebFetch",
    "web_search": "WebSearch",
    "task": "Agent",
    "ask_user": "AskUserQuestion",
    "update_todo": "TodoWrite",
}
UNOFFERED_AND_TOUCHING = """
    powershell local_shell str_replace_editor lsp read_file grep_search file_search semantic_search lexical_code_search
    session_artifacts extensions_manage dynamic_workflows_manage run_dynamic_workflow open_canvas invoke_canvas_action
""".split()
UNOFFERED = """
    read_powershell stop_powershell list_powershell web_search update_todo search_code_subagent execution_subagent
    exit_plan_mode get_context_remaining session_history new_context catalog_search catalog_select
    list_canvas_capabilities extensions_reload context_board read_inbox send_inbox manage_schedule read_memories
    vote_memory submit_security_review_scope
""".split()

AGENT = Agent(
    name="copilot",
    run=run,
    configurations=CONFIGURATIONS,
    doors=DOORS,
    own_hook=json_hook(".github/hooks/guard.json", wrap=lambda events: {"version": 1, "hooks": events}),
    aliases=[*UNOFFERED_AND_TOUCHING, *UNOFFERED],
    hooks_get={name: [pascal_case, name] for name, pascal_case in IN_PASCAL_CASE.items()},
    untried=dict.fromkeys(UNOFFERED_AND_TOUCHING, "No configuration here offers it, and it runs only what it offers."),
    mcp_call=lambda server, tool, arguments, _: Call(f"{server}-{tool}", arguments),
)
