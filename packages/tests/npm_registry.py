"""An npm registry on loopback, with only the tarballs that it is given."""

import base64
import hashlib
import json
import tarfile
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from urllib.parse import unquote


@contextmanager
def serving(tarballs: list[Path]) -> Iterator[str]:
    """Gives the registry's URL."""
    pages: dict[str, bytes] = {}

    class Handler(BaseHTTPRequestHandler):
        def do_GET(self) -> None:
            page = pages.get(unquote(self.path))
            self.send_response(200 if page else 404)
            self.end_headers()
            self.wfile.write(page or b"{}")

        def log_message(self, format: str, *args: object) -> None:
            pass

    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        url = f"http://127.0.0.1:{server.server_port}"
        for tarball in tarballs:
            pages.update(_pages_of(tarball, url))
        threading.Thread(target=server.serve_forever, daemon=True).start()
        try:
            yield url
        finally:
            server.shutdown()


def _pages_of(tarball: Path, url: str) -> dict[str, bytes]:
    with tarfile.open(tarball) as archive:
        file = archive.extractfile("package/package.json")
        assert file
        manifest = json.load(file)
    name, version, content = manifest["name"], manifest["version"], tarball.read_bytes()
    digest = base64.b64encode(hashlib.sha512(content).digest()).decode()
    manifest["dist"] = {"tarball": f"{url}/{tarball.name}", "integrity": f"sha512-{digest}"}
    listing = {"name": name, "dist-tags": {"latest": version}, "versions": {version: manifest}}
    return {f"/{name}": json.dumps(listing).encode(), f"/{tarball.name}": content}
