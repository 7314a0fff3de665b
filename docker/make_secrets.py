"""`python make_secrets.py FOLDER` writes the deployment's secrets. Those that exist are kept."""

import base64
import json
import secrets
import sys
from pathlib import Path

from rezeptwerk.common.files import atomic_file


def keep(path: Path, new: str) -> str:
    if not path.exists():
        with atomic_file(path) as scratch:
            scratch.write_text(new)
            # PostgreSQL and Redis read them as users of their own. Only the services mount the volume.
            scratch.chmod(0o644)
    return path.read_text()


def make_secrets(folder: Path) -> None:
    postgres = keep(folder / "postgres", secrets.token_hex(24))
    redis = keep(folder / "redis", secrets.token_hex(24))
    keep(folder / "redis.conf", f"requirepass {redis}\n")
    keep(folder / "database_url", f"postgresql+psycopg2://airflow:{postgres}@postgres:5432/airflow")
    keep(folder / "broker_url", f"redis://:{redis}@redis:6379/0")
    keep(folder / "fernet_key", base64.urlsafe_b64encode(secrets.token_bytes(32)).decode())
    keep(folder / "jwt_secret", secrets.token_hex(64))
    keep(folder / "api_secret", secrets.token_hex(32))
    keep(folder / "login.json", json.dumps({"admin": secrets.token_hex(12)}) + "\n")


if __name__ == "__main__":
    make_secrets(Path(sys.argv[1]))
