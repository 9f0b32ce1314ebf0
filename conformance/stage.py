"""Sets the stage for one case: its files, its HTTP endpoint and its model. Shared by recording and replay."""

import json
import re
import sys
import tempfile
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from typing import Any

sys.path.insert(0, str(Path(__file__).resolve().parent / "hosts"))

Json = dict[str, Any]


def read_cases(path: str) -> list[Json]:
    return [json.loads(line) for line in Path(path).read_text("utf-8").split("\n") if line]


def write_cases(path: str, cases: list[Json]) -> None:
    Path(path).write_text("".join(json.dumps(case) + "\n" for case in cases))


def marks(value: object) -> list[str]:
    """The MARK_x tokens in a value. Cases trace where a hook's words go by these, not by the wording around them."""
    return sorted(set(re.findall(r"MARK_[a-z0-9]+", json.dumps(value))))


def _replaced(value: Any, pairs: dict[str, str]) -> Any:
    text = json.dumps(value)
    for old, new in pairs.items():
        text = text.replace(json.dumps(old)[1:-1], json.dumps(new)[1:-1])
    return json.loads(text)


@dataclass
class Stage:
    project: Path
    home: Path
    url: str

    def placeholders(self) -> dict[str, str]:
        return {"@PROJECT@": str(self.project), "@HOME@": str(self.home), "@URL@": self.url, "@BIG@": "x" * 140_000}

    def fill(self, value: Any) -> Any:
        return _replaced(value, self.placeholders())

    def unfill(self, value: Any) -> Any:
        return _replaced(value, {real: name for name, real in self.placeholders().items()})

    def ran(self) -> list[str]:
        """The lines that hooks appended to ~/ran, sorted."""
        log = self.home / "ran"
        return sorted(self.unfill(log.read_text().splitlines())) if log.exists() else []


@contextmanager
def _endpoint(answer: Json, log: Path) -> Iterator[str]:
    class Handler(BaseHTTPRequestHandler):
        def do_POST(self) -> None:
            self.rfile.read(int(self.headers["content-length"]))
            with log.open("a") as lines:
                print(f"POST {self.path} x-token={self.headers.get('x-token', '')}", file=lines)
            time.sleep(answer.get("delay", 0))
            body = answer.get("body", "").encode()
            with suppress(OSError):
                self.send_response(answer.get("status", 200))
                for name, value in answer.get("headers", {}).items():
                    self.send_header(name, value)
                self.send_header("content-length", str(len(body)))
                self.end_headers()
                self.wfile.write(body)

        def log_message(self, *_: object) -> None:
            pass

    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        server.block_on_close = False
        url = f"http://127.0.0.1:{server.server_port}"
        if answer.get("closed"):
            server.server_close()
            yield url
            return
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        try:
            yield url
        finally:
            server.shutdown()


@contextmanager
def staged(case: Json) -> Iterator[Stage]:
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as root:
        project, home = Path(root).resolve() / case.get("folder", "project"), Path(root).resolve() / "home"
        project.mkdir()
        home.mkdir()
        with _endpoint(case.get("http", {}), home / "ran") as url:
            stage = Stage(project, home, url)
            for name, content in stage.fill(case["files"]).items():
                path = home / name[2:] if name.startswith("~/") else project / name
                path.parent.mkdir(parents=True, exist_ok=True)
                path.write_bytes((content if isinstance(content, str) else json.dumps(content, indent=2)).encode())
                if isinstance(content, str) and content.startswith("#!") and name not in case.get("not_executable", []):
                    path.chmod(0o755)
            yield stage
