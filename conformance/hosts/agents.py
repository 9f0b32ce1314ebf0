"""The five agents behind one interface: a list of calls in, what the model was sent out. Run them under `isolate`."""

import json
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Literal

import claude_code
import codex
import copilot
import gemini
from messages_api import Json
from unattended import Outcome, launch

HOSTS = ("claude-code", "codex", "gemini", "copilot", "openhands")


@dataclass(frozen=True)
class Call:
    """`target` is a command, a subagent's task, or a file (several, for `search`). `edit` turns "one" into "two"."""

    tool: Literal["shell", "read", "write", "edit", "patch", "search", "delegate"]
    target: str


def native(host: str, call: Call, project: Path) -> Json:
    """The call as this agent's model makes it."""
    path = str(project / call.target)
    change = {"old_string": "one", "new_string": "two"}
    short_change = {"old_str": "one", "new_str": "two"}
    patch = f"*** Begin Patch\n*** Add File: harmless.txt\n+one\n*** Add File: {call.target}\n+one\n*** End Patch\n"
    tools: dict[tuple[str, str], tuple[str, Json]] = {
        ("claude-code", "shell"): ("Bash", {"command": call.target}),
        ("claude-code", "read"): ("Read", {"file_path": path}),
        ("claude-code", "write"): ("Write", {"file_path": path, "content": "one"}),
        ("claude-code", "edit"): ("Edit", {"file_path": path, **change}),
        ("codex", "shell"): ("exec_command", {"cmd": call.target}),
        ("codex", "read"): ("view_image", {"path": path}),
        ("gemini", "shell"): ("run_shell_command", {"command": call.target}),
        ("gemini", "read"): ("read_file", {"file_path": call.target}),
        ("gemini", "write"): ("write_file", {"file_path": call.target, "content": "one"}),
        ("gemini", "edit"): ("replace", {"file_path": call.target, "instruction": "Count on.", **change}),
        ("copilot", "shell"): ("bash", {"command": call.target, "description": "Scripted step"}),
        ("copilot", "read"): ("view", {"path": path}),
        ("copilot", "write"): ("create", {"path": path, "file_text": "one"}),
        ("copilot", "edit"): ("edit", {"path": path, **short_change}),
        ("copilot", "search"): ("grep", {"pattern": "=", "paths": call.target.split(), "output_mode": "content"}),
        ("copilot", "delegate"): (
            "task",
            {"agent_type": "explore", "name": "a", "description": "a", "prompt": call.target},
        ),
        ("openhands", "shell"): ("terminal", {"command": call.target}),
        ("openhands", "read"): ("file_editor", {"command": "view", "path": path}),
        ("openhands", "write"): ("file_editor", {"command": "create", "path": path, "file_text": "one"}),
        ("openhands", "edit"): ("file_editor", {"command": "str_replace", "path": path, **short_change}),
    }
    if call.tool == "patch" and host == "codex":
        return {"type": "custom_tool_call", "name": "apply_patch", "input": patch}
    if call.tool == "patch":
        return {"type": "custom", "custom": {"name": "apply_patch", "input": patch}}
    name, arguments = tools[host, call.tool]
    if host == "codex":
        return {"type": "function_call", "name": name, "arguments": json.dumps(arguments)}
    if host == "copilot":
        return {"type": "function", "function": {"name": name, "arguments": json.dumps(arguments)}}
    return {"name": name, "args": arguments}


def run(host: str, hosts: Path, project: Path, home: Path, calls: Sequence[Call]) -> Outcome:
    """One turn in which the model makes `calls`, one to a request, and then tries to stop."""
    program, steps = str(hosts / "bin" / host), [native(host, call, project) for call in calls]
    timeout = 300
    match host:
        case "claude-code":
            flags = ["--allowedTools", "Bash,Read,Write,Edit"]
            done = claude_code.converse(project, home, claude_code.one_by_one(steps), program, flags, timeout=timeout)
            return Outcome(done.model_requests, done.stdout, done.stderr, done.returncode)
        case "codex":
            return codex.run_calls(project, home, steps, program, codex.REVIEWED, timeout)
        case "gemini":
            return gemini.run_calls(project, home, steps, program, timeout=timeout)
        case "copilot":
            model = copilot.PATCH_MODEL if any(call.tool == "patch" for call in calls) else copilot.MODEL
            return copilot.run_calls(project, home, steps, program, timeout=timeout, model=model)
    driver, requests = Path(__file__).with_name("openhands_sdk.py"), home / "requests.json"
    ending = launch([program, str(driver), str(project), json.dumps(steps), str(requests)], project, home, {}, timeout)
    return Outcome(json.loads(requests.read_text()) if requests.exists() else [], *ending)
