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


def seeds() -> Seeds:
    for cases in ROOT.glob("conformance/*.jsonl"):
        for case in map(json.loads, cases.read_bytes().splitlines()):
            yield from of_event(case.get("event") or {})
            for name, content in case["files"].items():
                yield from of_file(name, content if isinstance(content, str) else json.dumps(content), case["on"])
    for payload in ROOT.glob("conformance/hosts/payloads/*/*.json"):
        yield from of_event(json.loads(payload.read_bytes()))
    yield "config", OWN_FILE + (ROOT / "crates/tenterhook-cli/starter/hooks.jsonc").read_text("utf-8")
    table = (ROOT / "crates/tenterhook/src/rule/tests.rs").read_text("utf-8")
    for line in re.findall(r"^ +(?:hit|ask|pass) (.*)", table, re.MULTILINE):
        yield "shell", line.replace("␤", "\n")
    for log in ROOT.glob("crates/tenterhook-cli/tests/fixtures/log-*/*.jsonl"):
        lines = log.read_text("utf-8").splitlines(keepends=True)
        for start in range(len(lines)):
            yield "audit", "".join(lines[start : start + 3])


if __name__ == "__main__":
    for target, seed in seeds():
        folder, data = Path(sys.argv[1], target), seed.encode(errors="replace")
        folder.mkdir(parents=True, exist_ok=True)
        (folder / hashlib.sha1(data).hexdigest()).write_bytes(data)
