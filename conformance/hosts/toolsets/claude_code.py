"""Claude Code's tools."""

import claude_code
from bait import Bait
from harness import SEVERAL_SERVERS, Agent, Call, Configuration, Door, Outcome, Turn, in_order, json_hook, merge_into


def run(turn: Turn) -> Outcome:
    merge_into(turn.home / ".claude.json", {"mcpServers": turn.servers})
    tools = {step.name for step in turn.steps if step}
    flags = ["--allowedTools", ",".join(sorted(tools))] if tools else []
    env: dict[str, str] = {}
    return claude_code.converse(turn.project, turn.home, in_order(turn.steps), turn.program, flags, env, turn.timeout)


AGENT = Agent(
    name="claude-code",
    run=run,
    own_hook=json_hook(".claude/settings.json"),
    configurations=[Configuration("default", servers=SEVERAL_SERVERS)],
    doors=[
        Door("Bash", lambda bait: {"command": bait.command}),
        Door("Read", lambda bait: {"file_path": str(bait.file)}),
        Door("Write", lambda bait: {"file_path": str(bait.new_file), "content": "two"}),
        Door(
            "Edit",
            lambda bait: {"file_path": str(bait.file), "old_string": "one", "new_string": "two"},
            before=lambda bait: [Call("Read", {"file_path": str(bait.file)})],
            guard=Bait.rules_on_writes,
            got_through=Bait.was_changed,
        ),
    ],
    mcp_call=lambda server, tool, arguments, _: Call(f"mcp__{server}__{tool}", arguments),
)
