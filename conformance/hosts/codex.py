"""Run the real Codex CLI once, unattended, against a scripted model on 127.0.0.1.

Hooks come from PROJECT/.codex or HOME/.codex (hooks.json or config.toml).
The mock speaks the streaming Responses API. Codex runs its commands without
its own sandbox here, so pass only harmless ones.

Usage: codex.py PROJECT HOME COMMAND EXECUTABLE
"""

import json
import os
import signal
import subprocess
import sys
import threading
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import asdict, dataclass
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from typing import Any

Json = dict[str, Any]
PROMPT = "Run the scripted step."
UNATTENDED = (
    "--trust",  # Project hooks load only in a trusted project; saved in HOME.
    "--dangerously-bypass-hook-trust",  # Each hook otherwise needs a review in /hooks.
    "--sandbox=danger-full-access",
)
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


@dataclass(frozen=True)
class Outcome:
    model_requests: list[Json]
    stdout: str
    stderr: str
    returncode: int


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


@contextmanager
def mock_model(calls: Sequence[Json]) -> Iterator[tuple[str, list[Json]]]:
    """Answer each request with the next tool call, then with a final message."""
    requests: list[Json] = []

    class Handler(BaseHTTPRequestHandler):
        def do_POST(self) -> None:
            turn = len(requests)
            requests.append(json.loads(self.rfile.read(int(self.headers["Content-Length"]))))
            self.send_response(200)
            self.send_header("Content-Type", "text/event-stream")
            self.end_headers()
            self.wfile.write(model_reply(turn, calls[turn] if turn < len(calls) else None).encode())

        def log_message(self, format: str, *args: Any) -> None:
            pass

    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        threading.Thread(target=server.serve_forever, args=(0.05,), daemon=True).start()
        try:
            yield f"http://127.0.0.1:{server.server_port}", requests
        finally:
            server.shutdown()


def run_calls(
    project: Path,
    home: Path,
    calls: Sequence[Json],
    executable: str,
    flags: Sequence[str] = UNATTENDED,
    timeout: float = 120,
) -> Outcome:
    """Have the model make `calls`, one per request, and then finish."""
    project, home = project.resolve(), home.resolve()
    with mock_model(calls) as (url, requests):
        env = {"PATH": os.environ["PATH"], "HOME": str(home), **prepare(home, url)}
        with subprocess.Popen(
            [executable, "exec", "--profile=mock", "--skip-git-repo-check", *flags, PROMPT],
            cwd=project,
            env=env,
            text=True,
            start_new_session=True,
            stdin=subprocess.DEVNULL,
            stdout=subprocess.PIPE,
            stderr=subprocess.PIPE,
        ) as host:
            try:
                stdout, stderr = host.communicate(timeout=timeout)
            except (subprocess.TimeoutExpired, KeyboardInterrupt):
                os.killpg(host.pid, signal.SIGKILL)  # The launcher runs the host as a child.
                raise
    return Outcome(requests, stdout, stderr, host.returncode)


def run(project: Path, home: Path, command: str, executable: str) -> Outcome:
    """Have the model ask for one shell command and then finish."""
    return run_calls(project, home, [shell_call(command)], executable)


if __name__ == "__main__":
    outcome = run(Path(sys.argv[1]), Path(sys.argv[2]), sys.argv[3], sys.argv[4])
    print(json.dumps(asdict(outcome), indent=2))
    sys.exit(outcome.returncode)
