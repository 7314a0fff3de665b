"""Maintains the split registry, which keeps splits and label ids stable between versions of the data set.

The registry is one Parquet file for each profile. It has the split of each recipe, text and photo, and the id
of each label, from every version that was published, trained on, exported, pushed or pulled. The next build
reads it, so that what was once in training is never held out, and a label keeps its first id. Files and
settings call the registry `carry`.

Rows stay when their recipe goes, since a recipe, a text or a name may come back. Texts and photos are stored
as hashes only, so a recipe that `forget` has erased cannot be read from them. A text also has a MinHash
*signature*, by which a build recognises edited copies of it.
"""

import logging
from collections.abc import Callable, Iterable, Sequence
from pathlib import Path
from typing import Literal

import pyarrow as pa

from rezeptwerk.common.errors import RezeptwerkError
from rezeptwerk.common.files import atomic_file, file_sha256, is_intact
from rezeptwerk.common.progress import show_progress
from rezeptwerk.schemas.split_tables import SIGNATURES, SPLIT_REGISTRY
from rezeptwerk.schemas.splits import TEXT_KEY
from rezeptwerk.schemas.tables import IMAGES, RECIPES, VOCABULARY
from rezeptwerk.warehouse.export.records import list_exports
from rezeptwerk.warehouse.home import Home
from rezeptwerk.warehouse.runs import RunStore
from rezeptwerk.warehouse.storage.database import Database, chunks, connect, read_files
from rezeptwerk.warehouse.versions.store import Version, VersionStore
from rezeptwerk.warehouse.versions.verdicts import VerdictStore

# Selects a version's rows for the registry. A text or photo that is in several splits, as the profile
# `thesis` allows, counts as `train` if that is one of them.
VERSION_ROWS = f"""
    SELECT kind, key, arg_min(split, (split != 'train', split)) AS split, NULL::BIGINT AS id FROM (
        SELECT 'text' AS kind, {TEXT_KEY} AS key, split FROM recipes
        UNION ALL SELECT 'photo', sha256, split FROM recipes JOIN images USING (recipe_id) WHERE status = 'ok'
    ) GROUP BY kind, key
    UNION ALL SELECT 'recipe', recipe_id, split, NULL FROM recipes
    UNION ALL SELECT 'name', name, NULL, id FROM vocabulary
"""

Role = Literal["used", "latest", "fresh"]
"""Why a version is registered: it was used, it is published, or it is published after `build --fresh`."""

# For each role, the SQL condition under which a text's or photo's new split replaces its registered one.
REPLACES: dict[Role, str] = {
    "used": "new.split = 'train'",
    "latest": "registry.split != 'train'",
    "fresh": "true",
}

Signer = Callable[[pa.ChunkedArray], pa.Table]
"""A function that computes the `text_key` and the `minhash` signature of each text."""

log = logging.getLogger(__name__)


def pin_registry(home: Home, profile: str) -> Path | None:
    """Return a copy of the profile's registry for a build to read. No later publication changes the copy."""
    copies = home.pinned_registries
    with home.lock("publish"):
        path = VersionStore(home).intact_registry(profile)
        if path and SPLIT_REGISTRY.format_of(path) < SPLIT_REGISTRY.format:
            # Signatures of an old format match no text, so edited copies of training recipes could be
            # held out.
            raise RezeptwerkError(
                f"{path} is older than its home. Restore {home.marker} from the same backup."
            )
        return path and copies.path(copies.put(path.read_bytes()))


def unregistered_versions(home: Home, profile: str, also: Iterable[str] = ()) -> list[Version]:
    """List the versions that the registry lacks and that are in use or named in `also`, oldest first.

    A version that this home built with `--fresh` is left out until it is published.
    """
    store, runs, verdicts = VersionStore(home), RunStore(home), VerdictStore(home)
    registered = store.registered_ids(profile)
    used = {*also, *(run.version for run in runs.all()), *(export.version for export in list_exports(home))}

    def is_due(version: Version) -> bool:
        is_in_use = version.is_pulled or version.id in used or runs.unfinished_on(version.id)
        if version.id in registered or not is_in_use:
            return False
        if not is_intact(version.manifest_file) or not version.has(RECIPES):
            return False
        if registered and not version.is_pulled and (verdict := verdicts.read(version.id)) and verdict.fresh:
            return False
        return version.settings.profile == profile and version.settings.split.carry

    due = filter(has_intact_tables, filter(is_due, store.unsorted()))
    return sorted(due, key=lambda version: version.manifest["created"])


def has_intact_tables(version: Version) -> bool:
    """Tell whether the tables that the registry reads are there, and warn if one is damaged."""
    if version.is_withdrawn or not version.manifest_file.exists():
        return False
    for path in map(version.table_file, (RECIPES, IMAGES, VOCABULARY)):
        if not path.is_file() or file_sha256(path) != version.manifest["checksums"][path.name]:
            log.warning("%s is missing or damaged, so the splits of its texts cannot be registered.", path)
            return False
    return True


def labels_agree(version: Version, registry: Path | None) -> bool:
    """Tell whether the version and the registry give no name two ids, and no id to two names."""
    with connect() as database:
        read_files(database, VOCABULARY, version.table_files(VOCABULARY)).create_view("vocabulary")
        read_files(database, SPLIT_REGISTRY, [registry] if registry else []).create_view("registry")
        clashes = """
            FROM vocabulary JOIN (FROM registry WHERE kind = 'name') known
            ON (name = key) != (vocabulary.id = known.id)
        """
        return not len(database.sql(clashes))


