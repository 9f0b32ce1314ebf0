"""Run the real Codex CLI once, unattended, against a scripted model on 127.0.0.1.

Hooks come from PROJECT/.codex or HOME/.codex (hooks.json or config.toml).
The mock speaks the streaming Responses API. Codex runs its commands without
its own sandbox here, so pass only harmless ones.

Usage: codex.py PROJECT HOME COMMAND EXECUTABLE
"""

import json
import subprocess
from collections.abc import Sequence
from pathlib import Path

from unattended import PROMPT, Json, Outcome, launch, main, mock_model, variables

REVIEWED = (
    "--trust",  # Project hooks load only in a trusted project; saved in HOME.
    "--sandbox=danger-full-access",
)
UNATTENDED = (*REVIEWED, "--dangerously-bypass-hook-trust")  # Each hook otherwise needs a review in /hooks.
PROFILE = """\
model = "gpt-5.5"
model_provider = "mock"
check_for_update_on_startup = false
web_search = "disabled"
analytics.enabled = false
feedback.enabled = false
otel.metrics_exporter = "none"

[features]
apps = false
plugins = false
daemon_auto_start = false
daemon_updates = false
unbounded_connection_retries = false

[model_providers.mock]
name = "mock"
base_url = "{url}/v1"
env_key = "MOCK_API_KEY"
wire_api = "responses"
"""


def shell_call(command: str) -> Json:
    arguments = json.dumps({"cmd": command})
    return {"type": "function_call", "name": "exec_command", "arguments": arguments}


def model_reply(turn: int, call: Json | None) -> str:
    text = [{"type": "output_text", "text": "Done."}]
    message = {"type": "message", "role": "assistant", "id": f"msg_{turn}", "content": text}
    item = {**call, "call_id": f"call_{turn}"} if call else message
    events: list[Json] = [
        {"type": "response.created", "response": {"id": f"resp_{turn}"}},
        {"type": "response.output_item.done", "item": item},
        {"type": "response.completed", "response": {"id": f"resp_{turn}"}},
    ]
    return "".join(f"event: {event['type']}\ndata: {json.dumps(event)}\n\n" for event in events)


def prepare(home: Path, url: str) -> dict[str, str]:
    """Write a profile, which leaves config.toml to the caller; return the environment."""
    (home / ".codex").mkdir(parents=True, exist_ok=True)
    (home / ".codex/mock.config.toml").write_text(PROFILE.format(url=url))
    return {"MOCK_API_KEY": "made-up"}


def command(executable: str, flags: Sequence[str]) -> list[str]:
    return [executable, "exec", "--profile=mock", "--skip-git-repo-check", *flags, PROMPT]


def run_calls(
    project: Path,
    home: Path,
    calls: Sequence[Json],
    executable: str,
    flags: Sequence[str] = UNATTENDED,
    timeout: float = 120,
) -> Outcome:
    """Have the model make `calls`, one per request, and then finish."""
    with mock_model(calls, model_reply) as (url, requests):
        return Outcome(requests, *launch(command(executable, flags), project, home, prepare(home, url), timeout))


def run(project: Path, home: Path, command: str, executable: str) -> Outcome:
    """Have the model ask for one shell command and then finish."""
    return run_calls(project, home, [shell_call(command)], executable)


def list_hooks(project: Path, home: Path, executable: str) -> Json:
    """What Codex loads: `hooks`, each with `key`, `currentHash` and `trustStatus`; `warnings`; `errors`."""
    requests = [
        {"id": 1, "method": "initialize", "params": {"clientInfo": {"name": "trials", "version": "1"}}},
        {"id": 2, "method": "hooks/list", "params": {"cwds": [str(project)]}},
    ]
    with subprocess.Popen(
        [executable, "app-server", "--disable=plugins", "--disable=apps"],
        cwd=project,
        env=variables(home),
        text=True,
        stdin=subprocess.PIPE,
        stdout=subprocess.PIPE,
        stderr=subprocess.DEVNULL,
    ) as server:
        assert server.stdin and server.stdout
        for request in requests:
            print(json.dumps(request), file=server.stdin, flush=True)
            reply: Json = next(it for it in map(json.loads, server.stdout) if it.get("id") == request["id"])
        server.stdin.close()
    listed: Json = reply["result"]["data"][0]
    return listed


if __name__ == "__main__":
    main(run)
