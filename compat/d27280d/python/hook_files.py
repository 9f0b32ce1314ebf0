"""Hooks and their files."""

import json
from pathlib import Path
from typing import Any


def settings(command: str, event: str = "PreToolUse") -> dict[str, Any]:
    return {"hooks": {event: [{"hooks": [{"type": "command", "command": command}]}]}}


def refusing(reason: str, event: str = "PreToolUse") -> dict[str, Any]:
    return settings(f"printf {reason} >&2; exit 2", event)


def write(name: str, content: str | dict[str, Any]) -> Path:
    path = Path(name).absolute()
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(content if isinstance(content, str) else json.dumps(content))
    return path


def write_plugin(hooks: dict[str, Any]) -> Path:
    write("plugin/.claude-plugin/plugin.json", {"name": "guard"})
    return write("plugin/hooks/hooks.json", hooks).parents[1]
