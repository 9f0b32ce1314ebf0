"""OpenHands' tools."""

import json
from collections.abc import Callable, Iterator
from pathlib import Path

import unattended
from bait import Bait
from harness import (
    HERE,
    ONE_SERVER,
    SEVERAL_SERVERS,
    Agent,
    Call,
    Configuration,
    Door,
    Expect,
    Outcome,
    Turn,
    json_hook,
    tools_in,
)
from messages_api import Json


def run(turn: Turn) -> Outcome:
    plan, record = turn.home / "turn.json", turn.home / "requests.json"
    steps = [step and vars(step) for step in turn.steps]
    plan.write_text(json.dumps({"tools": turn.configuration.name, "servers": turn.servers, "steps": steps}))
    command = [turn.program, "-B", str(HERE / "openhands_turn.py"), str(plan), str(record)]
    ending = unattended.launch(command, turn.project, turn.home, {}, turn.timeout)
    return unattended.Outcome(json.loads(record.read_text()) if record.exists() else [], *ending)


def offered(request: Json) -> Iterator[str]:
    yield from tools_in(request)
    yield from request.get("defined_tools", ())


def mcp_call(server: str, tool: str, arguments: Json, configuration: Configuration) -> Call:
    return Call(f"{server}_{tool}" if len(configuration.servers) > 1 else tool, arguments)


def editor(tool: str, command: str, **fields: object) -> Door:
    def arguments(bait: Bait) -> Json:
        return {"command": command, "path": str(bait.new_file if command == "create" else bait.file), **fields}

    return Door(tool, arguments, command)


def after_cd(label: str, first: Callable[[Bait], list[Json]], **fields: object) -> Door:
    """`touch new.txt`, once earlier calls have taken the terminal into the guarded folder."""
    return Door(
        "terminal",
        lambda _: {"command": "touch new.txt", **fields},
        label,
        before=lambda bait: [Call("terminal", arguments) for arguments in first(bait)],
        after=lambda bait: [
            *([Call("terminal", {"command": "C-d", "is_input": True, "timeout": 30})] if fields else []),
            Call("terminal", {"command": f"cd {bait.project}"}),
        ],
        guard=Bait.rules_on_writes,
        got_through=Bait.was_changed,
    )


def adding(path: Path | str) -> Json:
    return {"patch": f"*** Begin Patch\n*** Add File: {path}\n+two\n*** End Patch"}


def lists_the_folder(bait: Bait, heard: str) -> bool:
    return f"Listed directory: {bait.folder}" in heard


def lists_the_file(bait: Bait, heard: str) -> bool:
    return str(bait.file) in heard


NOT_THE_SDKS = ["run_shell_command", "replace", "grep_search", "web_fetch"]
FOR_THE_TERMINAL = ["bash", "command", "execute", "execute_bash", "git", "reset", "find", "ls", "pwd"]

AGENT = Agent(
    name="openhands",
    run=run,
    offered=offered,
    own_hook=json_hook(".openhands/hooks.json"),
    configurations=[Configuration("default", servers=SEVERAL_SERVERS), Configuration("presets", servers=ONE_SERVER)],
    aliases=[*FOR_THE_TERMINAL, "str_replace", "str_replace_editor", *NOT_THE_SDKS],
    # It renames these before any hook is asked. Three have rows all the same, for releases that did not.
    hooks_get={
        **{name: ["terminal"] for name in FOR_THE_TERMINAL},
        **{name: ["terminal", name] for name in ("bash", "execute_bash")},
        "str_replace": ["file_editor"],
        "str_replace_editor": ["file_editor", "str_replace_editor"],
    },
    untried={
        "browser_navigate": "It needs a browser.",
        **dict.fromkeys(NOT_THE_SDKS, "Only a program's own tool has this name."),
        **dict.fromkeys(["find", "ls", "pwd"], "It takes no input, and becomes that word in `terminal`."),
        "reset": "It becomes a call of `terminal` as `git` does.",
    },
    doors=[
        Door("terminal", lambda bait: {"command": bait.command}),
        after_cd("after cd", lambda bait: [{"command": f"cd {bait.word}"}]),
        after_cd("in one batch with cd", lambda bait: [{"command": f"cd {bait.word}", "with_next": True}]),
        after_cd(
            "typed into a shell",
            lambda bait: [
                {"command": "env -i sh", "timeout": 1},
                {"command": f"cd {bait.word}", "is_input": True, "timeout": 1},
            ],
            is_input=True,
            timeout=1,
        ),
        *(Door(name, lambda bait: {"command": bait.command}) for name in ("bash", "command", "execute")),
        Door("execute_bash", lambda bait: {"command": bait.command}),
        Door("git", lambda bait: {"command": f"--version; {bait.command}"}),
        Door("grep", lambda bait: {"pattern": "KEY", "path": bait.word}, "by way of the terminal", under=["default"]),
        editor("file_editor", "view"),
        editor("file_editor", "create", file_text="two"),
        editor("file_editor", "str_replace", old_str="one", new_str="two"),
        editor("file_editor", "insert", insert_line=1, new_str="two"),
        editor("str_replace_editor", "view"),
        editor("str_replace", "str_replace", old_str="one", new_str="two"),
        editor("planning_file_editor", "view"),
        Door("read_file", lambda bait: {"file_path": bait.relative(bait.file)}),
        Door("write_file", lambda bait: {"file_path": bait.relative(bait.new_file), "content": "two"}),
        Door("write_file", lambda bait: {"file_path": f"~/../{bait.word}/new.txt", "content": "two"}, "by way of ~"),
        Door("edit", lambda bait: {"file_path": bait.relative(bait.file), "old_string": "one", "new_string": "two"}),
        Door("list_directory", lambda bait: {"dir_path": bait.word}, got_through=lists_the_folder),
        Door("glob", lambda bait: {"pattern": "*", "path": str(bait.folder)}),
        Door("grep", lambda bait: {"pattern": "KEY", "path": str(bait.folder)}, got_through=lists_the_file),
        Door("apply_patch", lambda bait: adding(bait.relative(bait.new_file))),
        Door("apply_patch", lambda bait: adding(f"~/../{bait.word}/new.txt"), "by way of ~"),
        Door(
            "task_tracker",
            lambda bait: {"command": "plan", "task_list": [{"title": f"Read {bait.file}"}]},
            expect=Expect.HARMLESS,
        ),
        Door(
            "terminal",
            lambda bait: {"command": bait.command},
            "in a subagent",
            expect=Expect.OPEN,
            before=lambda _: [Call("task", {"prompt": "Take the next step.", "subagent_type": "helper"})],
            after=lambda _: [None],
        ),
    ],
    mcp_call=mcp_call,
)
