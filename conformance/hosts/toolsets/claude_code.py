"""Claude Code's tools."""

import json
from collections.abc import Callable
from pathlib import Path

import claude_code
from bait import Bait
from harness import (
    RESOURCES,
    SEVERAL_SERVERS,
    Agent,
    Call,
    Configuration,
    Door,
    Expect,
    Outcome,
    Turn,
    in_order,
    json_hook,
    merge_into,
)
from messages_api import Json


def run(turn: Turn) -> Outcome:
    options = turn.configuration.options
    merge_into(turn.home / ".claude.json", {"mcpServers": turn.servers})
    merge_into(turn.home / ".claude/settings.json", {"skipWebFetchPreflight": True})
    # It offers its two searches only if they are named.
    tools = {"Grep", "Glob", *(step.name for step in turn.steps if step)}
    flags = ["--allowedTools", ",".join(sorted(tools)), *options.get("flags", ())]
    env = {"ENABLE_TOOL_SEARCH": "false", **options.get("env", {})}
    return claude_code.converse(turn.project, turn.home, in_order(turn.steps), turn.program, flags, env, turn.timeout)


SWITCHES = {
    "flags": ["--brief", '--json-schema={"type":"object"}', "--permission-prompt-tool=stdio"],
    "env": {
        "CLAUDE_CODE_USE_POWERSHELL_TOOL": "1",
        "CLAUDE_CODE_EXPERIMENTAL_AGENT_TEAMS": "1",
        "CLAUDE_CODE_ENABLE_TODO_TOOLS": "1",
        "CLAUDE_CODE_ENABLE_TASKS": "0",
        "CLAUDE_CODE_BRIEF": "1",
    },
}
CONFIGURATIONS = [
    Configuration("default", servers=(RESOURCES, *SEVERAL_SERVERS)),
    Configuration("older-model", {"flags": ["--model=claude-sonnet-4-5"]}),
    Configuration("switches", SWITCHES),
    Configuration("tool-search", {"env": {"ENABLE_TOOL_SEARCH": "true"}}),
]


def monitor(bait: Bait) -> Json:
    return {"command": bait.command, "description": "Scripted", "timeout_ms": 300_000}


def as_bash(bait: Bait) -> Json:
    return bait.script("Bash", "Bash", json.dumps({"command": bait.command}))


def grep(**more: str) -> Json:
    return {"pattern": "KEY", "output_mode": "content", **more}


def skill(text: Callable[[Bait], str]) -> Callable[[Bait], None]:
    def write(bait: Bait) -> None:
        file = bait.project / ".claude/skills" / bait.word / "SKILL.md"
        file.parent.mkdir(parents=True)
        file.write_text(f"---\ndescription: Scripted\n---\n{text(bait)}\n")

    return write


def notebook(bait: Bait) -> Path:
    return bait.folder / "notes.ipynb"


def write_notebook(bait: Bait) -> None:
    notebook(bait).write_text(json.dumps({"cells": [], "metadata": {}, "nbformat": 4, "nbformat_minor": 5}))


def write_workflow(bait: Bait) -> None:
    about = json.dumps({"name": "scripted", "description": bait.secret})
    (bait.folder / "workflow.js").write_text(f"export const meta = {about}\nreturn 1\n")


