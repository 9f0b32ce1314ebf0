"""What the Codex, Copilot and Gemini drivers share: a scripted streaming model, and one run of the agent."""

import json
import os
import signal
import subprocess
import sys
import threading
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import asdict, dataclass
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from typing import Any

Json = dict[str, Any]
PROMPT = "Run the scripted step."


@dataclass(frozen=True)
class Outcome:
    model_requests: list[Json]
    stdout: str
    stderr: str
    returncode: int


@contextmanager
def mock_model(
    calls: Sequence[Json | None], model_reply: Callable[[int, Json | None], str], endpoint: str = ""
) -> Iterator[tuple[str, list[Json]]]:
    """Answer each request whose path holds `endpoint` with the next tool call, then with a final message."""
    requests: list[Json] = []

    class Handler(BaseHTTPRequestHandler):
        def do_POST(self) -> None:
            body = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
            if endpoint not in self.path:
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


def variables(home: Path) -> dict[str, str]:
    """What any program needs to start with this home."""
    usual = {"PATH": os.environ["PATH"], "HOME": str(home)}
    if sys.platform == "win32":
        usual |= {name: os.environ[name] for name in ("SYSTEMROOT", "COMSPEC", "PATHEXT", "PROGRAMFILES", "TEMP")}
        usual |= {"USERPROFILE": str(home), "CODEX_HOME": str(home / ".codex")}
        usual |= {"APPDATA": str(home / "AppData/Roaming"), "LOCALAPPDATA": str(home / "AppData/Local")}
    return usual


def launch(command: list[str], project: Path, home: Path, env: dict[str, str], timeout: float) -> tuple[str, str, int]:
    """Run the agent to its end; return its stdout, stderr and exit code."""
    with subprocess.Popen(
        command,
        cwd=project.resolve(),
        env=variables(home.resolve()) | env,
        encoding="utf-8",
        errors="replace",
        start_new_session=True,
        stdin=subprocess.DEVNULL,
        stdout=subprocess.PIPE,
        stderr=subprocess.PIPE,
    ) as host:
        try:
            stdout, stderr = host.communicate(timeout=timeout)
        except (subprocess.TimeoutExpired, KeyboardInterrupt):
            if sys.platform == "win32":
                host.kill()
            else:
                os.killpg(host.pid, signal.SIGKILL)  # The launcher runs the host as a child.
            raise
    return stdout, stderr, host.returncode


def main(run: Callable[[Path, Path, str, str], Outcome]) -> None:
    outcome = run(Path(sys.argv[1]), Path(sys.argv[2]), sys.argv[3], sys.argv[4])
    print(json.dumps(asdict(outcome), indent=2))
    sys.exit(outcome.returncode)
