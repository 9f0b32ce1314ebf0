"""Puts agents of the OpenAI Agents SDK on the engine: `await Runner(Engine.load()).run(agent, "...")`."""

from ._runner import Halted, Runner, StreamedRun

__all__ = ["Halted", "Runner", "StreamedRun"]
