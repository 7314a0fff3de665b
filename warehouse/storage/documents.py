"""Reads a JSON document into the dataclass that it was written from."""

from collections.abc import Callable
from pathlib import Path
from typing import TypeVar

from rezeptwerk.common.errors import RezeptwerkError
from rezeptwerk.common.files import read_document

Record = TypeVar("Record")


def read_record(path: Path, kind: Callable[..., Record], *, format_version: int) -> Record:
    document = read_document(path, format_version=format_version)
    del document["format"]
    try:
        return kind(**document)
    except TypeError as error:
        raise RezeptwerkError(f"{path} is damaged. Restore it from a backup.") from error
