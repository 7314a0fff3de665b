"""The carry: the splits and label ids that pass to a profile's next version.

It holds every version that was put to use: published, trained on, exported, pushed or pulled. What any of
them had in training stays there, and a label keeps the first id that it had.

Nothing leaves it, since a recipe, a text or a name may come back. Texts and photos are in it as hashes only,
so a forgotten recipe cannot be read from it.
"""

import logging
from collections.abc import Callable, Iterable, Sequence
from pathlib import Path
from typing import Literal

import pyarrow as pa

from rezeptwerk.common.files import atomic_file, file_sha256, is_intact
from rezeptwerk.common.progress import show_progress
from rezeptwerk.schemas.intermediate import SIGNATURES
from rezeptwerk.schemas.splits import TEXT_KEY
from rezeptwerk.schemas.tables import CARRY, IMAGES, RECIPES, VOCABULARY
from rezeptwerk.warehouse.export.records import list_exports
from rezeptwerk.warehouse.home import Home
from rezeptwerk.warehouse.runs import RunStore
from rezeptwerk.warehouse.storage.database import Database, chunks, connect, read_files
from rezeptwerk.warehouse.versions.store import Version, VersionStore
from rezeptwerk.warehouse.versions.verdicts import VerdictStore

# A version as rows of the carry. What is in several splits at once, as under `thesis`, counts as trained on.
OWN_ROWS = f"""
    SELECT kind, key, arg_min(split, (split != 'train', split)) AS split, NULL::BIGINT AS id FROM (
        SELECT 'text' AS kind, {TEXT_KEY} AS key, split FROM recipes
        UNION ALL SELECT 'photo', sha256, split FROM recipes JOIN images USING (recipe_id) WHERE status = 'ok'
    ) GROUP BY kind, key
    UNION ALL SELECT 'recipe', recipe_id, split, NULL FROM recipes
    UNION ALL SELECT 'name', name, NULL, id FROM vocabulary
"""
# When a new row's split replaces the carry's.
OVERRIDES = {"used": "new.split = 'train'", "latest": "carry.split != 'train'", "fresh": "true"}

Signer = Callable[[pa.ChunkedArray], pa.Table]
"""Gives the `text_key` and `minhash` of each text."""

log = logging.getLogger(__name__)


def pin_carry(home: Home, profile: str) -> Path | None:
    """The profile's carry, as a copy that no later publication changes."""
    copies = home.pinned_carries
    with home.lock("publish"):
        path = VersionStore(home).sound_carry(profile)
        return path and copies.path(copies.put(path.read_bytes()))


def unregistered_versions(home: Home, profile: str, also: Iterable[str] = ()) -> list[Version]:
    """List the versions that are in use, or `also` named, and that the carry lacks.

    One that this home built with `--fresh` stands beside the others until it is published.
    """
    store, runs, verdicts = VersionStore(home), RunStore(home), VerdictStore(home)
    known = store.in_carry(profile)
    used = {*also, *(run.version for run in runs.all()), *(export.version for export in list_exports(home))}

    def is_due(version: Version) -> bool:
        if version.id in known or not (
            version.is_pulled or version.id in used or runs.unfinished_on(version.id)
        ):
            return False
        if not is_intact(version.manifest_file) or not version.has(RECIPES):
            return False
        is_aside = (
            known and not version.is_pulled and (verdict := verdicts.read(version.id)) and verdict.fresh
        )
        settings = version.settings
        return settings.profile == profile and settings.split.carry and not is_aside and _is_readable(version)

    return sorted(filter(is_due, store.unsorted()), key=lambda version: version.manifest["created"])


def labels_agree(version: Version, carry: Path | None) -> bool:
    """Whether the two give no name two ids, and no id to two names."""
    with connect() as database:
        _view(database, version)
        read_files(database, CARRY, [carry] if carry else []).create_view("carry")
        clashes = """
            FROM vocabulary JOIN (FROM carry WHERE kind = 'name') known
            ON (name = key) != (vocabulary.id = known.id)
        """
        return not len(database.sql(clashes))


def extend_carry(
    home: Home,
    version: Version,
    earlier: Path | None,
    target: Path,
    *,
    sign: Signer,
    signatures: Sequence[Path] = (),
    role: Literal["used", "latest", "fresh"],
) -> None:
    """Add a version, and if it was pulled, the carry of its own home.

    The `latest` one also decides among the held-out splits. A `fresh` one overrides all that it contradicts.
    Texts that are in none of the files of `signatures` are signed here.
    """
    with connect(home.scratch) as database:
        _load(database, earlier, signatures)
        _view(database, version)
        if role == "fresh":
            database.execute("""
                DELETE FROM carry WHERE kind = 'name'
                    AND (key IN (SELECT name FROM vocabulary) OR id IN (SELECT id FROM vocabulary))
            """)
        if role != "used":
            database.execute(
                "DELETE FROM carry WHERE kind = 'recipe' AND key IN (SELECT recipe_id FROM recipes)"
            )
        _merge(database, OWN_ROWS, OVERRIDES[role])
        if version.is_pulled and version.carry_file.exists():
            CARRY.format_of(version.carry_file)
            read_files(database, CARRY, [version.carry_file]).create_view("foreign_carry")
            _merge(database, "FROM foreign_carry", OVERRIDES["used"])
            _add_signatures(database, "SELECT key, minhash FROM foreign_carry")
        _sign_recipes(database, sign)
        _write(database, target)


