import os

import pytest

from tests.support.loopback_portal import serve_portal

# Runs in a crawl's process. No name is looked up for real, so no test can reach a host outside.
FAKE_DNS = """
import os, socket

def resolve(name, *_, **__):
    if name in ("127.0.0.1", "localhost"):
        return "127.0.0.1"
    with open(os.environ["TEST_DNS_LOG"], "a+") as log:
        log.write(name + "\\n")
        log.seek(0)
        times_asked = log.read().split().count(name)
    if name.startswith("inside.") or (name.startswith("fickle.") and times_asked % 2 == 0):
        return "127.0.0.1"
    raise socket.gaierror(socket.EAI_NONAME, "unknown name")

socket.gethostbyname = socket.getaddrinfo = resolve
"""


@pytest.fixture(scope="session")
def crawl_python_folder(tmp_path_factory):
    folder = tmp_path_factory.mktemp("crawl-python")
    (folder / "sitecustomize.py").write_text(FAKE_DNS)
    return folder


@pytest.fixture
def lookups(crawl_python_folder, tmp_path, monkeypatch):
    """Cuts crawls off from DNS and proxies. Gives a function that returns the names they looked up."""
    log = tmp_path / "dns.log"
    log.touch()
    monkeypatch.setenv("TEST_DNS_LOG", str(log))
    monkeypatch.setenv("PYTHONPATH", str(crawl_python_folder), prepend=os.pathsep)
    for variable in [name for name in os.environ if name.lower().endswith("_proxy")]:
        monkeypatch.delenv(variable)
    if os.environ.get("PYTHONDONTWRITEBYTECODE"):
        # Each crawl would compile Scrapy anew, which takes longer than the crawl.
        monkeypatch.delenv("PYTHONDONTWRITEBYTECODE")
        monkeypatch.setenv("PYTHONPYCACHEPREFIX", str(crawl_python_folder / "bytecode"))
    return lambda: log.read_text().split()


@pytest.fixture
def portal(lookups):
    with serve_portal() as served:
        yield served
