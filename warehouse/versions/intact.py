"""Checks a version's tables before their rows reach a user."""

from collections.abc import Iterable

from rezeptwerk.common.errors import RezeptwerkError
from rezeptwerk.common.files import file_sha256
from rezeptwerk.warehouse.versions.store import Version


def require_intact(version: Version, table_names: Iterable[str]) -> None:
    for path in (version.path / f"{name}.parquet" for name in table_names):
        if not path.is_file() or file_sha256(path) != version.manifest["checksums"].get(path.name):
            raise RezeptwerkError(f"{path} is missing or damaged. Run `rezeptwerk verify`.")
