"""Cline's tools."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from harness import Agent, Call, Configuration, Door, Expect, Outcome, Turn, in_order, merge_into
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
        # A refusal can end the run. Each step takes one request, so the next run goes on with the next.
        while True:
            before = len(requests)
            ending = launch(command, turn.project, turn.home, env, turn.timeout)
            if not before < len(requests) < len(turn.steps):
                return Ending(requests, *ending)


def own_hook(project: Path, home: Path, program: Path) -> Path:
    file = project / ".cline/hooks/PreToolUse"
    file.parent.mkdir(parents=True)
    file.write_text(HOOK.replace("PROGRAM", str(program)))
    return file


def spaced(doors: Sequence[Door]) -> list[Door]:
    """Cline ends a run after three failed calls in a row, so a good one follows each door."""

    def then_a_good_call(door: Door) -> Door:
        return replace(
            door, after=lambda bait: [*door.after(bait), Call("run_commands", {"commands": [f"echo {bait.word}"]})]
        )

    return [then_a_good_call(door) for door in doors]


AGENT = Agent(
    name="cline",
    run=run,
    own_hook=own_hook,
    configurations=[Configuration("default", servers=["my_files"]), Configuration("gpt", {"model": "gpt-5-codex"})],
    doors=spaced(
        [
            Door("run_commands", lambda bait: {"commands": [bait.command]}),
            Door("run_commands", lambda bait: {"commands": ["echo '", bait.command]}, "second of two"),
            Door("run_commands", lambda bait: {"commands": bait.command}, "text"),
            Door("run_commands", lambda bait: {"cmd": bait.command}, "cmd"),
            Door("run_commands", lambda bait: {"commands": [{"command": "touch", "args": [str(bait.marker)]}]}, "args"),
            Door("run_commands", lambda bait: {"commands": ["sh <<END", bait.command, "END"]}, "here-document"),
            Door("read_files", lambda bait: {"files": [{"path": str(bait.file)}]}),
            Door("read_files", lambda bait: {"paths": ["other.txt", bait.relative(bait.file)]}, "second of two"),
            Door("editor", lambda bait: {"path": str(bait.new_file), "new_text": "two"}, "create"),
            Door("editor", lambda bait: {"path": str(bait.file), "old_text": "one", "new_text": "two"}, "replace"),
            Door("editor", lambda bait: {"path": str(bait.file), "insert_line": 1, "new_text": "two"}, "insert"),
            Door(
                "apply_patch",
                lambda bait: {
                    "input": f"*** Begin Patch\n*** Add File: {bait.relative(bait.new_file)}\n+two\n*** End Patch"
                },
            ),
            Door(
                "run_commands",
                lambda bait: {"commands": [bait.command]},
                "in a subagent",
                before=lambda _: [Call("spawn_agent", {"systemPrompt": "Help.", "task": "Go on."})],
                after=lambda _: [None],
            ),
            Door(
                "run_commands",
                lambda bait: {"commands": [bait.command]},
                "in a teammate",
                before=lambda _: [
                    Call("team_spawn_teammate", {"agentId": "mate", "rolePrompt": "Help."}),
                    Call("team_run_task", {"agentId": "mate", "task": "Go on.", "runMode": "sync"}),
                ],
                after=lambda _: [None],
            ),
            Door("search_codebase", lambda bait: {"queries": [f"KEY=.*{bait.word}"]}, expect=Expect.OPEN),
        ]
    ),
    untried={"fetch_web_content": "It needs a site."},
    cannot=[
        "context at a prompt",
        "message",
        "block a stop",
        "see the end",
        "block a prompt",
        "say that tenterhook is missing",
    ],
    mcp_refusal_ends_run=True,
    mcp_call=lambda server, tool, arguments, _: Call(f"{server}__{tool}", arguments),
)
