"""A real S3 server on loopback: SeaweedFS, whose program is called `weed`.

python -m tests.support.s3_server    installs it from conda-forge into .tools
"""

import asyncio
import json
import os
import shutil
import socket
import subprocess
import sys
import time
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path

PACKAGE = "seaweedfs ==4.18"
PREFIX = Path(__file__).resolve().parents[2] / ".tools" / "seaweedfs"
KEY, SECRET, BUCKET = "test-key", "test-secret", "recipes"
PORTS = [f"{part}.port{kind}" for part in ("master", "volume", "filer", "s3") for kind in ("", ".grpc")]
START_SECONDS = 180


def find_program() -> str | None:
    return shutil.which("weed", path=PREFIX / "bin") or shutil.which("weed")


def client_environment(endpoint: str) -> dict[str, str]:
    """With these, a client reads no configuration of the user's, and asks no other host."""
    return {
        "AWS_ACCESS_KEY_ID": KEY,
        "AWS_SECRET_ACCESS_KEY": SECRET,
        "AWS_ENDPOINT_URL": endpoint,
        "AWS_ENDPOINT_URL_S3": endpoint,
        "AWS_DEFAULT_REGION": "us-east-1",
        "AWS_EC2_METADATA_DISABLED": "true",
        "AWS_CONFIG_FILE": os.devnull,
        "AWS_SHARED_CREDENTIALS_FILE": os.devnull,
        "NO_PROXY": "127.0.0.1",
        "no_proxy": "127.0.0.1",
    }


@contextmanager
def serve_s3(program: str, folder: Path) -> Iterator[str]:
    """Yield its endpoint, once `BUCKET` takes files."""
    folder.mkdir(parents=True)
    user = {"name": "test", "credentials": [{"accessKey": KEY, "secretKey": SECRET}], "actions": ["Admin"]}
    (folder / "s3.json").write_text(json.dumps({"identities": [user]}))
    with ExitStack() as stack:
        sockets = [stack.enter_context(socket.create_server(("127.0.0.1", 0))) for _ in PORTS]
        ports = {name: each.getsockname()[1] for name, each in zip(PORTS, sockets, strict=True)}
    options = {
        "dir": ".",
        "ip": "127.0.0.1",
        "ip.bind": "127.0.0.1",
        "master.telemetry": "false",
        "master.volumeSizeLimitMB": 1000,
        "volume.max": 50,
        "volume.minFreeSpace": "1MiB",
        "s3": "true",
        "s3.config": "s3.json",
        "s3.port.iceberg": 0,
        "s3.localSocket": "s3.sock",
        "filer.localSocket": "filer.sock",
        **ports,
    }
    command = [program, "server", *(f"-{name}={value}" for name, value in options.items())]
    with (
        (folder / "log").open("wb") as log,
        subprocess.Popen(command, cwd=folder, stdout=log, stderr=log) as server,
    ):
        try:
            endpoint = f"http://127.0.0.1:{ports['s3.port']}"
            _create_bucket(server, ports["s3.port"], endpoint, folder / "log")
            yield endpoint
        finally:
            server.kill()


def _create_bucket(server: subprocess.Popen[bytes], port: int, endpoint: str, log: Path) -> None:
    deadline = time.monotonic() + START_SECONDS
    while server.poll() is None and time.monotonic() < deadline:
        with suppress(ConnectionRefusedError), socket.create_connection(("127.0.0.1", port)):
            # In a process of its own, which has the client's environment.
            script = f"import s3fs; s = s3fs.S3FileSystem(); s.mkdir('{BUCKET}'); s.pipe('{BUCKET}/up', b'1')"
            subprocess.run(
                [sys.executable, "-c", script], env=os.environ | client_environment(endpoint), check=True
            )
            return
        time.sleep(0.2)
    raise RuntimeError(f"The S3 server has not started: {log.read_text()[-2000:]}")


async def install() -> None:
    import rattler

    records = await rattler.solve(
        ["conda-forge"], [PACKAGE], virtual_packages=rattler.VirtualPackage.detect()
    )
    await rattler.install(records, PREFIX, show_progress=False)


if __name__ == "__main__" and not find_program():
    asyncio.run(install())
