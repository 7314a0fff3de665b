"""What must hold after every step. The checks read the home's files, and know no layout but the tables'."""

import os
import zlib
from contextlib import suppress
from operator import itemgetter
from pathlib import Path
from typing import Any

import pyarrow as pa
import pyarrow.parquet as pq
from hypothesis.stateful import RuleBasedStateMachine, invariant

from rezeptwerk.schemas.tables import IMAGES, RAW_RECIPES, RECIPES, VOCABULARY
from rezeptwerk.warehouse.home import Home
from rezeptwerk.warehouse.raw.store import RawStore
from rezeptwerk.warehouse.upkeep.verify import STRAY, verify
from rezeptwerk.warehouse.versions.store import Version, VersionStore
from tests.histories.dishes import dishes_in
from tests.histories.model import Model

BOOK_URL = "https://verlag.example/buecher/landkueche"
USER_TEXT = "meine Arbeit"

FileState = tuple[Path, int, int]


class CheckedHome(RuleBasedStateMachine):
    """The costly invariants are skipped while none of the files changes that they read."""

    def __init__(self, home: Home) -> None:
        super().__init__()
        self.home, self.model = home, Model()
        self.raw, self.versions = RawStore(home), VersionStore(home)
        self._checked: dict[Path, set[FileState]] = {}
        self._dishes_by_file: dict[FileState, set[int]] = {}
        self._rows_by_part: dict[Path, list[dict[str, Any]]] = {}

    @invariant()
    def verify_passes(self) -> None:
        if self._has_changed(self.home.root):
            assert not (problems := self.problems()), f"`verify` fails: {problems}"

    @invariant()
    def every_delivered_recipe_is_accounted_for(self) -> None:
        expected = {(*key, r.title, r.instructions, r.retired) for key, r in self.model.recipes().items()}
        content = itemgetter("title", "instructions", "retired")
        found = [
            (row["source"], row["title" if row["url"] == BOOK_URL else "source_id"], *content(row))
            for row in self.latest_rows().values()
        ]
        assert sorted(found) == sorted(expected), f"lost: {expected - {*found}}, odd: {set(found) - expected}"

    @invariant()
    def what_was_published_binds(self) -> None:
        """No text or photo that was trained on is held out, and no label changes its id."""
        latest = self.versions.latest().get("default")
        if not latest or not self._has_changed(self.versions.latest_folder):
            return
        trained, held_out = contents_of(latest)
        self.model.trained_on |= trained
        leaked = self.model.trained_on & held_out
        assert not leaked, f"trained on, and now held out: {leaked}"
        for label in latest.read(VOCABULARY).to_pylist():
            assert self.model.label_ids.setdefault(label["name"], label["id"]) == label["id"], (
                f"moved: {label}"
            )
        assert len(set(self.model.label_ids.values())) == len(self.model.label_ids), "two labels share an id"

    @invariant()
    def forgotten_text_is_nowhere(self) -> None:
        assert not (traces := self.forgotten_traces()), f"forgotten text in {traces}"

    @invariant()
    def files_that_are_not_ours_are_untouched(self) -> None:
        for path in (self.home.root / name for name in self.model.user_files):
            assert path.is_file(), f"the user's {path} is gone"
            assert path.read_text() == USER_TEXT, f"the user's {path} has changed"

    def problems(self) -> list[str]:
        """What `verify` finds, but for a user's files among ours, which it rightly calls stray."""
        found = ((d.path.relative_to(self.home.root).as_posix(), d.problem) for d in verify(self.home)[1])
        return [
            f"{name}: {what}" for name, what in found if what != STRAY or name not in self.model.user_files
        ]

    def rows_of(self, part: Path) -> list[dict[str, Any]]:
        if part not in self._rows_by_part:
            self._rows_by_part[part] = RAW_RECIPES.read(part).to_pylist()
        return self._rows_by_part[part]

    def latest_rows(self) -> dict[str, dict[str, Any]]:
        """Each recipe's row in the highest part that counts, as `raw_recipes` has it."""
        return {row["recipe_id"]: row for part in self.raw.parts() for row in self.rows_of(part.path)}

    def forgotten_traces(self, folder: Path | None = None, dishes: set[int] | None = None) -> list[Path]:
        """Among all files, hidden ones too, and whatever wrote them. By default in the home."""
        folder, dishes = folder or self.home.root, self.model.forgotten_dishes if dishes is None else dishes
        files = _files_in(folder) if dishes else set()
        for file in files - self._dishes_by_file.keys():
            name = file[0].relative_to(folder)
            self._dishes_by_file[file] = dishes_in(bytes(name) + _unpacked(file[0].read_bytes()))
        return sorted(file[0] for file in files if self._dishes_by_file[file] & dishes)

    def _has_changed(self, folder: Path) -> bool:
        files = {file for file in _files_in(folder) if file[0].suffix not in (".toml", ".lock", ".use")}
        before, self._checked[folder] = self._checked.get(folder), files
        return files != before


def contents_of(version: Version) -> tuple[set[str], set[str]]:
    """The texts and the photos' checksums that it trains on, and those that it holds out."""
    recipes = version.read(RECIPES).to_pylist()
    splits = {row["recipe_id"]: row["split"] for row in recipes}
    contents = [(row["instructions"], row["split"]) for row in recipes]
    photos = (row for row in version.read(IMAGES).to_pylist() if row["status"] == "ok")
    contents += [(row["sha256"], splits[row["recipe_id"]]) for row in photos if row["recipe_id"] in splits]
    return {c for c, split in contents if split == "train"}, {c for c, split in contents if split != "train"}


def _files_in(folder: Path) -> set[FileState]:
    paths = (Path(parent, name) for parent, _, names in os.walk(folder) for name in names)
    return {(path, (status := path.stat()).st_mtime_ns, status.st_size) for path in paths}


def _unpacked(content: bytes) -> bytes:
    """Tar, SQLite, JSON and HTML hold their text as it is. A kill may have cut a file short."""
    pieces = [content]
    with suppress(OSError, ValueError, zlib.error):
        if content.startswith(b"PAR1"):
            table = pq.ParquetFile(pa.BufferReader(content)).read(use_threads=False)
            pieces.append(repr(table.to_pydict()).encode())
        while content.startswith(b"\x1f\x8b"):
            member = zlib.decompressobj(wbits=31)
            pieces.append(member.decompress(content))
            content = member.unused_data
    return b"\n".join(pieces)
