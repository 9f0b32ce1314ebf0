"""Run the real Gemini CLI once, unattended, against a scripted model on 127.0.0.1.

Hooks come from PROJECT/.gemini/settings.json or HOME/.gemini/settings.json.
The mock speaks streamGenerateContent. Every tool call is approved, so pass
only harmless commands.

Usage: gemini.py PROJECT HOME COMMAND EXECUTABLE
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
MODEL = "gemini-2.5-flash"  # A fixed model avoids the extra routing request.
UNATTENDED = ("--approval-mode=yolo",)
SETTINGS: dict[str, Json] = {
    "general": {"enableAutoUpdate": False, "enableAutoUpdateNotification": False},
    "model": {"disableLoopDetection": True},  # Its check is an extra model request.
    "privacy": {"usageStatisticsEnabled": False},
    "security": {"auth": {"selectedType": "gemini-api-key"}},
    "telemetry": {"enabled": False},
}


@dataclass(frozen=True)
class Outcome:
    model_requests: list[Json]
    stdout: str
    stderr: str
    returncode: int


def shell_call(command: str) -> Json:
    return {"name": "run_shell_command", "args": {"command": command}}


def model_reply(turn: int, call: Json | None) -> str:
    part = {"functionCall": {**call, "id": f"call_{turn}"}} if call else {"text": "Done."}
    chunk = {
        "candidates": [{"content": {"role": "model", "parts": [part]}, "finishReason": "STOP"}],
        "usageMetadata": {"promptTokenCount": 1, "candidatesTokenCount": 1, "totalTokenCount": 2},
    }
    return f"data: {json.dumps(chunk)}\n\n"


def prepare(home: Path, url: str) -> dict[str, str]:
    """Merge SETTINGS into the user settings, keeping any hooks; return the environment."""
    path = home / ".gemini/settings.json"
    path.parent.mkdir(parents=True, exist_ok=True)
    settings = json.loads(path.read_text()) if path.exists() else {}
    for section, values in SETTINGS.items():
        settings.setdefault(section, {}).update(values)
    path.write_text(json.dumps(settings, indent=2))
    return {
        "GEMINI_API_KEY": "made-up",
        "GOOGLE_GEMINI_BASE_URL": url,
        "GEMINI_CLI_TRUST_WORKSPACE": "true",  # Hooks load only in a trusted folder.
    }


@contextmanager
def mock_model(calls: Sequence[Json]) -> Iterator[tuple[str, list[Json]]]:
    """Answer each request with the next tool call, then with a final message."""
    requests: list[Json] = []

    class Handler(BaseHTTPRequestHandler):
        def do_POST(self) -> None:
            body = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
            if ":streamGenerateContent" not in self.path:
                self.send_error(400)  # A side request must not use up a scripted step.
                return
            turn = len(requests)
            requests.append(body)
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
            [executable, "--model", MODEL, *flags, "--prompt", PROMPT],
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
