import ipaddress
import os
import ssl
from datetime import UTC, datetime, timedelta

import pytest
from cryptography import x509
from cryptography.hazmat.primitives import hashes, serialization
from cryptography.hazmat.primitives.asymmetric import ec

from rezeptwerk.common.errors import RezeptwerkError
from tests.crawlers.crawling import crawl, fill

# Runs in a crawl's process, after the tests' own start-up code.
AS_MACOS = """
import certifi, platform
platform.system = lambda: "Darwin"
certifi.where = lambda: {roots!r}
"""


@pytest.fixture
def serve_tls(portal, tmp_path, monkeypatch):
    """Turns the portal to HTTPS, with a self-signed certificate for an address. Gives that one's file."""
    for variable in ("SSL_CERT_FILE", "SSL_CERT_DIR"):
        monkeypatch.delenv(variable, raising=False)

    def serve(address="127.0.0.1"):
        key, name, now = (
            ec.generate_private_key(ec.SECP256R1()),
            x509.Name.from_rfc4514_string("CN=Test"),
            datetime.now(UTC),
        )
        certificate = (
            x509.CertificateBuilder(name, name, key.public_key(), 1, now - timedelta(1), now + timedelta(1))
            .add_extension(
                x509.SubjectAlternativeName([x509.IPAddress(ipaddress.ip_address(address))]), False
            )
            .sign(key, hashes.SHA256())
        )
        pem, path = serialization.Encoding.PEM, tmp_path / "portal.pem"
        secret = key.private_bytes(pem, serialization.PrivateFormat.PKCS8, serialization.NoEncryption())
        path.write_bytes(certificate.public_bytes(pem) + secret)
        context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
        context.load_cert_chain(path)
        accept = portal.socket.accept

        def accept_tls():
            connection, client = accept()
            return context.wrap_socket(connection, server_side=True, do_handshake_on_connect=False), client

        portal.get_request, portal.url = accept_tls, portal.url.replace("http:", "https:")
        fill(portal, 2)
        return str(path)

    return serve


def test_a_crawl_over_https_needs_a_certificate_that_the_machine_trusts(home, portal, serve_tls, monkeypatch):
    roots = serve_tls()
    with pytest.raises(RezeptwerkError, match="no trusted TLS connection"):
        crawl(home, portal, retries=0)
    assert portal.log == []

    monkeypatch.setenv("SSL_CERT_FILE", roots)
    report = crawl(home, portal)
    assert (report.stored, report.photos) == (2, 2)


def test_a_trusted_certificate_of_another_host_is_refused(home, portal, serve_tls, monkeypatch):
    monkeypatch.setenv("SSL_CERT_FILE", serve_tls("127.0.0.2"))
    with pytest.raises(RezeptwerkError, match="no trusted TLS connection"):
        crawl(home, portal, retries=0)
    assert portal.log == []


def test_on_macos_the_roots_are_those_of_certifi(
    home, portal, serve_tls, crawl_python_folder, tmp_path, monkeypatch
):
    start_up = (crawl_python_folder / "sitecustomize.py").read_text()
    (tmp_path / "sitecustomize.py").write_text(start_up + AS_MACOS.format(roots=serve_tls()))
    monkeypatch.setenv("PYTHONPATH", str(tmp_path), prepend=os.pathsep)

    assert crawl(home, portal).stored == 2
