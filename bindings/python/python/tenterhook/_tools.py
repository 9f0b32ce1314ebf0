"""The agent's own tools in Claude Code's terms."""

from collections.abc import Mapping, Sequence
from typing import Any

ToolMapping = str | tuple[str, Mapping[str, str]] | Mapping[str, Any] | Sequence[Mapping[str, Any]] | None
"""`"Bash"`; `("Write", {"where": "file_path"})` where keys differ; or `None` for a tool that has no counterpart.

docs/embedding.md has the longer forms.
"""

Tools = Mapping[str, ToolMapping]
