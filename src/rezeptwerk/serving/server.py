"""The socket and the server around the routes."""

import ipaddress
import logging
import socket
from collections.abc import Callable

import uvicorn

from rezeptwerk.common.errors import InputError
from rezeptwerk.serving.model_holder import ModelHolder, NoModelError
from rezeptwerk.serving.routes import create_app
from rezeptwerk.warehouse.home import Home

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


def create_server(
    holder: ModelHolder, address: str, max_bytes: int, reports: Home | None = None
) -> uvicorn.Server:
    is_loopback = ipaddress.ip_address(address).is_loopback
    if not is_loopback:
        log.warning("The app has no login, and is open to all who can reach %s", address)
    app = create_app(holder, max_bytes, frozenset({"localhost", address}) if is_loopback else None, reports)
    config = uvicorn.Config(
        app, lifespan="off", ws="none", log_config=None, access_log=False, limit_concurrency=MAX_CONNECTIONS
    )
    return uvicorn.Server(config)


def run_server(
    holder: ModelHolder,
    listener: socket.socket,
    max_bytes: int,
    announce: Callable[[str], None],
    reports: Home | None = None,
) -> None:
    address, port = listener.getsockname()[:2]
    server = create_server(holder, address, max_bytes, reports)
    try:
        if holder.run() is None:
            log.warning("There is no run yet. The app will use the first one that is trained.")
    except NoModelError as error:
        log.warning("%s", error)
    url = f"http://[{address}]:{port}/" if ":" in address else f"http://{address}:{port}/"
    announce(url)
    if reports:
        log.info("The history and the reports are at %sreports/", url)
    server.run([listener])
