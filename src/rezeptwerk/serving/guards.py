"""Middleware that refuses too large a body, and requests that other sites send."""

from urllib.parse import urlsplit

from starlette.datastructures import Headers
from starlette.exceptions import HTTPException
from starlette.responses import JSONResponse
from starlette.types import ASGIApp, Message, Receive, Scope, Send

# Room for the form's other fields.
FORM_BYTES = 64_000


def too_large(max_bytes: int) -> HTTPException:
    return HTTPException(413, f"The photo is larger than {max_bytes / 10**6:g} MB. Scale it down.")


class Guard:
    def __init__(self, app: ASGIApp, max_bytes: int, hosts: frozenset[str] | None) -> None:
        """`hosts` are the names that the app answers to, or None for any."""
        self._app, self._max_bytes, self._hosts = app, max_bytes, hosts

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if refusal := self._refusal(Headers(scope=scope)):
            await JSONResponse({"detail": refusal.detail}, refusal.status_code)(scope, receive, send)
            return
        received = 0

        async def count() -> Message:
            # A chunked body does not declare its length.
            nonlocal received
            message = await receive()
            received += len(message.get("body", b""))
            if received > self._max_bytes + FORM_BYTES:
                raise too_large(self._max_bytes)
            return message

        await self._app(scope, count, send)

    def _refusal(self, headers: Headers) -> HTTPException | None:
        # A page elsewhere can point its own name at loopback, and would then be let read the answers.
        if self._hosts is not None and _host_name(headers.get("host", "")) not in self._hosts:
            return HTTPException(
                421, "This app answers on loopback only. Start it with --host to change that."
            )
        if int(headers.get("content-length", 0)) > self._max_bytes + FORM_BYTES:
            return too_large(self._max_bytes)
        return None


def _host_name(header: str) -> str | None:
    try:
        return urlsplit(f"//{header}").hostname
    except ValueError:
        return None
