"""Serves the sample on loopback, each portal on a port of its own."""

import hashlib
import re
import socket
import sys
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from http import HTTPStatus
from http.server import BaseHTTPRequestHandler
from socketserver import ThreadingTCPServer
from threading import Thread
from typing import Any

from rezeptwerk.common.errors import RezeptwerkError
from rezeptwerk.sample.pictures import draw
from rezeptwerk.sample.portals import bettybossi, chefkoch, daskochrezept, fooby, kochbar
from rezeptwerk.sample.portals.site import SampleSite
from rezeptwerk.sample.recipes import sample_recipes

HOST = "127.0.0.1"
# Stored recipes hold their URLs, so on the same ports every crawl of the sample stores the same rows.
# These lie below the ranges from which Linux and macOS pick the ports of outgoing connections.
FIRST_PORT = 28471
LAYOUTS = {
    "chefkoch": chefkoch.build,
    "kochbar": kochbar.build,
    "daskochrezept": daskochrezept.build,
    "bettybossi": bettybossi.build,
    "fooby": fooby.build,
}


@contextmanager
def serve_sample() -> Iterator[dict[str, str]]:
    """Serve the portals while the block lasts, and yield each one's base URL."""
    base_urls = {}
    with ExitStack() as stack:
        for port, (portal, build) in enumerate(LAYOUTS.items(), FIRST_PORT):
            server = stack.enter_context(_listen(port))
            base_urls[portal] = f"http://{HOST}:{server.server_address[1]}"
            recipes = [recipe for recipe in sample_recipes() if recipe.portal == portal]
            server.site = build(base_urls[portal], recipes)
            Thread(target=server.serve_forever, args=(0.05,), name=f"sample-{portal}", daemon=True).start()
            stack.callback(server.shutdown)
        yield base_urls


class _Server(ThreadingTCPServer):
    """A threaded server. `HTTPServer` would look its address up, which can stall on an offline host."""

    allow_reuse_address = True
    daemon_threads = True
    request_queue_size = 128
    site: SampleSite

    def __init__(self, port: int) -> None:
        self.connections: set[socket.socket] = set()
        super().__init__((HOST, port), _Handler)

    def process_request(self, request: Any, client_address: Any) -> None:
        self.connections.add(request)
        super().process_request(request, client_address)

    def close_request(self, request: Any) -> None:
        self.connections.discard(request)
        super().close_request(request)

    def server_close(self) -> None:
        super().server_close()
        for connection in self.connections.copy():
            with suppress(OSError):
                connection.shutdown(socket.SHUT_RDWR)

    def handle_error(self, request: Any, client_address: Any) -> None:
        if not isinstance(sys.exception(), ConnectionError):
            super().handle_error(request, client_address)


def _listen(port: int) -> _Server:
    with suppress(OSError):
        return _Server(port)
    try:
        return _Server(0)
    except OSError as error:
        raise RezeptwerkError(
            f"Cannot serve the sample on {HOST}: {error.strerror}. Allow this program to listen on loopback."
        ) from error


class _Handler(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True
    server: _Server

    def do_GET(self) -> None:
        self.wfile.write(self._send_head())

    def do_HEAD(self) -> None:
        self._send_head()

    def log_message(self, format: str, *args: Any) -> None:
        """Requests are not logged."""

    def _send_head(self) -> bytes:
        status, content_type, body = _answer(self.server.site, self.path)
        etag = f'"{hashlib.sha256(body).hexdigest()[:16]}"'
        if status == HTTPStatus.OK and etag in self.headers.get("If-None-Match", ""):
            status = HTTPStatus.NOT_MODIFIED
        self.send_response(status)
        self.send_header("ETag", etag)
        if status != HTTPStatus.NOT_MODIFIED:
            self.send_header("Content-Type", content_type)
            self.send_header("Content-Length", str(len(body)))
        self.end_headers()
        return b"" if status == HTTPStatus.NOT_MODIFIED else body


def _answer(site: SampleSite, target: str) -> tuple[HTTPStatus, str, bytes]:
    path = target.partition("?")[0]
    if page := site.listing(target) or site.pages.get(target) or site.pages.get(path):
        return HTTPStatus.OK, page.content_type, page.text.encode()
    if (named := re.fullmatch(site.photo_path, path)) and named[1] in site.photos:
        return HTTPStatus.OK, "image/jpeg", draw(site.photos[named[1]])
    return HTTPStatus.NOT_FOUND, "text/plain; charset=utf-8", b"Nicht gefunden\n"
