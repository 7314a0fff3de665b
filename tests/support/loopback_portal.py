"""A made-up portal on loopback, in kochbar's layout, that misbehaves on request and logs what it is asked."""

import gzip
import hashlib
import io
import json
import socket
import struct
import sys
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from email.message import Message
from http.server import BaseHTTPRequestHandler
from socketserver import ThreadingTCPServer
from typing import Any, Literal

from PIL import Image

HTML = "text/html; charset=utf-8"
URLS_PER_SITEMAP = 5000


@dataclass
class Answer:
    body: bytes = b""
    status: int = 200
    headers: dict[str, str] = field(default_factory=dict)
    mishap: Literal["hang", "reset", "cut", "cut without length"] | None = None


@dataclass(frozen=True)
class Visit:
    time: float
    path: str
    status: int
    headers: Message


@dataclass
class ListingLimit:
    """Blocks the whole site for `block` seconds when a listing comes within `gap` seconds of the last.

    The first listing always counts as too soon, so that even a very slow machine meets a block.
    """

    prefix: str
    gap: float
    block: float
    last_listing: float = float("inf")
    blocked_until: float = 0

    def __call__(self, path: str) -> bool:
        now = time.monotonic()
        if now >= self.blocked_until and path.startswith(self.prefix):
            if now - self.last_listing < self.gap:
                self.blocked_until = now + self.block
            self.last_listing = now
        return now < self.blocked_until


def redirect(target: str, status: int = 302) -> Answer:
    return Answer(status=status, headers={"Location": target})


def page_path(number: int) -> str:
    return f"/rezept/{number}/Suppe-{number}.html"


def photo_path(number: int) -> str:
    return f"/bilder/{number}.jpg"


def json_ld(title: str, ingredients: object, steps: object, **properties: object) -> str:
    recipe = {"@type": "Recipe", "name": title, "recipeIngredient": ingredients, "recipeInstructions": steps}
    text = json.dumps(recipe | properties, ensure_ascii=False).replace("<", "\\u003c")
    return f'<script type="application/ld+json">{text}</script>'


def recipe_page(title: str, images: list[str], head: str = "") -> str:
    ingredients = ["500 g Möhren", "1 EL Öl", "2 Äpfel", "100 ml süße Sahne"]
    steps = ["Möhren und Äpfel würfeln.", "In Öl dünsten, pürieren und heiß servieren."]
    script = json_ld(title, ingredients, steps, image=images, recipeYield="4 Portionen")
    return f"<!doctype html><html lang=de><head>{head}{script}</head><body><h1>{title}</h1></body></html>"


def photo(number: int) -> bytes:
    content = io.BytesIO()
    Image.new("RGB", (16, 16), "orange").save(content, "JPEG", comment=str(number))
    return content.getvalue()


class LoopbackPortal(ThreadingTCPServer):
    daemon_threads = True
    request_queue_size = 128

    def __init__(self) -> None:
        super().__init__(("127.0.0.1", 0), _Handler)
        self.url = f"http://127.0.0.1:{self.server_address[1]}"
        self.answers: dict[str, Answer] = {}
        self.faults: dict[str, list[Answer]] = {}
        """For a path, what its next requests get in place of its answer."""
        self.listed: dict[str, str | None] = {}
        """The paths in the sitemap, with their lastmod."""
        self.log: list[Visit] = []
        self.otherwise: Callable[[str], Answer] = lambda path: Answer(status=404)
        """Makes the answer for any other path."""
        self.refuses: Callable[[str], bool] = lambda path: False
        """Says whether a request gets status 429 in place of its answer."""

    def add_recipe(
        self, number: int, title: str = "", *, lastmod: str | None = "2026-01-01", head: str = ""
    ) -> None:
        page = recipe_page(title or f"Möhrensuppe {number}", [photo_path(number)], head)
        self.put(page_path(number), page)
        self.put(photo_path(number), photo(number), "image/jpeg")
        self.listed[page_path(number)] = lastmod

    def put(self, path: str, content: str | bytes, content_type: str = HTML, **headers: str) -> None:
        body = content.encode() if isinstance(content, str) else content
        etag = f'"{hashlib.sha256(body).hexdigest()[:12]}"'
        self.answers[path] = Answer(body, 200, {"Content-Type": content_type, "ETag": etag, **headers})

    def publish(self) -> None:
        """Write the sitemap index and its gzipped sitemaps."""
        entries = [
            f"<url><loc>{self.url}{path}</loc>{f'<lastmod>{lastmod}</lastmod>' if lastmod else ''}</url>"
            for path, lastmod in self.listed.items()
        ]
        index = ""
        for start in range(0, len(entries), URLS_PER_SITEMAP):
            urlset = f"<urlset>{''.join(entries[start : start + URLS_PER_SITEMAP])}</urlset>"
            self.put(f"/sitemap-{start}.xml.gz", gzip.compress(urlset.encode()), "application/gzip")
            index += f"<sitemap><loc>{self.url}/sitemap-{start}.xml.gz</loc></sitemap>"
        self.put("/sitemap.xml", f"<sitemapindex>{index}</sitemapindex>", "application/xml")

    def asked(self, prefix: str = "", status: int | None = None) -> list[str]:
        return [v.path for v in self.log if v.path.startswith(prefix) and status in (None, v.status)]

    def handle_error(self, request: Any, client_address: Any) -> None:
        if not isinstance(sys.exception(), OSError):
            super().handle_error(request, client_address)


@contextmanager
def serve_portal() -> Iterator[LoopbackPortal]:
    with LoopbackPortal() as portal:
        threading.Thread(target=portal.serve_forever, args=(0.02,), daemon=True).start()
        try:
            yield portal
        finally:
            portal.shutdown()


class _Handler(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True
    server: LoopbackPortal

    def do_GET(self) -> None:
        arrived, answer = time.monotonic(), self._choose()
        self.server.log.append(Visit(arrived, self.path, 0 if answer.mishap else answer.status, self.headers))
        self.close_connection = answer.mishap is not None
        if answer.mishap == "hang":
            self.connection.recv(1)
        elif answer.mishap == "reset":
            self.connection.setsockopt(socket.SOL_SOCKET, socket.SO_LINGER, struct.pack("ii", 1, 0))
            socket.close(self.connection.detach())
        else:
            self._send(answer)

    def log_message(self, format: str, *args: Any) -> None:
        """The portal keeps its own log."""

    def _choose(self) -> Answer:
        if self.server.refuses(self.path):
            return Answer(status=429)
        if faults := self.server.faults.get(self.path):
            return faults.pop(0)
        answer = self.server.answers.get(self.path) or self.server.otherwise(self.path)
        validators = {"ETag": "If-None-Match", "Last-Modified": "If-Modified-Since"}
        if any(answer.headers.get(ours, "") == self.headers[theirs] for ours, theirs in validators.items()):
            return Answer(status=304)
        return answer

    def _send(self, answer: Answer) -> None:
        headers = dict(answer.headers)
        if answer.status != 304 and answer.mishap != "cut without length":
            headers["Content-Length"] = str(len(answer.body))
        head = "".join(f"{name}: {value}\r\n" for name, value in headers.items())
        body = answer.body[: len(answer.body) // 2] if answer.mishap else answer.body
        self.wfile.write(f"HTTP/1.1 {answer.status} -\r\n{head}\r\n".encode("latin-1") + body)
