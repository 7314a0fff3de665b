"""What the pages share: which parts are served, the version on show, the links and the error page."""

import logging
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass
from typing import Any
from urllib.parse import quote, urlencode

from fastapi import Request
from fastapi.responses import HTMLResponse

from rezeptwerk.common.errors import InputError, RezeptwerkError
from rezeptwerk.reports.html.rendering import environment_of
from rezeptwerk.warehouse.home import Home
from rezeptwerk.warehouse.raw.tombstones import Tombstones
from rezeptwerk.warehouse.versions.store import Version, VersionStore

POLICY = "default-src 'none'; style-src 'unsafe-inline'; img-src 'self' data:; form-action 'self'"
HEADERS = {
    "Content-Security-Policy": f"{POLICY}; frame-ancestors 'none'",
    "X-Content-Type-Options": "nosniff",
    "Referrer-Policy": "no-referrer",
    # A browser must not keep a copy of what `forget` deletes.
    "Cache-Control": "no-store",
}
PROXY_HEADERS = ("forwarded", "x-forwarded-for", "x-forwarded-host", "x-real-ip", "via")

log = logging.getLogger(__name__)


class PageError(Exception):
    """A page cannot be shown. Visitors read the message, so it names no path."""

    def __init__(self, status: int, title: str, message: str) -> None:
        super().__init__(message)
        self.status, self.title = status, title


@dataclass(frozen=True)
class Site:
    home: Home
    has_browser: bool = False
    has_reports: bool = False
    profile: str = "default"
    command: str = "rezeptwerk"
    """How the commands that a page suggests begin, with `--home` if they need it."""
    local_parts: frozenset[str] = frozenset()
    """Which of `browser` and `reports` are served only since the host is loopback, and so not to a proxy."""

    def refuse_proxy(self, part: str) -> Callable[[Request], None]:
        """Return a route dependency that refuses forwarded requests if that part is only for this machine."""

        def check(request: Request) -> None:
            if part in self.local_parts and any(name in request.headers for name in PROXY_HEADERS):
                raise PageError(403, "Not served through a proxy", "Start `serve` with --browse to allow it.")

        return check

    @contextmanager
    def version(self, reference: str | None) -> Iterator[Version]:
        """Yield a version, by default the latest, and keep `gc` and `forget` from deleting it meanwhile."""
        try:
            with self.home.shared_lock("versions"):
                Tombstones(self.home).require_finished()
                yield self._find(reference)
        except RezeptwerkError as error:
            log.error("%s", error)
            raise PageError(503, "The data cannot be read", "The server's log says why.") from error

    def _find(self, reference: str | None) -> Version:
        try:
            version = VersionStore(self.home).find(reference, self.profile)
        except InputError as error:
            if reference not in (None, "latest"):
                raise PageError(
                    404, "No such version", f"No single version is called {reference}."
                ) from error
            raise PageError(
                404,
                "No version is published yet",
                "Bring recipes in with `import` or `crawl`, then run `build`. A blocked version opens "
                "with ?version=ID in the address.",
            ) from error
        if version.is_withdrawn:
            raise PageError(
                410,
                f"Version {version.id} is withdrawn",
                "It held a recipe that was forgotten. Run `build` to make a version without that recipe.",
            )
        return version

    def render(self, request: Request, template: str, **values: Any) -> str:
        links = Links.of(request, values.pop("pinned", None))
        page = environment_of(__package__).get_template(template)
        return page.render({"site": self, "url": links, "policy": POLICY, "version": None, **values})

    def page(self, request: Request, template: str, status: int = 200, **values: Any) -> HTMLResponse:
        return HTMLResponse(
            self.render(request, template, **values).encode(errors="replace"), status, HEADERS
        )

    def error_page(self, request: Request, error: Exception) -> HTMLResponse:
        assert isinstance(error, PageError)
        return self.page(request, "error.html", error.status, title=error.title, message=str(error))


@dataclass(frozen=True)
class Links:
    """Makes links that keep the chosen version. They are relative, so a proxy may add a prefix."""

    root: str
    version: str | None

    @classmethod
    def of(cls, request: Request, version: str | None = None) -> "Links":
        # The path as it was sent, in which the slashes of an id are still encoded.
        depth = request.scope["raw_path"].count(b"/") - 1
        return cls("../" * depth or "./", version or request.query_params.get("version") or None)

    def __call__(self, *path: str, query: Mapping[str, object] | None = None, **more: object) -> str:
        values = {"version": self.version, **(query or {}), **more}
        encoded = urlencode({key: value for key, value in values.items() if value}, doseq=True)
        return self.root + "/".join(quote(part, safe=":") for part in path) + (encoded and f"?{encoded}")