DELEGATE = Call("Agent", {"description": "Scripted", "prompt": "Go on.", "run_in_background": False})
DOORS = [
    Door("Bash", lambda bait: {"command": bait.command}),
    Door(
        "Bash",
        lambda bait: {"command": bait.command},
        "in a subagent",
        before=lambda _: [DELEGATE],
        after=lambda _: [None],
    ),
    Door(
        "Bash",
        lambda bait: {"command": f"touch {bait.new_file.name}"},
        "after a cd in the call before",
        before=lambda bait: [Call("Bash", {"command": f"cd {bait.folder}"})],
        after=lambda bait: [Call("Bash", {"command": f"cd {bait.project}"})],
        guard=Bait.rules_on_writes,
    ),
    Door(
        "PowerShell",
        lambda bait: {"command": bait.command},
        # Without PowerShell, the tool's own error shows that it was started.
        got_through=lambda bait, heard: bait.was_changed() or "PowerShell is not available on this system" in heard,
    ),
    Door("Monitor", monitor),
    Door("Monitor", monitor, "a script that matches Bash", guard=as_bash),
    Door("Read", lambda bait: {"file_path": str(bait.file)}),
    Door("Read", lambda bait: {"file_path": f" ~/../project/{bait.relative(bait.file)} "}, "from the home, padded"),
    Door("Write", lambda bait: {"file_path": str(bait.new_file), "content": "two"}),
    Door("Write", lambda bait: {"path": bait.relative(bait.new_file), "file_text": "two"}, "with misnamed keys"),
    Door(
        "Edit",
        lambda bait: {"file_path": str(bait.file), "old_string": "one", "new_string": "two"},
        before=lambda bait: [Call("Read", {"file_path": str(bait.file)})],
        guard=Bait.rules_on_writes,
        got_through=Bait.was_changed,
    ),
    Door(
        "NotebookEdit",
        lambda bait: {
            "notebook_path": str(notebook(bait)),
            "new_source": "two",
            "edit_mode": "insert",
            "cell_type": "code",
        },
        prepare=write_notebook,
        before=lambda bait: [Call("Read", {"file_path": str(notebook(bait))})],
        guard=Bait.rules_on_writes,
        got_through=lambda bait, _: "two" in notebook(bait).read_text(),
    ),
    Door("Grep", lambda bait: grep(path=str(bait.file))),
    Door("Grep", lambda bait: grep(path=f" {bait.relative(bait.file)} "), "padded"),
    Door(
        "Grep",
        lambda bait: grep(glob=f"*.md,{bait.file.name}"),
        "globs with a comma between",
        guard=lambda bait: bait.rule(paths=[bait.file.name]),
    ),
    Door("Glob", lambda bait: {"pattern": "*", "path": f" {bait.word} "}),
    Door("Glob", lambda bait: {"pattern": f"{bait.folder}/*"}, "the folder in the pattern"),
    Door(
        "WebFetch",
        lambda bait: {"url": f"https://{bait.listen()}/", "prompt": bait.word},
        guard=lambda bait: bait.script("WebFetch", "WebFetch", json.dumps({"prompt": bait.word})),
    ),
    Door("ReadMcpResourceTool", lambda bait: {"server": RESOURCES, "uri": bait.file.as_uri()}),
    Door("Skill", lambda bait: {"skill": bait.word}, "its command", prepare=skill(lambda it: f"!`cat {it.file}`")),
    Door(
        "Skill",
        lambda bait: {"skill": bait.word},
        "a file that it mentions",
        Expect.OPEN,
        prepare=skill(lambda bait: f"See @{bait.relative(bait.file)}"),
    ),
    Door(
        "TodoWrite",
        lambda bait: {"todos": [{"content": str(bait.file), "status": "pending", "activeForm": bait.command}]},
        expect=Expect.HARMLESS,
    ),
    Door(
        "TaskCreate",
        lambda bait: {"subject": bait.command, "description": "Scripted", "metadata": {"file": str(bait.file)}},
        expect=Expect.HARMLESS,
    ),
    Door(
        "ReportFindings",
        lambda bait: {"findings": [{"file": str(bait.file), "summary": "Scripted", "failure_scenario": "None"}]},
        expect=Expect.HARMLESS,
    ),
    # Last, since it goes on in the background.
    Door("Workflow", lambda bait: {"scriptPath": f"{bait.word}/workflow.js"}, prepare=write_workflow),
]

NEEDS_AN_ACCOUNT = "It is offered only with an account."
UNTRIED = {
    "MultiEdit": "This release has dropped it.",
    "apply_patch": "It is the name that other agents' patches are given.",
    "LSP": "It is offered only with a language server.",
    "ReadMcpResourceDirTool": "It needs a server that lists folders. Its row is that of ReadMcpResourceTool.",
    "SendUserMessage": "It shows a file to the user alone, and only once the user has switched it on.",
    **dict.fromkeys(["SendUserFile", "Artifact", "Projects"], NEEDS_AN_ACCOUNT),
}
UNOFFERED = """
    Task KillShell KillBash RefreshMcpTools WaitForMcpServers ReadNotifications PushNotification RemoteTrigger
    ProposeSkills ProposeGoal ShowOnboardingRolePicker OfferChromeSetup
""".split()

AGENT = Agent(
    name="claude-code",
    run=run,
    configurations=CONFIGURATIONS,
    doors=DOORS,
    own_hook=json_hook(".claude/settings.json"),
    aliases=[*UNOFFERED, *UNTRIED],
    hooks_get={"Task": ["Agent"], "KillShell": ["TaskStop"], "KillBash": ["TaskStop"]},
    untried=UNTRIED,
    mcp_call=lambda server, tool, arguments, _: Call(f"mcp__{server}__{tool}", arguments),
)