def upgrade_carry(
    home: Home,
    history: Sequence[Version],
    earlier: Path | None,
    target: Path,
    *,
    sign: Signer,
    raw_texts: Iterable[pa.ChunkedArray],
) -> None:
    """Migrate a carry of format 1, which had no texts and photos, or 2, which had other signatures.

    Texts come from the published versions that still have them, and else from the raw data.
    """
    with connect(home.scratch) as database:
        _load(database, earlier, ())
        is_first_format = earlier and CARRY.format_of(earlier) == 1
        for version in filter(_is_readable, _since_last_fresh(history) if is_first_format else history[::-1]):
            _view(database, version)
            if is_first_format:
                _merge(database, f"FROM ({OWN_ROWS}) WHERE kind IN ('text', 'photo')", OVERRIDES["fresh"])
            _sign_recipes(database, sign)
        for texts in raw_texts if len(database.table("unsigned")) else ():
            database.from_arrow(pa.table({"instructions": texts})).create_view("recipes")
            _sign_recipes(database, sign)
        _write(database, target)


def _since_last_fresh(history: Sequence[Version]) -> Sequence[Version]:
    """A version that was built without a carry has ended the splits of those before it."""
    fresh = [
        n for n, each in enumerate(history) if each.manifest_file.exists() and not each.carry_file.exists()
    ]
    return history[max(fresh, default=0) :]


def _is_readable(version: Version) -> bool:
    if version.is_withdrawn or not version.manifest_file.exists():
        return False
    for path in map(version.table_file, (RECIPES, IMAGES, VOCABULARY)):
        if not path.is_file() or file_sha256(path) != version.manifest["checksums"][path.name]:
            log.warning("%s is missing or damaged, so the carry cannot learn that version's texts.", path)
            return False
    return True


def _load(database: Database, earlier: Path | None, signatures: Sequence[Path]) -> None:
    """The table `carry` has no signatures. Those are in `stored`, and the new ones gather in `signed`."""
    read_files(database, CARRY, [earlier] if earlier else []).create_view("stored")
    read_files(database, SIGNATURES, signatures).create_view("signatures")
    database.execute("""
        CREATE TABLE carry AS SELECT kind, key, split, id FROM stored;
        CREATE TABLE signed AS SELECT key, minhash FROM stored LIMIT 0;
        CREATE TABLE unsigned AS SELECT key FROM stored WHERE kind = 'text' AND minhash IS NULL;
    """)


def _view(database: Database, version: Version) -> None:
    for table in (RECIPES, IMAGES, VOCABULARY):
        read_files(database, table, version.table_files(table)).create_view(table.name)


def _merge(database: Database, rows: str, overrides: str) -> None:
    """Add the rows that the carry lacks, but no label whose id is taken."""
    database.execute(f"""
        CREATE OR REPLACE TABLE new AS SELECT kind, key, split, id FROM ({rows});
        UPDATE carry SET split = new.split FROM new
        WHERE (carry.kind, carry.key) = (new.kind, new.key) AND carry.split != new.split
            AND carry.kind != 'recipe' AND {overrides};

        CREATE OR REPLACE TABLE unseen AS
        FROM new ANTI JOIN carry USING (kind, key) ANTI JOIN carry USING (id);
        INSERT INTO carry FROM unseen;
        INSERT INTO unsigned SELECT key FROM unseen WHERE kind = 'text';
    """)


def _add_signatures(database: Database, query: str) -> None:
    database.execute(f"""
        INSERT INTO signed FROM ({query}) SEMI JOIN unsigned USING (key) WHERE minhash IS NOT NULL;
        DELETE FROM unsigned WHERE key IN (SELECT key FROM signed);
    """)


def _sign_recipes(database: Database, sign: Signer) -> None:
    """Give a signature to each of the `unsigned` texts that `signatures` or `recipes` has."""
    _add_signatures(
        database,
        """SELECT text_key AS key, minhash FROM signatures WHERE revision IN (
            SELECT min(revision) FROM signatures SEMI JOIN unsigned ON key = text_key GROUP BY text_key
        )""",
    )
    database.execute(f"""
        CREATE OR REPLACE TABLE texts AS
        SELECT DISTINCT instructions FROM recipes WHERE {TEXT_KEY} IN (FROM unsigned)
    """)
    with database.cursor() as reader, show_progress("Noting the published texts", unit="texts") as progress:
        for chunk in chunks(reader.table("texts")):
            database.register("chunk", sign(chunk["instructions"]))
            database.execute("INSERT INTO signed SELECT text_key, minhash FROM chunk")
            progress.update(len(chunk))
    database.execute("DELETE FROM unsigned WHERE key IN (SELECT key FROM signed)")


def _write(database: Database, target: Path) -> None:
    rows = database.sql("""
        SELECT kind, key, carry.split, id, minhash FROM (
            SELECT 'text' AS kind, key, minhash FROM stored WHERE minhash IS NOT NULL
            UNION ALL SELECT 'text', key, minhash FROM signed
        ) RIGHT JOIN carry USING (kind, key) ORDER BY kind, key
    """)
    with atomic_file(target) as scratch:
        CARRY.write(scratch, chunks(rows))
