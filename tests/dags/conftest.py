import email
import email.policy
from socketserver import StreamRequestHandler, ThreadingTCPServer
from threading import Thread

import pytest


class MailHandler(StreamRequestHandler):
    """As much of SMTP as it takes to receive a mail."""

    def handle(self):
        self.wfile.write(b"220 ready\r\n")
        for line in self.rfile:
            command = line[:4].upper()
            if command == b"DATA":
                self.wfile.write(b"354 go on\r\n")
                content = b"".join(iter(self.rfile.readline, b".\r\n"))
                self.server.mails.append(email.message_from_bytes(content, policy=email.policy.default))
            self.wfile.write(b"221 bye\r\n" if command == b"QUIT" else b"250 ok\r\n")


@pytest.fixture
def mailbox():
    with ThreadingTCPServer(("127.0.0.1", 0), MailHandler) as server:
        server.daemon_threads, server.mails = True, []
        Thread(target=server.serve_forever, daemon=True).start()
        yield server
        server.shutdown()
