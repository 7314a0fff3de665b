"""Turns rows into recipes that are ready to store, and counts their warnings, bad rows and unused columns."""

import re
from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, field, replace
from functools import lru_cache

from rezeptwerk.crawlers.portals.registry import portal_of
from rezeptwerk.importing.fields import people
from rezeptwerk.importing.fields.photos import PhotoFolder
from rezeptwerk.importing.fields.recipes import read_row
from rezeptwerk.importing.layouts import Layout, Options
from rezeptwerk.importing.rows import BadRow, Entry, Item, Row, UnreadableError
from rezeptwerk.schemas.records import RawPhoto, RawRecipe

DEFAULT_SOURCE = "import"
MAX_UNUSED = 500
# A recipe's number is its row's times this, plus its place among the recipes of that row.
NUMBERS_PER_ROW = 2**20
_ORIGIN_AND_PATH = re.compile(r"([^/]*//[^/?#]*)([^?#]*)")
_portal_at = lru_cache(maxsize=1024)(portal_of)


@dataclass
class Account:
    """The counts for some rows: their recipes, bad rows, warnings, unused columns and photos."""

    recipes: int = 0
    has_steps: bool = False
    kept: str | None = None
    """The first recipe's own columns."""
    bad_rows: list[BadRow] = field(default_factory=list)
    warnings: Counter[str] = field(default_factory=Counter)
    first_lines: dict[str, int | None] = field(default_factory=dict)
    unused: Counter[str] = field(default_factory=Counter)
    first_values: dict[str, str] = field(default_factory=dict)
    photos: Counter[str | None] = field(default_factory=Counter)
    """Photos by the cause that they could not be read, which is None for those that could."""

    def note(self, entry: Entry) -> None:
        self.recipes += 1
        self.has_steps = self.has_steps or bool(entry.facts.get("instructions"))
        self.kept = self.kept or entry.facts.get("extra")
        for warning in entry.warnings:
            self.warnings[warning] += 1
            self.first_lines.setdefault(warning, entry.line)
        for name, value in entry.unused.items():
            if name not in self.unused and len(self.unused) < MAX_UNUSED:
                self.first_values[name] = people.example(name, value)
            if name in self.first_values:
                self.unused[name] += 1

    def add(self, later: "Account") -> None:
        """Add the account of later rows, apart from its bad rows."""
        self.recipes += later.recipes
        self.has_steps, self.kept = self.has_steps or later.has_steps, self.kept or later.kept
        self.warnings += later.warnings
        self.photos += later.photos
        self.first_lines = later.first_lines | self.first_lines
        for name, count in later.unused.items():
            if name in self.unused or len(self.unused) < MAX_UNUSED:
                self.unused[name] += count
                self.first_values.setdefault(name, later.first_values[name])

    def store_photos(self, recipe: RawRecipe, entry: Entry, store: Callable[[bytes], str]) -> RawRecipe:
        """Store an entry's photos, count them, and give its recipe with them."""
        photos = []
        for origin, load in entry.photos:
            try:
                photos.append(RawPhoto(origin, sha256=store(load())))
            except UnreadableError as error:
                photos.append(RawPhoto(origin, error=str(error)))
        distinct = tuple(dict.fromkeys(photos))
        self.photos.update(photo.error for photo in distinct)
        return replace(recipe, photos=distinct)


@dataclass(frozen=True)
class FileReader:
    """All that it takes to read one file's rows, in this process or in another."""

    layout: Layout
    photos: PhotoFolder
    stem: str

    @property
    def options(self) -> Options:
        return self.layout.options

    def entries(self, items: Iterable[tuple[int, Item]], account: Account) -> Iterator[Entry]:
        """Yield the recipes of numbered rows, each with its source, id and number."""
        for number, item in items:
            results = read_row(item, self.layout, self.photos) if isinstance(item, Row) else [item]
            for place, result in enumerate(results):
                if isinstance(result, BadRow):
                    account.bad_rows.append(
                        result._replace(content=people.without_people(result.content, people.mask_contacts))
                    )
                    continue
                result.number = number * NUMBERS_PER_ROW + place
                self._identify(result)
                account.note(result)
                yield result

    def _identify(self, entry: Entry) -> None:
        """Set the entry's source and proposed id, and whether that id is certain.

        An id is certain if no unrelated recipe can have it: a checksum of the text, or the id that a portal
        gives to this very page.
        """
        source, own_id, url = self.options.source or entry.source, entry.own_id, entry.facts["url"]
        address = _ORIGIN_AND_PATH.match(url or "")
        portal = _portal_at(address[1]) if address else None
        portal_id = portal.id_at(address[2]) if address and portal else None
        if portal and portal_id and source in (None, portal.name) and own_id in (None, portal_id):
            source, own_id = portal.name, portal_id
        elif not source and own_id and not entry.is_whole_file:
            source = self.stem
        entry.facts |= {"source": source or DEFAULT_SOURCE, "source_id": own_id}
        entry.is_id_certain = bool(own_id and own_id == portal_id) if url else not own_id
