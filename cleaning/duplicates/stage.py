"""The duplicates stage: keeps one recipe of each set of copies, and groups those that are merely alike."""

from collections.abc import Callable
from contextlib import suppress
from typing import Any

import pyarrow as pa
import pyarrow.compute as pc

from rezeptwerk.cleaning.duplicates.grouping import Grouping, Member, SimilarPair, group_recipes
from rezeptwerk.cleaning.duplicates.inheritance import inherit_splits
from rezeptwerk.cleaning.duplicates.minhash import ESTIMATE_MACRO, sign
from rezeptwerk.cleaning.duplicates.pairs import close_gaps, define_pairs
from rezeptwerk.cleaning.images.decoding import judge
from rezeptwerk.cleaning.step import Database, StepResult
from rezeptwerk.common.errors import RezeptwerkError
from rezeptwerk.schemas.intermediate import (
    GROUPS,
    INHERITED,
    LATEST,
    RETRACTED_HASHES,
    RETRACTED_PHOTOS,
    SIGNATURES,
    TEXT_SIMILARITIES,
)
from rezeptwerk.schemas.settings.data import DuplicateSettings, ImageSettings, ShardSettings
from rezeptwerk.schemas.tables import DUPLICATES, REJECTS, SIMILAR_PAIRS


def sign_texts(cleaned: pa.Table) -> StepResult:
    usable = cleaned.filter(pc.is_null(cleaned["reason"]))
    columns = [usable["recipe_id"], usable["revision"], *sign(usable["instructions"]).columns]
    rows = pa.table(columns, names=SIGNATURES.schema.names)
    return StepResult({SIGNATURES: rows})


def list_retracted_photos(database: Database) -> StepResult:
    photos = database.sql("""
        SELECT key AS sha256, key[1] AS prefix FROM carry ANTI JOIN checked_photos ON sha256 = key
        WHERE kind = 'photo'
    """)
    return StepResult({RETRACTED_PHOTOS: photos})


def hash_retracted_photos(
    photos: pa.Table, shard_settings: ShardSettings, read_photo: Callable[[str], bytes]
) -> StepResult:
    """The carry holds no perceptual hash, since that would keep a blurred picture of a forgotten photo."""
    rows = []
    for sha256 in photos["sha256"].to_pylist():
        # A forgotten photo is gone from the store.
        with suppress(RezeptwerkError):
            check = judge(read_photo(sha256), ImageSettings(min_side=1), shard_settings)
            rows.append({**vars(check), "sha256": sha256})
    return StepResult({RETRACTED_HASHES: RETRACTED_HASHES.from_rows(rows)})


def resolve_duplicates(database: Database, settings: DuplicateSettings) -> StepResult:
    """Similar pairs are listed even when the stage is off, so that the leak can be measured."""
    database.execute(f"""
        {ESTIMATE_MACRO}
        CREATE TABLE nodes AS
        SELECT row_number() OVER (ORDER BY recipe_id)::INTEGER AS id, recipe_id, usable.revision,
            text_key, accepted, split AS own_split
        FROM (
            SELECT recipe_id, max(revision) AS revision, arg_max(text_key, revision) AS text_key
            FROM signatures GROUP BY recipe_id
        ) usable
        JOIN latest USING (recipe_id)
        LEFT JOIN (SELECT key AS recipe_id, split FROM carry WHERE kind = 'recipe') USING (recipe_id)
        WHERE accepted OR split IS NOT NULL
    """)
    bridging = inherit_splits(database, settings)
    define_pairs(database, settings)
    database.execute("""
        CREATE VIEW named_pairs AS
        SELECT one.recipe_id, other.recipe_id AS other_id, pairs.*,
            one.accepted AND other.accepted AS are_present
        FROM pairs JOIN nodes one ON one.id = a JOIN nodes other ON other.id = b
    """)
    grouping = _group(database, Grouping(bridging=bridging), settings) if settings.enabled else Grouping()
    rejects = REJECTS.from_rows(_rejects(grouping))
    database.register("dropped", rejects)
    groups = (
        {"recipe_id": recipe_id, "group_id": group_id, "split": grouping.split_of.get(recipe_id)}
        for recipe_id, group_id in sorted(grouping.group_of.items())
    )
    duplicates = (
        {"recipe_id": recipe_id, "kept_id": kept_id, "group_id": grouping.group_of[kept_id]}
        for recipe_id, kept_id in sorted(grouping.copy_of.items())
    )
    latest = database.sql("""
        SELECT * REPLACE (accepted AND recipe_id NOT IN (SELECT recipe_id FROM dropped) AS accepted)
        FROM latest ORDER BY recipe_id
    """)
    pairs = database.sql(
        f"SELECT {', '.join(SIMILAR_PAIRS.schema.names)} FROM named_pairs WHERE are_present ORDER BY ALL"
    )
    return StepResult(
        {
            LATEST: latest,
            SIMILAR_PAIRS: pairs,
            TEXT_SIMILARITIES: database.sql("FROM text_similarities ORDER BY ALL"),
            INHERITED: database.sql("SELECT recipe_id, split FROM inherited ORDER BY recipe_id"),
            GROUPS: GROUPS.from_rows(groups),
            DUPLICATES: DUPLICATES.from_rows(duplicates),
            REJECTS: rejects,
        },
        {"similar_pairs": len(pairs), "copies": len(grouping.copy_of), "bridges": len(grouping.bridging)},
    )


def _group(database: Database, grouping: Grouping, settings: DuplicateSettings) -> Grouping:
    while True:
        dropped = grouping.dropped
        left = [member for member in _ranked(database) if member.recipe_id not in dropped]
        grouping = grouping.followed_by(group_recipes(left, _links(database)))
        if not close_gaps(database, grouping.dropped, settings):
            return grouping


def _ranked(database: Database) -> list[Member]:
    """Published recipes first, those trained on before the others; then by photos and by ratings."""
    rows = database.sql("""
        SELECT recipe_id, split, accepted
        FROM nodes JOIN (SELECT revision, rating_count FROM cleaned) USING (revision)
        LEFT JOIN inherited USING (recipe_id)
        LEFT JOIN (SELECT recipe_id, count(*) AS photos FROM images WHERE status = 'ok' GROUP BY ALL)
            USING (recipe_id)
        WHERE id IN (SELECT a FROM pairs UNION SELECT b FROM pairs)
        ORDER BY split IS NULL, split IS DISTINCT FROM own_split, split != 'train',
            photos DESC NULLS LAST, rating_count DESC NULLS LAST, recipe_id
    """)
    return [Member(*row) for row in rows.fetchall()]


def _links(database: Database) -> list[SimilarPair]:
    rows = database.sql("SELECT recipe_id, other_id, is_copy, text_similarity FROM named_pairs")
    return [SimilarPair(*row) for row in rows.fetchall()]


def _rejects(grouping: Grouping) -> list[dict[str, Any]]:
    verdicts = {recipe_id: ("duplicate", f"a copy of {kept}") for recipe_id, kept in grouping.copy_of.items()}
    for recipe_id, splits in grouping.bridging.items():
        ties = " and ".join(f"{other} in {split}" for split, other in splits.items())
        verdicts[recipe_id] = "bridges_splits", f"it would tie together {ties}"
    return [
        {"recipe_id": recipe_id, "stage": "duplicates", "reason": reason, "detail": detail}
        for recipe_id, (reason, detail) in sorted(verdicts.items())
    ]