def extend_registry(
    home: Home,
    version: Version,
    earlier: Path | None,
    target: Path,
    *,
    sign: Signer,
    signatures: Sequence[Path] = (),
    role: Role,
) -> None:
    """Add a version to the `earlier` registry, and write the result to `target`.

    A version that was pulled from a remote also adds the registry that came with it. Signatures are copied
    from the files in `signatures`, and `sign` computes the missing ones.
    """
    with connect(home.scratch) as database:
        draft = RegistryDraft(database, earlier, sign)
        draft.select(version)
        draft.add_version(role)
        if version.is_pulled and version.registry_file.exists():
            draft.add_registry(version.registry_file)
        draft.copy_signatures(signatures)
        draft.add_signatures()
        draft.write(target)


class RegistryDraft:
    """A registry that is being extended, in DuckDB.

    The table `registry` has its rows without their signatures, which are large. The old ones stay in the file
    behind the view `stored`, the new ones gather in `signed`, and `unsigned` lists the texts that lack one.
    """

    def __init__(self, database: Database, earlier: Path | None, sign: Signer) -> None:
        self._database, self._sign = database, sign
        read_files(database, SPLIT_REGISTRY, [earlier] if earlier else []).create_view("stored")
        database.execute("""
            CREATE TABLE registry AS SELECT kind, key, split, id FROM stored;
            CREATE TABLE signed AS SELECT key, minhash FROM stored LIMIT 0;
            CREATE TABLE unsigned AS SELECT key FROM stored WHERE kind = 'text' AND minhash IS NULL;
        """)

    @property
    def lacks_signatures(self) -> bool:
        return len(self._database.table("unsigned")) > 0

    def select(self, version: Version) -> None:
        """Choose the version that the following calls read."""
        for table in (RECIPES, IMAGES, VOCABULARY):
            read_files(self._database, table, version.table_files(table)).create_view(table.name)

    def add_version(self, role: Role) -> None:
        """Add the selected version's rows. With the role `fresh`, they replace all that they contradict."""
        if role == "fresh":
            self._database.execute("""
                DELETE FROM registry WHERE kind = 'name'
                    AND (key IN (SELECT name FROM vocabulary) OR id IN (SELECT id FROM vocabulary))
            """)
        if role != "used":
            self._database.execute(
                "DELETE FROM registry WHERE kind = 'recipe' AND key IN (SELECT recipe_id FROM recipes)"
            )
        self._merge(VERSION_ROWS, role)

    def add_texts_and_photos(self) -> None:
        self._merge(f"FROM ({VERSION_ROWS}) WHERE kind IN ('text', 'photo')", "fresh")

    def add_registry(self, path: Path) -> None:
        """Add another home's registry. One of a newer format is refused."""
        SPLIT_REGISTRY.format_of(path)
        read_files(self._database, SPLIT_REGISTRY, [path]).create_view("other_registry")
        self._merge("FROM other_registry", "used")
        self._take_signatures("SELECT key, minhash FROM other_registry")

    def copy_signatures(self, files: Sequence[Path]) -> None:
        """Take the missing signatures from files in which a build has computed them."""
        read_files(self._database, SIGNATURES, files).create_view("signatures")
        self._take_signatures("""
            SELECT text_key AS key, minhash FROM signatures WHERE revision IN (
                SELECT min(revision) FROM signatures SEMI JOIN unsigned ON key = text_key GROUP BY text_key
            )
        """)

    def add_signatures(self, view: str = "recipes") -> None:
        """Compute the missing signatures of the texts in a view, by default the selected version's."""
        database = self._database
        database.execute(f"""
            CREATE OR REPLACE TABLE texts AS
            SELECT DISTINCT instructions FROM {view} WHERE {TEXT_KEY} IN (FROM unsigned)
        """)
        with database.cursor() as reader, show_progress("Registering texts", unit="texts") as progress:
            for chunk in chunks(reader.table("texts")):
                database.register("chunk", self._sign(chunk["instructions"]))
                database.execute("INSERT INTO signed SELECT text_key, minhash FROM chunk")
                progress.update(len(chunk))
        database.execute("DELETE FROM unsigned WHERE key IN (SELECT key FROM signed)")

    def add_signatures_of(self, texts: pa.Array) -> None:
        self._database.register("given", pa.table({"instructions": texts}))
        self.add_signatures("given")

    def write(self, target: Path) -> None:
        rows = self._database.sql("""
            SELECT kind, key, registry.split, id, minhash FROM (
                SELECT 'text' AS kind, key, minhash FROM stored WHERE minhash IS NOT NULL
                UNION ALL SELECT 'text', key, minhash FROM signed
            ) RIGHT JOIN registry USING (kind, key) ORDER BY kind, key
        """)
        with atomic_file(target) as scratch:
            SPLIT_REGISTRY.write(scratch, chunks(rows))

    def _merge(self, rows: str, role: Role) -> None:
        """Update the splits that the role may replace, and add new rows, except labels whose id is taken."""
        self._database.execute(f"""
            CREATE OR REPLACE TABLE new AS SELECT kind, key, split, id FROM ({rows});
            UPDATE registry SET split = new.split FROM new
            WHERE (registry.kind, registry.key) = (new.kind, new.key) AND registry.split != new.split
                AND registry.kind != 'recipe' AND {REPLACES[role]};

            CREATE OR REPLACE TABLE unseen AS
            FROM new ANTI JOIN registry USING (kind, key) ANTI JOIN registry USING (id);
            INSERT INTO registry FROM unseen;
            INSERT INTO unsigned SELECT key FROM unseen WHERE kind = 'text';
        """)

    def _take_signatures(self, query: str) -> None:
        self._database.execute(f"""
            INSERT INTO signed FROM ({query}) SEMI JOIN unsigned USING (key) WHERE minhash IS NOT NULL;
            DELETE FROM unsigned WHERE key IN (SELECT key FROM signed);
        """)
