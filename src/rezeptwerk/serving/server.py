"""The socket and the server around the routes."""

import ipaddress
import logging
import socket
from collections.abc import Callable

import uvicorn

from rezeptwerk.common.errors import InputError
from rezeptwerk.serving.model_holder import ModelHolder, NoModelError
from rezeptwerk.serving.routes import create_app
from rezeptwerk.serving.site import Site

MAX_CONNECTIONS = 64

log = logging.getLogger(__name__)


def listen(host: str, port: int) -> socket.socket:
    try:
        return socket.create_server((host, port), family=socket.AF_INET6 if ":" in host else socket.AF_INET)
    except OSError as error:
        cause = str(error.strerror).partition(" (")[0]
        raise InputError(
            f"Cannot listen on {host}:{port} ({cause}). Choose another --host or --port."
        ) from error


def is_loopback(listener: socket.socket) -> bool:
    return ipaddress.ip_address(listener.getsockname()[0]).is_loopback


def create_server(site: Site, holder: ModelHolder, listener: socket.socket, max_bytes: int) -> uvicorn.Server:
    address = listener.getsockname()[0]
    if not is_loopback(listener):
        shown = ", with every recipe and photo" if site.has_browser else ""
        log.warning("The app has no login, and is open to all who can reach %s%s", address, shown)
    hosts = frozenset({"localhost", address}) if is_loopback(listener) else None
    app = create_app(site, holder, max_bytes, hosts)
    config = uvicorn.Config(
        app, lifespan="off", ws="none", log_config=None, access_log=False, limit_concurrency=MAX_CONNECTIONS
    )
    return uvicorn.Server(config)


def run_server(
    site: Site, holder: ModelHolder, listener: socket.socket, max_bytes: int, announce: Callable[[str], None]
) -> None:
    address, port = listener.getsockname()[:2]
    server = create_server(site, holder, listener, max_bytes)
    try:
        if holder.run() is None:
            log.info("There is no run yet. The photo app will use the first one that is trained.")
    except NoModelError as error:
        log.warning("%s", error)
    url = f"http://[{address}]:{port}/" if ":" in address else f"http://{address}:{port}/"
    announce(url)
    if site.has_browser:
        log.info("The data browser is at %srecipes", url)
    if site.has_reports:
        log.info("The history and the reports are at %sreports/", url)
    server.run([listener])
