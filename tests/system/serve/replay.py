# SPDX-License-Identifier: LGPL-2.1-or-later
"""Serves a guest's recorded samples, and the page of a server on the host."""
import threading
import time
from http.client import HTTPConnection
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path


def replay(folder: Path, port: int, pause_s: float) -> str:
    """Returns its URL. The last sample repeats."""
    samples = sorted(folder.glob("sample*.json"))

    class Handler(BaseHTTPRequestHandler):
        def do_GET(self) -> None:
            headers: list[tuple[str, str]] = []
            if self.path == "/view.json":
                body = (folder / "view.json").read_bytes()
            elif self.path.startswith("/sample.json"):
                time.sleep(pause_s)
                body = (samples.pop(0) if samples[1:] else samples[0]).read_bytes()
            else:
                real = HTTPConnection("127.0.0.1", port)
                real.request("GET", self.path)
                reply = real.getresponse()
                body, headers = reply.read(), reply.getheaders()
            self.send_response_only(200)
            for header in headers:
                self.send_header(*header)
            self.end_headers()
            self.wfile.write(body)

    server = ThreadingHTTPServer(("127.0.0.1", 0), Handler)
    threading.Thread(target=server.serve_forever, daemon=True).start()
    return f"http://127.0.0.1:{server.server_port}/"
