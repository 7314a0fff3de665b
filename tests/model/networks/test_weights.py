"""Downloads, against a stand-in for the Hub on loopback. Its client reads its address at import."""

import hashlib
import os
import subprocess
import sys
import threading
from http.server import BaseHTTPRequestHandler, HTTPServer

import pytest

from rezeptwerk.common.errors import InputError, RezeptwerkError
from rezeptwerk.model.config import Weights
from rezeptwerk.model.networks.weights import fetch_weights

CONTENT = b"weights"
WEIGHTS = Weights(repository="maker/net", revision="a" * 40, sha256=hashlib.sha256(CONTENT).hexdigest())
FETCH = f"""
from rezeptwerk.model.networks.weights import *
try:
    print(fetch_weights({WEIGHTS!r}, None).read_text())
except RezeptwerkError as error:
    raise SystemExit(str(error))
"""


class Hub(BaseHTTPRequestHandler):
    def do_HEAD(self):
        self.server.requests += 1
        self.send_response(self.server.status)
        self.send_header("X-Repo-Commit", WEIGHTS.revision)
        self.send_header("ETag", f'"{WEIGHTS.sha256}"')
        self.send_header("Content-Length", str(len(self.server.content)))
        self.end_headers()

    def do_GET(self):
        self.do_HEAD()
        self.wfile.write(self.server.content)


@pytest.fixture
def hub():
    with HTTPServer(("127.0.0.1", 0), Hub) as server:
        server.requests, server.status, server.content = 0, 200, CONTENT
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        yield server
        server.shutdown()


@pytest.fixture
def fetch(hub, tmp_path):
    environment = {name: value for name, value in os.environ.items() if not name.startswith("HF_")}
    environment |= {
        "HF_ENDPOINT": f"http://127.0.0.1:{hub.server_port}",
        "HF_HOME": str(tmp_path),
        "no_proxy": "127.0.0.1",
    }
    command = [sys.executable, "-P", "-c", FETCH]
    return lambda: subprocess.run(command, env=environment, capture_output=True, text=True)


def test_weights_are_downloaded_once(hub, fetch):
    assert fetch().stdout == "weights\n"
    hub.requests = 0
    assert fetch().stdout == "weights\n"
    assert hub.requests == 0


def test_a_failed_download_is_one_line_that_names_the_setting(hub, fetch):
    hub.status = 403
    (line,) = fetch().stderr.splitlines()
    assert line.startswith("Cannot download maker/net (")
    assert "models.backbones" in line


def test_a_download_with_another_checksum_is_refused(hub, fetch):
    hub.content = b"changed"
    assert f"does not have the SHA-256 {WEIGHTS.sha256}" in fetch().stderr


def test_a_folder_stands_in_for_the_hub(tmp_path):
    path = tmp_path / "maker" / "net" / "model.safetensors"
    with pytest.raises(InputError, match=f"models.backbones: {path} is missing"):
        fetch_weights(WEIGHTS, tmp_path)
    path.parent.mkdir(parents=True)
    path.write_bytes(CONTENT[:3])
    with pytest.raises(RezeptwerkError, match="SHA-256"):
        fetch_weights(WEIGHTS, tmp_path)
    path.write_bytes(CONTENT)
    assert fetch_weights(WEIGHTS, tmp_path) == path
