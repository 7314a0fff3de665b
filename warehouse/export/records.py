"""A note of each export and push, so that `forget` can name the copies that have left the home."""

import logging
from dataclasses import asdict, dataclass

from rezeptwerk.common.files import json_sha256, timestamp, write_document
from rezeptwerk.warehouse.home import Home
from rezeptwerk.warehouse.storage.documents import read_record

EXPORT_RECORD_FORMAT = 1
# The `kind` of a push, whose `path` is the remote.
PUSH = "push"
RECORD_GLOB = "[0-9a-f]" * 16 + ".json"

log = logging.getLogger(__name__)


@dataclass(frozen=True)
class ExportRecord:
    version: str
    kind: str
    path: str
    created: str


def record_export(home: Home, record: ExportRecord) -> None:
    name = json_sha256([record.version, record.kind, record.path])[:16]
    try:
        write_document(home.exports / f"{name}.json", asdict(record), format_version=EXPORT_RECORD_FORMAT)
    except OSError as error:
        log.warning("%s: %s. So `forget` will not name this export.", home.exports, error.strerror)


def list_exports(home: Home) -> list[ExportRecord]:
    """List the records of exports and pushes, oldest first."""
    paths = home.exports.glob(RECORD_GLOB)
    records = (read_record(path, ExportRecord, format_version=EXPORT_RECORD_FORMAT) for path in paths)
    return sorted(records, key=lambda record: record.created)


def note_remote(home: Home, url: str) -> None:
    """Note that the home pushes to this remote or pulls from it, whichever versions travel."""
    if url not in known_remotes(home):
        record_export(home, ExportRecord("", PUSH, url, timestamp()))


def known_remotes(home: Home) -> set[str]:
    return {record.path for record in list_exports(home) if record.kind == PUSH}
