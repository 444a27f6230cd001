"""A live page of what the robot sees. It only shows: no request reaches the loop."""

import json
import socket
import threading
import time
from collections import deque
from collections.abc import Iterator
from contextlib import contextmanager
from http import HTTPStatus
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from typing import Any

import cv2

from ballvision.core.errors import InputError
from ballvision.robot.picture import annotated
from ballvision.robot.pilot import Seen

_PAGE = Path(__file__).with_name("preview.html")
_REDRAW_S = 0.1  # however many watch


class Preview:
    def __init__(self) -> None:
        self._recent: deque[float] = deque(maxlen=30)
        self._latest: tuple[Seen, str] | None = None
        self._lock, self._jpeg, self._drawn_at = threading.Lock(), b"", -_REDRAW_S
        self.address = ""

    def show(self, seen: Seen, state: str) -> None:
        """All that the loop does for the page."""
        self._recent.append(time.monotonic())
        self._latest = seen, state

    def status(self) -> bytes:
        times, now = list(self._recent), time.monotonic()
        rate = (len(times) - 1) / (now - times[0]) if len(times) > 1 else 0
        seen, state = self._latest or (None, "starting")
        balls = [
            {"id": t.id, "label": t.label, "is_fake": t.is_fake} | t.sighting.record()
            for t in (seen.tracks if seen else [])
        ]
        return json.dumps({"state": state, "frames_a_second": rate, "balls": balls}).encode()

    def jpeg(self) -> bytes:
        with self._lock:
            if self._latest and time.monotonic() - self._drawn_at >= _REDRAW_S:
                self._jpeg = cv2.imencode(".jpg", annotated(self._latest[0]))[1].tobytes()
                self._drawn_at = time.monotonic()
            return self._jpeg


class _Server(ThreadingHTTPServer):
    preview: Preview

    def handle_error(self, *_: Any) -> None:
        """A browser that leaves in mid-answer is no fault."""


class _Handler(BaseHTTPRequestHandler):
    server: _Server
    timeout = 5

    def do_GET(self) -> None:
        preview, host = self.server.preview, self.headers.get("Host", "").partition(":")[0].lower()
        # Any web page can point a name of its own at this address, and so read the camera.
        own_names = ("localhost", socket.gethostname().lower())
        if not (host.replace(".", "").isdigit() or host.removesuffix(".local") in own_names):
            return self.send_error(HTTPStatus.FORBIDDEN, "Use the robot's address or host name")
        answers = {
            "/": ("text/html; charset=utf-8", _PAGE.read_bytes),
            "/status.json": ("application/json", preview.status),
            "/frame.jpg": ("image/jpeg", preview.jpeg),
        }
        if not (answer := answers.get(self.path.partition("?")[0])):
            return self.send_error(HTTPStatus.NOT_FOUND)
        body = answer[1]()
        self.send_response(HTTPStatus.OK)
        self.send_header("Content-Type", answer[0])
        self.send_header("Content-Length", str(len(body)))
        self.send_header("Cache-Control", "no-store")
        self.send_header("Cross-Origin-Resource-Policy", "same-origin")
        self.end_headers()
        self.wfile.write(body)

    def log_message(self, *_: Any) -> None:
        pass


@contextmanager
def serving(host: str, port: int) -> Iterator[Preview]:
    try:
        server = _Server((host, port), _Handler)
    except (OSError, TypeError) as error:
        raise InputError(f"the preview cannot listen on {host}, port {port}: {error}") from None
    server.preview = Preview()
    bound = str(server.server_address[0])
    name = f"{socket.gethostname()}.local" if bound == "0.0.0.0" else bound
    server.preview.address = f"http://{name}:{server.server_port}/"
    with server:
        threading.Thread(target=server.serve_forever, args=(0.1,), daemon=True).start()
        try:
            yield server.preview
        finally:
            server.shutdown()
