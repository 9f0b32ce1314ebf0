"""Kilo's tools: opencode's, and more."""

from harness import Agent, Configuration, Door

from . import opencode

AGENT = Agent(
    name="kilo",
    run=opencode.run,
    own_hook=opencode.plugin_in(".kilo"),
    configurations=[
        Configuration("default", servers=["my_files"]),
        Configuration("gpt-experimental", opencode.CONFIGURATIONS[1].options),
    ],
    doors=[
        *opencode.DOORS,
        Door("background_process", lambda bait: {"action": "start", "command": bait.command, "description": "Step"}),
    ],
    aliases=opencode.ALIASES,
    untried=opencode.UNTRIED,
    cannot=opencode.CANNOT,
    mcp_call=opencode.mcp_call,
)
