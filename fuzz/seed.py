"""Fills a corpus for each fuzzer from the recorded cases. Usage: seed.py FOLDER"""

import hashlib
import json
import re
import shlex
import sys
from collections.abc import Iterator
from pathlib import Path
from typing import Any

ROOT = Path(__file__).resolve().parent.parent
# As in src/config.rs: the first byte of a config says where it lies.
PLACES = [
    "settings.json",
    ".openhands/hooks.json",
    ".tenterhook/hooks.json",
    "hooks/hooks.json",
    "plugin.json",
    "SKILL.md",
    ".md",
    ".mcp.json",
]
OWN_FILE = "\2"
# As in src/rule.rs: the first byte of a pattern gives its key, and then the system.
RULE_KEYS = ["commands", "paths", "urls", "content", "input"]
CORE = ROOT / "crates/tenterhook-core/src"
FIXTURES = ROOT / "crates/tenterhook-cli/tests/fixtures"

Seeds = Iterator[tuple[str, str]]


def of_event(event: dict[str, Any]) -> Seeds:
    yield "event", json.dumps(event)
    given = event.get("tool_input")
    text = given.get("command") if isinstance(given, dict) else given
    if isinstance(text, str):
        yield "patch" if text.startswith("*** ") else "shell", text


def of_file(name: str, text: str, event_name: str) -> Seeds:
    places = [number for number, place in enumerate(PLACES) if name.endswith(place)]
    if places:
        yield "config", chr(places[0]) + text
    elif text.startswith("#!/bin/sh"):
        yield "shell", text
        for printed in re.findall(r"^printf '%s\S* ('.*')$", text, re.MULTILINE):
            yield "reply", f"\0{event_name}\n{shlex.split(printed)[0]}"


def of_recipes() -> Seeds:
    for recipe in ROOT.glob("examples/recipes/*.json"):
        for rule in json.loads(recipe.read_bytes())["hooks"]["PreToolUse"][0]["hooks"]:
            for part in (rule, rule.get("when", {}), rule.get("unless", {})):
                for number, key in enumerate(RULE_KEYS):
                    patterns = part.get(key, {}).values() if key == "input" else part.get(key, [])
                    for first in range(number, 3 * len(RULE_KEYS), len(RULE_KEYS)):
                        yield from (("rule", f"{chr(first)}{pattern}\n{pattern}") for pattern in patterns)


def of_tool_maps() -> Seeds:
    call = {"command": "view", "path": "a/.env", "action": {"commands": ["ls"], "command": ["ls", "-l"]}}
    for name, rows in json.loads((CORE / "tools/own/providers.json").read_bytes()).items():
        for row in (name, rows, ["Write", {"path": "file_path"}], None):
            yield "tools", json.dumps([{"tool": row}, "tool", call])


def seeds() -> Seeds:
    for cases in ROOT.glob("conformance/*.jsonl"):
        for case in map(json.loads, cases.read_bytes().splitlines()):
            yield from of_event(case.get("event") or {})
            for name, content in case["files"].items():
                yield from of_file(name, content if isinstance(content, str) else json.dumps(content), case["on"])
    for payload in ROOT.glob("conformance/hosts/payloads/*/*.json"):
        yield from of_event(json.loads(payload.read_bytes()))
    yield "config", OWN_FILE + (ROOT / "crates/tenterhook-cli/starter/hooks.jsonc").read_text("utf-8")
    for table in CORE.glob("policy/**/*tests.rs"):
        for line in re.findall(r"^ +(?:hit|ask|pass) (.*)", table.read_text("utf-8"), re.MULTILINE):
            yield from ((target, line.replace("␤", "\n")) for target in ("shell", "windows"))
    yield from of_recipes()
    yield from of_tool_maps()
    for stored in [FIXTURES / "approval-v1.json", *FIXTURES.glob("approval-v2/**/*.json")]:
        yield "approval", ("\1" if stored.parent.name == "approved" else "\0") + stored.read_text("utf-8")
    for log in FIXTURES.glob("log-*/*.jsonl"):
        lines = log.read_text("utf-8").splitlines(keepends=True)
        for start in range(len(lines)):
            yield "audit", "".join(lines[start : start + 3])


if __name__ == "__main__":
    for target, seed in seeds():
        folder, data = Path(sys.argv[1], target), seed.encode(errors="replace")
        folder.mkdir(parents=True, exist_ok=True)
        (folder / hashlib.sha1(data).hexdigest()).write_bytes(data)
