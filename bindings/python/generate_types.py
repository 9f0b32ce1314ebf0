"""Writes `tenterhook/types.py` from the schemas of the built extension. A test fails while that file is stale."""

import json
import keyword
from pathlib import Path
from typing import Any

from tenterhook import _native

Schema = dict[str, Any]

FILE = Path(__file__).parent / "python/tenterhook/types.py"
HEAD = '''"""The events that hooks get and the replies that they give. `generate_types.py` writes this file."""

# fmt: off
# ruff: noqa: E501

from typing import Any, Literal, TypeAlias

from typing_extensions import NotRequired, TypedDict
'''
SCALARS = {"string": "str", "boolean": "bool", "number": "float", "null": "None"}


class Module:
    """Declares each type before its first use."""

    def __init__(self, definitions: dict[str, Schema]) -> None:
        self.definitions = definitions
        self.declarations: dict[str, str] = {}

    def declare(self, name: str) -> str:
        if name not in self.declarations:
            annotation = self.annotation(self.definitions[name], name)
            self.declarations.setdefault(name, f"{name}: TypeAlias = {annotation}")
        return name

    def annotation(self, schema: Schema | bool, name: str) -> str:
        """`name` is for an object that the schema leaves unnamed."""
        if isinstance(schema, bool):
            return "Any"
        if "$ref" in schema:
            return self.declare(referred(schema))
        if "anyOf" in schema:
            return " | ".join(self.annotation(it, name + tag(it)) for it in schema["anyOf"])
        if "allOf" in schema or "properties" in schema:
            return self.typed_dict(schema, name)
        if "const" in schema:
            return f"Literal[{schema['const']!r}]"
        if "enum" in schema:
            return f"Literal{json.dumps(schema['enum'])}"
        if isinstance(schema["type"], list):
            return " | ".join(SCALARS[it] for it in schema["type"])
        if schema["type"] == "array":
            return f"list[{self.annotation(schema.get('items', True), name + 'Item')}]"
        return "dict[str, Any]" if schema["type"] == "object" else SCALARS[schema["type"]]

    def typed_dict(self, schema: Schema, name: str) -> str:
        # No base class, since an event may require a field that is optional in all others.
        fields = {}
        for part in schema.get("allOf", [schema]):
            owner = referred(part) if "$ref" in part else name
            part = self.definitions[owner] if "$ref" in part else part
            for key, field in part["properties"].items():
                annotation = self.annotation(field, owner + capitalized(key))
                # The Claude Agent SDK spells `continue` and `async` this way too.
                spelling = f"{key}_" if keyword.iskeyword(key) else key
                fields[spelling] = annotation if key in part["required"] else f"NotRequired[{annotation}]"
        lines = [f"class {name}(TypedDict):", *(f"    {key}: {annotation}" for key, annotation in fields.items())]
        self.declarations[name] = "\n".join(lines)
        return name


def referred(schema: Schema) -> str:
    return str(schema["$ref"].rpartition("/")[2])


def tag(alternative: Schema) -> str:
    """Tells the objects of a union apart, by the first word that their first field may hold."""
    for field in alternative.get("properties", {}).values():
        return capitalized(field["enum"][0])
    return ""


def capitalized(key: str) -> str:
    return "".join(word[:1].upper() + word[1:] for word in key.split("_"))


def source() -> str:
    module = Module(json.loads(_native.schemas()))
    # `tenterhook.openhands` has a class of this name for OpenHands' event.
    for name in sorted(module.definitions.keys() - {"HookEvent"}):
        module.declare(name)
    return "\n\n".join([HEAD, *(f"{text}\n" for text in module.declarations.values())])


if __name__ == "__main__":
    FILE.write_text(source())
