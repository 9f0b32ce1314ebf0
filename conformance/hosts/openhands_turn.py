"""One turn of the real OpenHands SDK in the working directory, for toolsets/openhands.py. Run it under `isolate`.

usage: openhands_turn.py TURN REQUESTS
"""

import importlib
import json
import sys
from collections.abc import Iterator
from contextlib import closing
from pathlib import Path
from typing import Any

import openhands_sdk  # It sets the variables that the SDK reads when it is imported.
from messages_api import Json, Script, serve, text, tool_use
from openhands import tools
from openhands.sdk import LLM, Agent, Conversation, ToolDefinition
from openhands.sdk.hooks import HookConfig
from openhands.sdk.subagent import register_agent
from openhands.tools.preset import default, gemini, gpt5, planning


def preset_tools(which: str) -> list[Any]:
    """The default preset's tools, or those of all the others together. A browser is not to be had."""
    if which == "default":
        found = default.get_default_tools(enable_browser=False, enable_sub_agents=True)
    else:
        found = gemini.get_gemini_tools(False) + gpt5.get_gpt5_tools(False) + planning.get_planning_tools()
    return list(({tool.name: tool for tool in found} | {"terminal": openhands_sdk.TERMINAL}).values())


def defined_tools() -> Iterator[str]:
    """Every tool in the SDK's source, since a program may hand its agent any of them."""
    root = Path(tools.__path__[0])
    for file in root.rglob("definition.py"):
        importlib.import_module(".".join([tools.__name__, *file.relative_to(root).with_suffix("").parts]))
    kinds = ToolDefinition.__subclasses__()
    for kind in kinds:
        kinds += kind.__subclasses__()
        name = vars(kind).get("name")
        # A set makes other tools, and the rest have the names that a program or a server gives them.
        if isinstance(name, str) and "[" not in kind.__name__ and not kind.__name__.endswith(("Set", "ClientTool")):
            yield name


def in_batches(steps: list[Json | None]) -> Script:
    """A model that takes one step for each request, and the next with it if the input has `with_next`."""

    def script(_: Json) -> list[Json]:
        blocks = []
        while steps and (step := steps.pop(0)):
            goes_on = step["input"].pop("with_next", False)
            blocks.append(tool_use(f"toolu_{len(steps)}", step["name"], step["input"]))
            if not goes_on:
                break
        return blocks or [text("Done.")]

    return script


def main() -> None:
    turn = json.loads(Path(sys.argv[1]).read_text())
    is_census = not turn["steps"]
    register_agent("helper", lambda llm: Agent(llm=llm, tools=[openhands_sdk.TERMINAL]), "It runs commands.")
    with serve(in_batches(turn["steps"])) as (url, requests):
        llm = LLM(model="anthropic/claude-sonnet-4-5", base_url=url, api_key="made-up", num_retries=0)
        agent = Agent(llm=llm, tools=preset_tools(turn["tools"]), mcp_config=turn["servers"])
        hooks = HookConfig.load(working_dir=Path.cwd())
        conversation = Conversation(
            agent, workspace=str(Path.cwd()), hook_config=hooks, visualizer=None, stuck_detection=False
        )
        with closing(conversation):
            conversation.send_message("go")
            conversation.run()
    if is_census and turn["tools"] != "default":
        requests[0]["defined_tools"] = list(defined_tools())
    Path(sys.argv[2]).write_text(json.dumps(requests))


if __name__ == "__main__":
    main()
