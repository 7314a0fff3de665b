"""Quarantines the rows that an import could not read, in `set-aside.jsonl`, for a person to fix."""

import json
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from itertools import chain
from pathlib import PurePosixPath

from rezeptwerk.common.files import atomic_file, json_sha256
from rezeptwerk.warehouse.home import Folder, Home

SET_ASIDE_FORMAT = 1


@dataclass(frozen=True)
class QuarantinedRow:
    file: str
    """Its path within the imported folder, else its name."""
    line: int | None
    cause: str
    content: object

    @property
    def key(self) -> str:
        """A checksum that is the same whether the file is imported alone or with its folder."""
        return json_sha256([PurePosixPath(self.file).name, self.line, self.cause, self.content or self.file])[
            :32
        ]


class Quarantine:
    def __init__(self, home: Home) -> None:
        self.path = home.root / Folder.RAW / "set-aside.jsonl"
        self._home = home

    def add(self, rows: Iterable[QuarantinedRow]) -> None:
        """Append the rows that are not there yet."""
        rows = iter(rows)
        if (first := next(rows, None)) is None:
            return
        with self._home.lock("set-aside"), atomic_file(self.path) as scratch, scratch.open("wb") as file:
            known = set()
            for line in self._lines():
                known.add(_key_of(line))
                file.write(line.rstrip(b"\n") + b"\n")
            for row in chain([first], rows):
                if (key := row.key) not in known:
                    known.add(key)
                    text = json.dumps(
                        {"format": SET_ASIDE_FORMAT, **vars(row), "key": key}, ensure_ascii=False
                    )
                    # Escaped, half a surrogate pair is valid JSON.
                    file.write(text.encode(errors="backslashreplace") + b"\n")

    def remove(self, matches: Callable[[object], bool]) -> int:
        """Delete the lines whose content matches, and return how many there were."""
        if not self.path.is_file():
            return 0
        removed = 0
        with self._home.lock("set-aside"), atomic_file(self.path) as scratch, scratch.open("wb") as file:
            for line in self._lines():
                if matches(_content_of(line)):
                    removed += 1
                else:
                    file.write(line)
        return removed

    def contents(self) -> Iterator[object]:
        return map(_content_of, self._lines())

    def _lines(self) -> Iterator[bytes]:
        if self.path.is_file():
            with self.path.open("rb") as file:
                yield from file


def _content_of(line: bytes) -> object:
    try:
        return json.loads(line)["content"]
    except (ValueError, KeyError, TypeError):
        return line.decode(errors="replace")


def _key_of(line: bytes) -> str | None:
    """Return a line's key, or None if a person's edit has broken the line, which then stays as it is."""
    try:
        return str(json.loads(line)["key"])
    except (ValueError, KeyError, TypeError):
        return None
