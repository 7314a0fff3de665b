"""The duplicates stage: keeps one recipe of each set of copies, and groups those that are merely alike."""

from collections.abc import Callable
from contextlib import suppress
from typing import Any

import pyarrow as pa
import pyarrow.compute as pc

from rezeptwerk.cleaning.database import Database, Relation
from rezeptwerk.cleaning.duplicates.grouping import Grouping, Member, SimilarPair, group_recipes
from rezeptwerk.cleaning.duplicates.inheritance import inherit_splits
from rezeptwerk.cleaning.duplicates.minhash import compute_signatures
from rezeptwerk.cleaning.duplicates.pairs import PairFinder, hash_buckets, recipe_features
from rezeptwerk.cleaning.duplicates.tables import (
    GROUPS,
    INHERITED,
    NODES,
    RETRACTED_HASHES,
    RETRACTED_PHOTOS,
    SPLIT_CONFLICTS,
)
from rezeptwerk.cleaning.images.decoding import check_photo
from rezeptwerk.cleaning.images.tables import CHECKED_PHOTOS
from rezeptwerk.cleaning.ingredients.tables import RECIPE_PHRASES
from rezeptwerk.cleaning.names.food_lists import name_foods
from rezeptwerk.cleaning.names.tables import (
    PHRASE_NAMES,
)
from rezeptwerk.cleaning.text.tables import CLEANED
from rezeptwerk.common.errors import RezeptwerkError
from rezeptwerk.common.messages import counted
from rezeptwerk.schemas.settings.data import DuplicateSettings, ImageSettings, ShardSettings
from rezeptwerk.schemas.split_tables import SIGNATURES, SPLIT_REGISTRY
from rezeptwerk.schemas.stage import Aspect, Facts, Stage, StepResult, map_step, reduce_step
from rezeptwerk.schemas.tables import DUPLICATES, IMAGES, REJECTS, SIMILAR_PAIRS


@map_step(CLEANED, outputs=[SIGNATURES])
def hash_texts(cleaned: pa.Table) -> StepResult:
    """Compute the MinHash signature of each revision that passes the text stage."""
    usable = cleaned.filter(pc.is_null(cleaned["reason"]))
    columns = [usable["recipe_id"], usable["revision"], *compute_signatures(usable["instructions"]).columns]
    return StepResult({SIGNATURES: pa.table(columns, names=SIGNATURES.schema.names)})


@reduce_step(inputs=[SPLIT_REGISTRY, CHECKED_PHOTOS], outputs=[RETRACTED_PHOTOS])
def list_retracted_photos(database: Database, carry: Relation, checked_photos: Relation) -> StepResult:
    """List the published photos that no raw file of this build holds."""
    photos = database.query(
        """
        SELECT key AS sha256, key[1] AS prefix FROM carry ANTI JOIN checked_photos ON sha256 = key
        WHERE kind = 'photo'
        """,
        carry=carry,
        checked_photos=checked_photos,
    )
    return StepResult({RETRACTED_PHOTOS: photos})


@map_step(RETRACTED_PHOTOS, outputs=[RETRACTED_HASHES])
def hash_retracted_photos(
    retracted_photos: pa.Table, shard_settings: ShardSettings, read_photo: Callable[[str], bytes]
) -> StepResult:
    """Compute perceptual hashes. The split registry has none, since each is a blurred copy of a photo."""
    rows = []
    for sha256 in retracted_photos["sha256"].to_pylist():
        # A forgotten photo is gone from the store.
        with suppress(RezeptwerkError):
            check = check_photo(read_photo(sha256), ImageSettings(min_side=1), shard_settings)
            rows.append({**vars(check), "sha256": sha256})
    return StepResult({RETRACTED_HASHES: RETRACTED_HASHES.from_rows(rows)})


@reduce_step(inputs=[SIGNATURES, REJECTS, SPLIT_REGISTRY], outputs=[NODES])
def list_nodes(database: Database, signatures: Relation, rejects: Relation, carry: Relation) -> StepResult:
    """Number the recipes to compare, with the rejected ones that were published: they fix a copy's split."""
    nodes = database.query(
        """
        SELECT row_number() OVER (ORDER BY recipe_id) AS id, recipe_id, revision, text_key,
            stage IS NULL AS accepted, split AS own_split
        FROM (
            SELECT recipe_id, max(revision) AS revision, arg_max(text_key, revision) AS text_key
            FROM signatures GROUP BY recipe_id
        )
        LEFT JOIN rejects USING (recipe_id)
        LEFT JOIN (SELECT key AS recipe_id, split FROM carry WHERE kind = 'recipe') USING (recipe_id)
        WHERE stage IS NULL OR split IS NOT NULL ORDER BY id
        """,
        signatures=signatures,
        rejects=rejects,
        carry=carry,
    )
    return StepResult({NODES: nodes})


