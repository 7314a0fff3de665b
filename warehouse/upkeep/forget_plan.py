"""Works out what forgetting some recipes would affect."""

from collections.abc import Collection
from dataclasses import dataclass

from rezeptwerk.warehouse.export.records import ExportRecord, list_exports
from rezeptwerk.warehouse.home import Home
from rezeptwerk.warehouse.query.lookup import Row, pulled_rows, revisions_of, view_pulled
from rezeptwerk.warehouse.raw.store import Part, RawStore
from rezeptwerk.warehouse.raw.tombstones import Tombstones
from rezeptwerk.warehouse.runs import Run, RunStore
from rezeptwerk.warehouse.storage.database import connect
from rezeptwerk.warehouse.versions.membership import recipes_in_version
from rezeptwerk.warehouse.versions.store import Version, VersionStore


@dataclass(frozen=True)
class Takedown:
    recipe_ids: set[str]
    revisions: list[Row]
    parts: list[Part]
    """The raw files that hold the recipes."""
    photos: set[str]
    """The checksums of the photos that no other recipe has."""
    photo_origins: set[str]
    """The URLs or paths of those photos."""
    alike: list[str]
    """Other recipes with the same instructions or one of the same photos. They stay."""
    versions: list[Version]
    runs: list[Run]
    exports: list[ExportRecord]
    """The exports of those versions, and of deleted versions, which may have held the recipes too."""


def plan_takedown(home: Home, recipe_ids: Collection[str]) -> Takedown:
    """Plan to erase the recipes, and also what a killed `forget` has left or a backup has brought back."""
    raw, stones = RawStore(home), Tombstones(home).all()
    parts = raw.all_parts()
    ids = {*recipe_ids, *(stone.recipe_id for stone in stones if not stone.finished)}
    holding = raw.holders(parts, ids | {stone.recipe_id for stone in stones})
    ids = ids.union(*holding.values())
    stones = [stone for stone in stones if stone.recipe_id in ids]
    revisions = revisions_of(home, ids)
    revisions += pulled_rows(home, ids - {row["recipe_id"] for row in revisions})
    photos = [photo for row in revisions for photo in row["photos"]]
    checksums = {p["sha256"] for p in photos if p["sha256"]} | {s for stone in stones for s in stone.photos}
    origins = {photo["origin"] for photo in photos}
    texts = {row["instructions"] for row in revisions} - {""}
    alike, shared = _others(raw, ids, texts, checksums | origins)
    shared |= _in_pulled_versions(home, ids, checksums)

    # A version holds every recipe of its raw files, kept or rejected.
    versions = VersionStore(home).all()
    clean_parts = [part for part in parts if part not in holding]
    numbers = {part.number for part in holding}
    # One that is withdrawn counts again only where its files may have come back with the rows.
    holders = {
        version.id
        for version in versions
        if not version.is_pulled
        and parts_not_among(version, clean_parts)
        & (numbers if version.is_withdrawn else {part.number for part in parts})
    }
    pulled = (version for version in versions if version.is_pulled and not version.is_withdrawn)
    holders |= {version.id for version in pulled if recipes_in_version(version, ids)}
    holders |= {version_id for stone in stones for version_id in stone.versions}
    clean = {version.id for version in versions} - holders
    return Takedown(
        recipe_ids=ids,
        revisions=revisions,
        parts=sorted(holding),
        photos=checksums - shared,
        photo_origins=origins - shared,
        alike=alike,
        versions=[version for version in versions if version.id in holders],
        runs=[run for run in RunStore(home).all() if run.version not in clean],
        exports=[export for export in list_exports(home) if export.version not in clean],
    )


def parts_not_among(version: Version, parts: Collection[Part]) -> set[int]:
    """Return the numbers of the version's raw parts, except those that are byte for byte among `parts`."""
    known = {(part.number, part.sha256) for part in parts}
    return {p["part"] for p in version.manifest["inputs"]["parts"] if (p["part"], p["sha256"]) not in known}


def _others(raw: RawStore, ids: set[str], texts: set[str], photos: set[str]) -> tuple[list[str], set[str]]:
    """Return the other recipes that have one of these texts or photos, and the photos that they have."""
    with connect() as database:
        raw.revisions(database, raw.all_parts()).create_view("revisions")
        rows = database.execute(
            """
            SELECT recipe_id, instructions IN $texts::TEXT[] AS has_text,
                list_intersect([photo.sha256 FOR photo IN photos], $photos::TEXT[]) AS checksums,
                list_intersect([photo.origin FOR photo IN photos], $photos::TEXT[]) AS origins
            FROM revisions WHERE recipe_id NOT IN $ids AND (has_text OR len(checksums) + len(origins) > 0)
            """,
            {"ids": list(ids), "texts": list(texts), "photos": list(photos)},
        ).fetchall()
    copies = {recipe_id for recipe_id, has_text, checksums, _ in rows if has_text or checksums}
    return sorted(copies), {name for *_, checksums, origins in rows for name in (*checksums, *origins)}


def _in_pulled_versions(home: Home, ids: set[str], checksums: set[str]) -> set[str]:
    """Return those of the photos that other recipes have in pulled versions."""
    with connect() as database:
        view_pulled(database, home)
        query = "SELECT sha256 FROM pulled_images WHERE sha256 IN ?::TEXT[] AND recipe_id NOT IN ?"
        return {sha256 for (sha256,) in database.execute(query, [list(checksums), list(ids)]).fetchall()}
