"""One module for each agent, which sets `AGENT`. See "Describing an agent" in ../README.md."""

import importlib
import pkgutil

from harness import Agent


def find() -> dict[str, Agent]:
    modules = (importlib.import_module(f"{__name__}.{found.name}") for found in pkgutil.iter_modules(__path__))
    return {module.AGENT.name: module.AGENT for module in modules if hasattr(module, "AGENT")}
