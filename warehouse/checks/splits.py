"""Checks that splits and label ids stay as they were published, and that no split is far too small."""

from rezeptwerk.common.messages import counted
from rezeptwerk.schemas.split_tables import SPLIT_REGISTRY
from rezeptwerk.schemas.splits import TEXT_KEY
from rezeptwerk.warehouse.checks.base import NOTHING_PUBLISHED, CheckInput, failing_rows
from rezeptwerk.warehouse.storage.database import Database, read_files, records
from rezeptwerk.warehouse.versions.verdicts import Finding

# Chance alone leaves a split under half of this expected size less than once in 5,000 times.
MIN_EXPECTED = 40
GROUPS_SHOWN = 5


def check_moved_splits(database: Database, checked: CheckInput) -> Finding:
    if checked.registry is None:
        return NOTHING_PUBLISHED
    read_files(database, SPLIT_REGISTRY, [checked.registry]).create_view("published")
    count, rows = failing_rows(
        database,
        f"""
        WITH held_out AS (
            FROM recipes WHERE split != 'train'
        ), known AS (
            SELECT recipe_id, kind, now, split AS was FROM published JOIN (
                SELECT recipe_id, split AS now, unnest(['recipe', 'text']) AS kind,
                    unnest([recipe_id, {TEXT_KEY}]) AS key FROM held_out
                UNION ALL
                SELECT recipe_id, split, 'photo', sha256 FROM held_out JOIN images USING (recipe_id)
                WHERE status = 'ok'
            ) USING (kind, key)
        )
        SELECT recipe_id, 'train' AS was, now,
            replace(max(kind) FILTER (known.was = 'train'), 'recipe', 'id') AS known_by
        FROM known GROUP BY recipe_id, now
        -- An id that has passed to a text that was always held out has moved nothing.
        HAVING bool_or(known.was = 'train' AND kind != 'recipe') OR bool_and(known.was = 'train')
        """,
    )
    if not count:
        return Finding("No recipe, text or photo that was published for training is now held out.")
    return Finding(
        f"{counted(count, 'recipe')} moved from training to validation or test, so earlier models cannot be "
        "scored on this version.",
        "warned" if checked.fresh or checked.version.settings.profile == "thesis" else "blocked",
        rows=rows,
    )


def check_moved_labels(database: Database, checked: CheckInput) -> Finding:
    if checked.registry is None:
        return NOTHING_PUBLISHED
    if not checked.version.settings.split.carry:
        return Finding("split.carry is off, so each version numbers its labels anew.", "not_measured")
    read_files(database, SPLIT_REGISTRY, [checked.registry]).filter("kind = 'name'").create_view(
        "published_labels"
    )
    count, rows = failing_rows(
        database,
        """
        SELECT vocabulary.id, min(own.id) AS published_id FROM vocabulary
        LEFT JOIN published_labels own ON own.key = name
        LEFT JOIN published_labels other ON other.id = vocabulary.id
        WHERE own.id != vocabulary.id OR other.key != name GROUP BY vocabulary.id
        """,
    )
    if not count:
        return Finding("Every published label has its id.")
    return Finding(
        f"{counted(count, 'label')} got another id than the published one, or the id of another label.",
        "warned" if checked.fresh else "blocked",
        rows=rows,
    )


def check_split_shares(database: Database, checked: CheckInput) -> Finding:
    """Block if training has under half its share.

    A small held-out split only makes scores rough: it warns.
    """
    settings = checked.version.settings.split
    wanted = {
        "train": 1 - settings.validation - settings.test,
        "validation": settings.validation,
        "test": settings.test,
    }
    sizes = dict(database.sql("SELECT split, count(*) FROM recipes GROUP BY split").fetchall())
    total = sum(sizes.values())
    measured = [split for split, share in wanted.items() if share * total >= MIN_EXPECTED]
    if not measured:
        return Finding("The version has too few recipes.", "not_measured")
    shares = "; ".join(
        f"{split} {sizes.get(split, 0) / total:.1%} for {share:.0%}" for split, share in wanted.items()
    )
    too_small = [split for split in measured if sizes.get(split, 0) < wanted[split] * total / 2]
    if not too_small:
        return Finding(f"The splits are near their shares: {shares}.")
    groups = records(
        database,
        f"""SELECT min(recipe_id) AS recipe_id, split, count(*) AS recipes_in_its_group FROM recipes
        GROUP BY group_id, split ORDER BY recipes_in_its_group DESC, 1 LIMIT {GROUPS_SHOWN}""",
    )
    return Finding(
        f"A split has under half its share: {shares}. The largest group of recipes that are alike holds "
        f"{groups[0]['recipes_in_its_group']:,}, in {groups[0]['split']}. `build --fresh` draws new splits.",
        "warned" if "train" not in too_small else "blocked",
        rows=groups,
    )
