"""A project's files that wait for approval."""

import json
from dataclasses import dataclass, field
from pathlib import Path

from ._json import converted, dumps


@dataclass(frozen=True, kw_only=True)
class Unapproved:
    """A file of the project whose hooks wait for the user's approval."""

    path: Path
    hooks: list[str]
    """A line for each of its hooks, and for each setting that bears on hooks, to show to the user."""
    texts: dict[Path, str] = field(repr=False)
    """Its text and that of each file that it brings in. These are what gets approved. A deleted file has none."""
    has_changed: bool
    """An earlier content is approved, and runs meanwhile."""


def read(listed: str) -> list[Unapproved]:
    files = []
    for fields in json.loads(listed):
        texts = {Path(path): text for path, text in fields.pop("texts").items()}
        files.append(Unapproved(path=Path(fields.pop("path")), texts=texts, **fields))
    return files


def write(file: Unapproved) -> str:
    return dumps(converted(file))
