"""Stores tombstones: a forgotten recipe's id and checksums, enough to recognise it when it comes again."""

import re
import shlex
import string
import unicodedata
import zlib
from collections.abc import Collection, Iterable, Mapping
from dataclasses import asdict, dataclass, field
from pathlib import Path
from typing import Any

from rezeptwerk.common.errors import RezeptwerkError
from rezeptwerk.common.files import json_sha256, read_document, write_document
from rezeptwerk.warehouse.home import Folder, Home
from rezeptwerk.warehouse.storage.documents import read_record

TOMBSTONE_FORMAT = 2
TAKEDOWNS_FORMAT = 1
# A shorter clause is common, and could be guessed from its checksum.
MIN_CLAUSE = 16
CLAUSE_ENDS = b'.,;:!?"|<>[]{}\t\r\n'
NOT_KEPT = bytes(set(range(128)) - {*CLAUSE_ENDS, *(string.ascii_lowercase + string.digits).encode()})
END_TO_STOP = bytes.maketrans(CLAUSE_ENDS, b"." * len(CLAUSE_ENDS))
ESCAPED_CHARACTER = re.compile(r"\\u[0-9a-f]{4}|&#?\w{2,8};")


@dataclass(frozen=True)
class Tombstone:
    recipe_id: str
    forgotten: str
    """When it was forgotten."""
    fingerprints: list[str]
    names: list[str]
    """Checksums of its source id, URLs and titles, so that `why` finds it by them."""
    photos: list[str]
    """The checksums of the photos that only it had."""
    versions: list[str]
    """The ids of the versions that held it."""
    finished: bool = False
    passages: list[str] = field(default_factory=list)
    """For each revision's steps and ingredients, the checksums of the clauses that no other recipe had."""

    @classmethod
    def of_id(cls, recipe_id: str, forgotten: str = "") -> "Tombstone":
        """Make a tombstone that has nothing but the id."""
        return cls(recipe_id, forgotten, [], [], [], [])

    def is_among(self, stones: Iterable["Tombstone"]) -> bool:
        """Tell whether one of these tombstones is of the same recipe, and has all checksums of this one."""
        same = (other for other in stones if other.recipe_id == self.recipe_id)
        return any(self._marks <= other._marks for other in same)

    @property
    def _marks(self) -> set[str]:
        return {*self.fingerprints, *self.names, *self.photos, *self.passages}


@dataclass(frozen=True)
class Takedowns:
    """The takedowns that a home has learnt from remotes. Its own raw data may still have these recipes."""

    tombstones: list[Tombstone]
    copies: list[str]
    """The recipes of its raw data that had their text under another id."""


def completed(stones: Iterable[Tombstone], recipe_ids: Iterable[str]) -> list[Tombstone]:
    """Drop repeated tombstones, and add one for each id that has none, as in a remote of release 0.2.0."""
    distinct = list({repr(stone): stone for stone in stones}.values())
    return [*distinct, *map(Tombstone.of_id, sorted({*recipe_ids} - {each.recipe_id for each in distinct}))]


def name_mark(name: str) -> str:
    """Return the checksum of a title, a URL or an id, ignoring case and spacing."""
    return json_sha256(_folded(name))[:32]


def names_of(row: Mapping[str, Any]) -> set[str]:
    return {name_mark(row[key]) for key in ("source_id", "url", "title") if row[key]}


def clauses(text: str) -> dict[str, int]:
    """Map the checksum of each clause, a stretch between two punctuation marks, to its length.

    Only ASCII letters and digits count, so that a checksum is the same in every encoding, escaped or not.
    """
    plain = ESCAPED_CHARACTER.sub("", unicodedata.normalize("NFC", text).lower()).replace("\\n", "\n")
    pieces = plain.encode("ascii", "ignore").translate(END_TO_STOP, NOT_KEPT).split(b".")
    return {f"{zlib.crc32(piece):08x}": len(piece) for piece in pieces if len(piece) >= MIN_CLAUSE}


def passages_of(row: Mapping[str, Any], common: Collection[str] = ()) -> set[str]:
    """Return the clause checksums of the row's steps and of its ingredients, without the `common` ones."""
    texts = (row["instructions"], "\n".join(row["ingredients"]))
    return {" ".join(sorted(mark for mark in clauses(text) if mark not in common)) for text in texts} - {""}


def forget_command(recipe_ids: Iterable[str]) -> str:
    return shlex.join(["rezeptwerk", "forget", *sorted(recipe_ids)])


def fingerprints(row: Mapping[str, Any]) -> list[str]:
    """Return checksums that identify a raw row under any id: of its whole text, and of its URL and title."""
    title = _folded(row["title"])
    text = [title, _folded(" ".join(row["ingredients"])), _folded(row["instructions"])]
    # A URL alone will not do: the recipes of an imported book often share one.
    marks = [text if any(text[1:]) else None, [row["url"], title] if row["url"] else None]
    return [json_sha256(mark)[:32] for mark in marks if mark]


def _folded(text: str) -> str:
    return " ".join(text.casefold().split())


class Tombstones:
    def __init__(self, home: Home) -> None:
        self.folder = home.root / Folder.RAW / "tombstones"
        self.takedowns_file = home.root / "takedowns.json"

    def learnt(self) -> Takedowns:
        """Read the takedowns that came from remotes."""
        path = self.takedowns_file
        noted = read_document(path, format_version=TAKEDOWNS_FORMAT) if path.exists() else {"recipes": []}
        stones = (Tombstone(**fields) for fields in noted.get("tombstones", ()))
        return Takedowns(completed(stones, noted["recipes"]), noted.get("copies", []))

    def write_learnt(self, learnt: Takedowns) -> None:
        content = {
            "recipes": sorted({stone.recipe_id for stone in learnt.tombstones}),
            "tombstones": [asdict(stone) for stone in learnt.tombstones if stone.names],
            "copies": learnt.copies,
        }
        write_document(self.takedowns_file, content, format_version=TAKEDOWNS_FORMAT)

    def known(self) -> list[Tombstone]:
        """List the home's own tombstones and those from remotes. Crawls and imports keep all of them out."""
        return [*self.all(), *self.learnt().tombstones]

    def all(self) -> list[Tombstone]:
        return [self.read(path) for path in self.files()]

    def read(self, path: Path) -> Tombstone:
        return read_record(path, Tombstone, format_version=TOMBSTONE_FORMAT)

    def files(self) -> list[Path]:
        return sorted(self.folder.glob("[0-9a-f]" * 32 + ".json"))

    def recipe_ids(self) -> set[str]:
        return {stone.recipe_id for stone in self.all()}

    def write(self, stone: Tombstone) -> None:
        path = self.folder / f"{json_sha256(stone.recipe_id)[:32]}.json"
        write_document(path, asdict(stone), format_version=TOMBSTONE_FORMAT)

    def require_finished(self) -> None:
        if unfinished := [stone.recipe_id for stone in self.all() if not stone.finished]:
            command = forget_command(unfinished)
            raise RezeptwerkError(f"A `forget` has not finished. Wait for it, or repeat it: `{command}`.")
