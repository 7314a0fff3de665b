"""The log of batches: where each crawl or import came from, which parts it brought, and whether it counts."""

from collections.abc import Iterable
from contextlib import suppress
from dataclasses import asdict, dataclass, field, replace
from functools import partial
from pathlib import Path

from rezeptwerk.common.errors import InputError
from rezeptwerk.common.files import timestamp, write_document
from rezeptwerk.warehouse.home import Folder, Home
from rezeptwerk.warehouse.storage.documents import read_record

BATCH_FORMAT = 2


@dataclass(frozen=True)
class BatchRecord:
    """One crawl or import. `origins` are its URLs or files."""

    number: int
    kind: str
    origins: list[str]
    started: str
    parts: list[int] = field(default_factory=list)
    """The numbers of its raw parts. A kill can leave the last one unlisted."""
    retracted: str | None = None
    """When it was retracted."""
    reason: str | None = None
    repeats: list[str] | None = None
    """The checksums of its files of repeats (see `deliveries.py`). None if release 0.1.0 wrote it."""
    copies: dict[str, int | None] = field(default_factory=dict)
    """Its parts that hold rows copied from another batch, by part number.

    A part that names a batch here counts only while that batch is retracted.
    """


def retracted_among(batches: Iterable[BatchRecord]) -> set[int]:
    return {batch.number for batch in batches if batch.retracted}


class BatchLog:
    """Reads and writes one JSON record for each batch. Code that writes must hold the `raw` lock."""

    def __init__(self, home: Home) -> None:
        self.folder = home.root / Folder.RAW / "batches"
        self._home = home

    def path(self, number: int) -> Path:
        return self.folder / f"{number:06}.json"

    def repeats_file(self, number: int, sha256: str) -> Path:
        return self.folder.with_name("repeats") / f"{number:06}-{sha256}.parquet"

    def count_repeats(self, number: int) -> int:
        """Count the rows that the batch delivered unchanged."""
        import pyarrow.parquet as pq

        count = 0
        for sha256 in self.get(number).repeats or ():
            # `verify` names a damaged file.
            with suppress(OSError, ValueError):
                count += pq.read_metadata(self.repeats_file(number, sha256)).num_rows
        return count

    def numbers(self) -> list[int]:
        return sorted(int(path.stem) for path in self.folder.glob("[0-9]" * 6 + ".json"))

    def all(self) -> list[BatchRecord]:
        return [self.get(number) for number in self.numbers()]

    def get(self, number: int) -> BatchRecord:
        path = self.path(number)
        if not path.is_file():
            raise InputError(f"{self._home.root} has no batch {number}. `rezeptwerk batches` lists them.")
        return read_record(path, partial(BatchRecord, number=number), format_version=BATCH_FORMAT)

    def open(self, kind: str, origins: list[str], started: str, *, after: int) -> int:
        """Record a new batch, and return its number, which is higher than `after`."""
        number = max([after, *self.numbers()]) + 1
        self._write(BatchRecord(number, kind, origins, started, repeats=[]))
        return number

    def add_part(self, number: int, part: int) -> None:
        record = self.get(number)
        self._write(replace(record, parts=[*record.parts, part]))

    def add_repeats(self, number: int, sha256: str) -> None:
        record = self.get(number)
        self._write(replace(record, repeats=[*(record.repeats or ()), sha256]))

    def announce_copy(self, number: int, part: int, while_retracted: int | None) -> None:
        """Record, before the part is written, that it holds rows copied from another batch."""
        record = self.get(number)
        self._write(replace(record, copies={**record.copies, str(part): while_retracted}))

    def retract(self, number: int, reason: str | None) -> None:
        record = self.get(number)
        self._write(
            replace(record, retracted=record.retracted or timestamp(), reason=reason or record.reason)
        )

    def reinstate(self, number: int) -> None:
        self._write(replace(self.get(number), retracted=None, reason=None))

    def _write(self, record: BatchRecord) -> None:
        write_document(self.path(record.number), asdict(record), format_version=BATCH_FORMAT)
