"""Turns a status row into a request, and a response or an error into the row's new status."""

import hashlib
from typing import Any

from scrapy import Request, exceptions
from scrapy.http import Response

from rezeptwerk.crawlers.politeness.refusals import HostUnavailable, NotAllowed, Reserved
from rezeptwerk.warehouse.crawl.state import Fetch, Reason, Status

HAS_COPY = ("ok", "no_recipe")
CAUSES: dict[type[BaseException], str] = {
    exceptions.CannotResolveHostError: "unknown host",
    exceptions.DownloadConnectionRefusedError: "connection refused",
    exceptions.DownloadTimeoutError: "timed out",
    exceptions.ResponseDataLossError: "cut off",
}


def request_for(fetch: Fetch, **options: Any) -> Request:
    """Build the request for a status row. It is conditional if a copy is stored."""
    headers = {}
    if fetch.status in HAS_COPY and fetch.kind not in ("sitemap", "listing"):
        validators = {"If-None-Match": fetch.etag, "If-Modified-Since": fetch.last_modified}
        headers = {name: value.encode("latin-1") for name, value in validators.items() if value}
    meta = {"kind": fetch.kind, "failed_before": fetch.status == "failed", **options.pop("meta", {})}
    return Request(fetch.url, headers=headers, meta=meta, dont_filter=True, **options)


def note_response(fetch: Fetch, response: Response) -> bool:
    """Set the status from the response. Returns whether it brought a body to read."""
    status = response.status
    if status == 200:
        set_status(fetch, "ok")
    elif status == 304 and fetch.status in HAS_COPY:
        set_status(fetch, fetch.status, fetch.detail, fetch.reason)
    elif status in range(300, 400) and (target := header(response, "Location")):
        set_status(fetch, "skipped", f"HTTP {status} to {target}, which is not followed")
    else:
        set_status(fetch, "gone" if status in (404, 410) else "failed", f"HTTP {status}")
    fetch.http_status = status
    return status == 200


def note_body(fetch: Fetch, response: Response) -> None:
    fetch.etag, fetch.last_modified = header(response, "ETag"), header(response, "Last-Modified")
    fetch.sha256 = hashlib.sha256(response.body).hexdigest()


def is_cut_off_page(response: Response) -> bool:
    """Return whether a page without a Content-Length lacks its end, which shows that the connection broke."""
    return "partial" in response.flags and b"</html" not in response.body[-4096:].lower()


def note_error(fetch: Fetch, error: BaseException) -> None:
    is_ignored = isinstance(error, exceptions.IgnoreRequest) and not isinstance(error, HostUnavailable)
    reason: Reason | None = "too_large" if _is_too_large(error) else None if is_ignored else "no_answer"
    set_status(fetch, "skipped" if isinstance(error, NotAllowed) else "failed", describe(error), reason)
    fetch.http_status, fetch.is_reserved = None, isinstance(error, Reserved)


def note_reservation(fetch: Fetch, detail: str) -> None:
    set_status(fetch, "skipped", detail)
    fetch.is_reserved = True


def set_status(fetch: Fetch, status: Status, detail: str | None = None, reason: Reason | None = None) -> None:
    fetch.status, fetch.reason = status, reason
    fetch.detail = detail and " ".join(detail.encode(errors="replace").decode().split())[:500]


def is_temporary(http_status: int) -> bool:
    return http_status >= 500 or http_status in (408, 429)


def retries_for(fetch: Fetch, most: int) -> int:
    """Return how often this outcome is worth a retry within one crawl."""
    if fetch.status != "failed" or fetch.reason == "too_large":
        return 0
    if fetch.reason in ("no_answer", "cut_off") or is_temporary(fetch.http_status or 0):
        return most
    # A whole but wrong answer, such as a maintenance page or a redirect loop, mostly stays wrong.
    return 0 if fetch.http_status in range(400, 500) else min(most, 1)


def describe(error: BaseException) -> str:
    if _is_too_large(error):
        return "larger than crawl.max_megabytes"
    if isinstance(error, exceptions.IgnoreRequest):
        return str(error)
    if isinstance(error, exceptions.DownloadFailedError):
        # The second is a certificate for another host.
        is_tls = "SSL" in str(error) or "VerificationError" in str(error)
        return "no trusted TLS connection" if is_tls else "connection lost"
    return CAUSES.get(type(error)) or f"{type(error).__name__}: {error}"


def _is_too_large(error: BaseException) -> bool:
    # For a body that grows too large when it is unpacked, Scrapy has no exception class of its own.
    return isinstance(error, exceptions.DownloadCancelledError) or "DOWNLOAD_MAXSIZE" in str(error)


def header(response: Response, name: str) -> str | None:
    value = response.headers.get(name)
    return value.decode("latin-1") if value else None


def header_lines(response: Response) -> list[tuple[str, str]]:
    return [
        (name.decode("latin-1"), value.decode("latin-1"))
        for name, values in response.headers.items()
        for value in values
    ]
