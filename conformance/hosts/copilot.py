"""Run the real Copilot CLI once, unattended, against a scripted model on 127.0.0.1.

Hooks come from PROJECT/.github/hooks/*.json or HOME/.copilot/hooks/*.json.
Offline mode with a custom provider needs no account. The mock speaks streaming
Chat Completions. Every tool call is approved, so pass only harmless commands.

Usage: copilot.py PROJECT HOME COMMAND EXECUTABLE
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
MODEL = "gpt-4.1"  # The model name selects the set of file-editing tools.
UNATTENDED = (
    "--trust-folder",  # Project hooks load only in a trusted folder.
    "--allow-all-tools",
)


@dataclass(frozen=True)
class Outcome:
    model_requests: list[Json]
    stdout: str
    stderr: str
    returncode: int


def shell_call(command: str) -> Json:
    arguments = json.dumps({"command": command, "description": "Scripted step"})
    return {"type": "function", "function": {"name": "bash", "arguments": arguments}}


def model_reply(turn: int, call: Json | None) -> str:
    delta: Json = {"role": "assistant", "content": "Done."}
    if call:
        delta = {"role": "assistant", "tool_calls": [{**call, "index": 0, "id": f"call_{turn}"}]}
    choice = {"index": 0, "delta": delta, "finish_reason": "tool_calls" if call else "stop"}
    chunk = {
        "id": f"chat_{turn}",
        "object": "chat.completion.chunk",
        "created": 0,
        "model": MODEL,
        "choices": [choice],
        "usage": {"prompt_tokens": 1, "completion_tokens": 1, "total_tokens": 2},
    }
    return f"data: {json.dumps(chunk)}\n\ndata: [DONE]\n\n"


def provider_environment(url: str) -> dict[str, str]:
    return {
        "COPILOT_OFFLINE": "true",  # No sign-in, telemetry or web tools.
        "COPILOT_AUTO_UPDATE": "false",
        "COPILOT_MODEL": MODEL,
        "COPILOT_PROVIDER_BASE_URL": f"{url}/v1",
        "COPILOT_PROVIDER_API_KEY": "made-up",
    }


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
        env = {"PATH": os.environ["PATH"], "HOME": str(home), **provider_environment(url)}
        with subprocess.Popen(
            [executable, "--disable-client-telemetry", *flags, "--prompt", PROMPT],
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