@reduce_step(
    inputs=[NODES, CLEANED, SIGNATURES, RECIPE_PHRASES, PHRASE_NAMES, IMAGES, INHERITED, SPLIT_CONFLICTS],
    outputs=[SIMILAR_PAIRS, GROUPS, DUPLICATES, REJECTS],
)
def resolve_duplicates(
    database: Database,
    nodes: Relation,
    cleaned: Relation,
    signatures: Relation,
    recipe_phrases: Relation,
    phrase_names: Relation,
    images: Relation,
    inherited: Relation,
    split_conflicts: Relation,
    settings: DuplicateSettings,
) -> StepResult:
    """Find the similar pairs, drop the copies and group the rest.

    The pairs are listed even when the stage is off, so that the leak between the splits can be measured.
    """
    # A recipe that is no longer accepted may have phrases that were given no name.
    naming = database.query(
        """
        SELECT phrase, position AS rank, coalesce(name, phrase) AS name
        FROM (SELECT DISTINCT unnest(phrases) AS phrase FROM recipe_phrases)
        LEFT JOIN phrase_names USING (phrase)
        """,
        recipe_phrases=recipe_phrases,
        phrase_names=phrase_names,
    )
    features = recipe_features(database, nodes, signatures, name_foods(recipe_phrases, naming), images)
    finder = PairFinder(database, features, hash_buckets(database, features, signatures), cleaned, settings)
    grouping = Grouping()
    if settings.enabled:
        for recipe_id, split, content in split_conflicts.fetchall():
            grouping.conflicts.setdefault(recipe_id, {})[split] = f"a published {content}"
        grouping = _group(
            database, finder, nodes, _priorities(database, nodes, cleaned, images, inherited), grouping
        )
    groups = (
        {"recipe_id": recipe_id, "group_id": group_id, "split": grouping.split_of.get(recipe_id)}
        for recipe_id, group_id in sorted(grouping.group_of.items())
    )
    duplicates = (
        {"recipe_id": recipe_id, "kept_id": kept_id, "group_id": grouping.group_of[kept_id]}
        for recipe_id, kept_id in sorted(grouping.copy_of.items())
    )
    pairs = _with_recipe_ids(database, finder.pairs, nodes).filter("are_accepted")
    return StepResult(
        {
            SIMILAR_PAIRS: pairs.select(*SIMILAR_PAIRS.schema.names).order("recipe_id, other_id"),
            GROUPS: GROUPS.from_rows(groups),
            DUPLICATES: DUPLICATES.from_rows(duplicates),
            REJECTS: REJECTS.from_rows(_rejects(grouping)),
        },
        {"similar_pairs": len(pairs), "copies": len(grouping.copy_of), "bridges": len(grouping.conflicts)},
    )


def _group(
    database: Database, finder: PairFinder, nodes: Relation, priorities: Relation, grouping: Grouping
) -> Grouping:
    """Group the paired recipes, and repeat as long as dropping some of them uncovers new pairs."""
    while True:
        ranked = database.query(
            """
            SELECT recipe_id, split, accepted FROM priorities
            WHERE id IN (SELECT a FROM pairs UNION SELECT b FROM pairs) ORDER BY priority, recipe_id
            """,
            priorities=priorities,
            pairs=finder.pairs,
        )
        dropped = grouping.dropped
        members = [member for row in ranked.fetchall() if (member := Member(*row)).recipe_id not in dropped]
        pairs = _with_recipe_ids(database, finder.pairs, nodes)
        links = pairs.select("recipe_id, other_id, is_copy, text_similarity").fetchall()
        grouping = grouping.followed_by(group_recipes(members, [SimilarPair(*row) for row in links]))
        if not finder.compare_without(nodes, grouping.dropped):
            return grouping


def _priorities(
    database: Database, nodes: Relation, cleaned: Relation, images: Relation, inherited: Relation
) -> Relation:
    """Give each node a sort key: published recipes first, those trained on before the others; then by photos
    and by ratings."""
    return database.query(
        """
        SELECT id, recipe_id, split, accepted, (
            split IS NULL, split IS DISTINCT FROM own_split, split != 'train', -photos, -rating_count
        ) AS priority
        FROM nodes JOIN (SELECT revision, rating_count FROM cleaned) USING (revision)
        LEFT JOIN inherited USING (recipe_id)
        LEFT JOIN (SELECT recipe_id, count(*) AS photos FROM images WHERE status = 'ok' GROUP BY ALL)
            USING (recipe_id)
        """,
        nodes=nodes,
        cleaned=cleaned,
        images=images,
        inherited=inherited,
    )


def _with_recipe_ids(database: Database, pairs: Relation, nodes: Relation) -> Relation:
    return database.query(
        """
        SELECT one.recipe_id, other.recipe_id AS other_id, pairs.*,
            one.accepted AND other.accepted AS are_accepted
        FROM pairs JOIN nodes one ON one.id = a JOIN nodes other ON other.id = b
        """,
        pairs=pairs,
        nodes=nodes,
    )


def _rejects(grouping: Grouping) -> list[dict[str, Any]]:
    reasons = {recipe_id: ("duplicate", f"a copy of {kept}") for recipe_id, kept in grouping.copy_of.items()}
    for recipe_id, splits in grouping.conflicts.items():
        others = " and ".join(f"{other} in {split}" for split, other in splits.items())
        reasons[recipe_id] = "bridges_splits", f"it would tie together {others}"
    return [
        {"recipe_id": recipe_id, "stage": "duplicates", "reason": reason, "detail": detail}
        for recipe_id, (reason, detail) in sorted(reasons.items())
    ]


def _describe(facts: Facts) -> str:
    found = f"found {counted(facts['similar_pairs'], 'pair')} of similar recipes"
    copies = f", and rejected {counted(facts['copies'], 'recipe')} as copies" if facts["copies"] else ""
    leaks = f"; rejected {facts['bridges']:,} that would leak between splits" if facts["bridges"] else ""
    return found + copies + leaks


STAGE = Stage(
    "duplicates",
    steps=(
        hash_texts,
        list_retracted_photos,
        hash_retracted_photos,
        list_nodes,
        inherit_splits,
        resolve_duplicates,
    ),
    affects=Aspect.COPIES,
    describe=_describe,
    libraries=("pillow", "imagehash"),
)
