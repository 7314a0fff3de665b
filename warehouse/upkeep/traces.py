"""Finds what is left of forgotten recipes, or has come back with a backup. `forget` removes all of it."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from contextlib import suppress
from pathlib import Path

from rezeptwerk.common.errors import RezeptwerkError
from rezeptwerk.schemas.tables import RECIPES
from rezeptwerk.warehouse.crawl.state import read_states, state_file
from rezeptwerk.warehouse.home import Home
from rezeptwerk.warehouse.raw.forgotten import Forgotten
from rezeptwerk.warehouse.raw.quarantine import Quarantine
from rezeptwerk.warehouse.raw.store import Part, RawStore
from rezeptwerk.warehouse.raw.tombstones import Tombstone
from rezeptwerk.warehouse.upkeep.forget_plan import parts_not_among
from rezeptwerk.warehouse.versions.store import Version, VersionStore


def find_traces(
    home: Home, stones: Sequence[Tombstone], parts: list[Part], versions: list[Version], photos: set[str]
) -> dict[Path, set[str]]:
    """Return the ids to forget again, by the file that has them.

    `parts` and `versions` are the home's intact ones, and `photos` are the checksums that those parts name.
    """
    if not stones:
        return {}
    holders = RawStore(home).holders(parts, [stone.recipe_id for stone in stones])
    traces = defaultdict(set, {part.path: set(ids) for part, ids in holders.items()})
    clean, numbers = [part for part in parts if part not in holders], {part.number for part in parts}
    outdated = [version.path for version in versions if parts_not_among(version, clean) & numbers]
    for stone in stones:
        held = (Version(VersionStore(home).folder / version_id) for version_id in stone.versions)
        erased = [
            *map(home.photos.path, set(stone.photos) - photos),
            *(version.table_file(RECIPES) for version in held if version.is_withdrawn),
        ]
        for path in [*filter(Path.exists, erased), *outdated]:
            traces[path].add(stone.recipe_id)
    for path, recipe_id in [*_in_set_aside(home, stones), *_in_crawls(home, stones)]:
        traces[path].add(recipe_id)
    return dict(traces)


def _in_set_aside(home: Home, stones: Sequence[Tombstone]) -> Iterator[tuple[Path, str]]:
    store = Quarantine(home)
    rows = list(filter(Forgotten(stones).is_in_row, store.contents()))
    for stone in stones if rows else ():
        if any(map(Forgotten([stone]).is_in_row, rows)):
            yield store.path, stone.recipe_id


def _in_crawls(home: Home, stones: Sequence[Tombstone]) -> Iterator[tuple[Path, str]]:
    """Find forgotten recipes' pages in the archive, where they may be without a raw row."""
    # `verify` names a damaged state on its own.
    with suppress(RezeptwerkError):
        for source, state in read_states(home):
            for stone in stones:
                own_source, _, key = stone.recipe_id.partition(":")
                if own_source == source and (page := state.get("page", key)) and page.warc_file:
                    yield state_file(home, source), stone.recipe_id
