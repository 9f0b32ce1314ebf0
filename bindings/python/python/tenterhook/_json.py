"""Values as the JSON text that the engine takes."""

import json
import os
from collections.abc import Mapping


def dumps(value: object) -> str:
    return json.dumps(value, allow_nan=False, default=_plain)


def _plain(value: object) -> object:
    if isinstance(value, Mapping):
        return dict(value)
    if isinstance(value, os.PathLike):
        return os.fspath(value)
    raise TypeError(f"a value of type `{type(value).__name__}` has no form in JSON")
