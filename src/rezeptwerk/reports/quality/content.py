"""Gathers what a report says about a version: its checks, what changed, and what was dropped or merged."""

from dataclasses import asdict
from typing import Any

from rezeptwerk.cleaning.stages import load_stages
from rezeptwerk.cleaning.text.authors import remove_names, remove_names_from_title
from rezeptwerk.cleaning.text.contacts import mask_contacts
from rezeptwerk.common.errors import RezeptwerkError
from rezeptwerk.reports.quality.analysis import analyse, define_arrived
from rezeptwerk.reports.quality.gallery import marked_photos
from rezeptwerk.reports.review import doubtful_merges, unknown_names
from rezeptwerk.schemas.splits import drawn_split
from rezeptwerk.schemas.tables import RAW_RECIPES
from rezeptwerk.warehouse.checks.measures import MEASURES
from rezeptwerk.warehouse.checks.sampling import SAMPLE_SIZE
from rezeptwerk.warehouse.home import Home
from rezeptwerk.warehouse.query.diff.summary import summarise
from rezeptwerk.warehouse.query.sql import view_version
from rezeptwerk.warehouse.raw.store import RawStore
from rezeptwerk.warehouse.storage.database import Database, connect, records
from rezeptwerk.warehouse.versions.store import Version, VersionStore
from rezeptwerk.warehouse.versions.verdicts import Verdict, VerdictStore

EXAMPLES = 5
LISTED = 15
# Of a failing row: its first lines, and the characters of a line and of its text.
LINES_SHOWN, LINE_SHOWN, TEXT_SHOWN = 6, 120, 320


def gather(home: Home, version: Version, verdict: Verdict) -> dict[str, Any]:
    store, raw = VerdictStore(home), RawStore(home)
    override = store.override_of(verdict)
    with connect(home.scratch) as database:
        view_version(database, version)
        parts = [part for part in raw.all_parts() if str(part.number) in verdict.parts]
        raw.latest(database, parts).create_view(RAW_RECIPES.name)
        define_arrived(database, version)
        rejects = _rejects(database, version)
        content = {
            "version": version.id,
            "profile": version.settings.profile,
            "created": version.manifest["created"],
            "sample": version.manifest["sample"],
            "state": store.state(version.id),
            "override": asdict(override) if override else None,
            "baseline": verdict.baseline,
            "funnel": _funnel(version, rejects),
            "changes": _changes(home, version, verdict.baseline),
            "checks": _checks(database, verdict),
            "measures": _measures(verdict),
            "leak": _leak(database, version, verdict.settings["leak_similarity"]),
            "rejects": rejects,
            "merges": {
                "by_stage": _merges_by_stage(database, version),
                "largest": records(
                    database, f"FROM merges ORDER BY lines DESC, from_name, stage LIMIT {LISTED}"
                ),
                "copies": _most_copied(database),
            },
            "review": {
                "unknown_names": [asdict(name) for name in unknown_names(version, LISTED)],
                "doubtful_merges": [asdict(merge) for merge in doubtful_merges(version, LISTED)],
            },
            "photos_compared": version.settings.images.content,
            "marked_photos": marked_photos(home, database),
            "analysis": analyse(database, version),
        }
    _mask_titles(content)
    return content


def _mask_titles(content: object) -> None:
    """Take people out of every title, since many come from the raw data and a report is shared."""
    if isinstance(content, dict) and isinstance(content.get("title"), str):
        content["title"] = remove_names_from_title(mask_contacts(content["title"]))
    for value in content.values() if isinstance(content, dict) else ():
        for item in value if isinstance(value, list) else [value]:
            _mask_titles(item)


def _funnel(version: Version, rejects: list[dict[str, Any]]) -> dict[str, Any]:
    counts, stages = version.manifest["counts"], version.manifest["stages"]
    dropped: dict[str, int] = {}
    for reject in rejects:
        dropped[reject["stage"]] = dropped.get(reject["stage"], 0) + reject["recipes"]
    return {
        "raw": counts["recipes"] + counts["rejects"],
        "dropped": dropped,
        "kept": counts["recipes"],
        "with_photo": stages["shards"]["recipes"],
        "labels": counts["vocabulary"],
    }


def _changes(home: Home, version: Version, baseline_id: str | None) -> dict[str, Any]:
    """Return the summary of `diff` against the baseline, or why there is none."""
    if baseline_id is None:
        return {"unavailable": "This is the profile's first version, so there is nothing to compare it with."}
    try:
        return summarise(
            home,
            VersionStore(home).resolve(baseline_id, version.settings.profile),
            version,
            EXAMPLES,
            stages=load_stages(),
        )
    except RezeptwerkError as error:
        return {"unavailable": f"It cannot be compared with {baseline_id}: {error}"}


def _checks(database: Database, verdict: Verdict) -> list[dict[str, Any]]:
    """Return the findings, with an excerpt of each failing recipe, since a verdict only has their ids."""
    checks = [asdict(finding) for finding in verdict.findings]
    rows = [row for check in checks for row in check["rows"] if "recipe_id" in row]
    query = "SELECT recipe_id, title, ingredients, instructions FROM raw_recipes WHERE recipe_id IN ?::TEXT[]"
    found = records(database, query, [str(row["recipe_id"]) for row in rows]) if rows else []
    recipes = {recipe["recipe_id"]: recipe for recipe in found}
    for row in rows:
        row["title"] = None
        if recipe := recipes.get(row["recipe_id"]):
            lines = [_cut(mask_contacts(line), LINE_SHOWN) for line in recipe["ingredients"][:LINES_SHOWN]]
            if more := len(recipe["ingredients"][LINES_SHOWN:]):
                lines.append(f"… and {more:,} more")
            row["title"] = _cut(mask_contacts(recipe["title"]), LINE_SHOWN)
            text = remove_names(mask_contacts(recipe["instructions"]))
            row["arrived"] = {"lines": lines, "text": _cut(text, TEXT_SHOWN)}
    return checks


def _measures(verdict: Verdict) -> dict[str, Any]:
    shown = [{"name": each.name, "label": each.label, "is_share": each.is_share} for each in MEASURES]
    return {"sample_size": SAMPLE_SIZE, "columns": shown, "sources": verdict.measures}


def _cut(text: str, length: int) -> str:
    """Shorten a text and say so, since a text that arrived cut off may be the very fault."""
    return text if len(text) <= length else f"{text[:length]} [… {len(text):,} characters in all]"


def _rejects(database: Database, version: Version) -> list[dict[str, Any]]:
    reasons = records(
        database,
        f"""
        SELECT stage, reason, count(*) AS recipes,
            min_by({{'recipe_id': recipe_id, 'title': title, 'detail': detail}}, md5(recipe_id), {EXAMPLES})
                AS examples
        FROM rejects LEFT JOIN arrived USING (recipe_id) GROUP BY stage, reason ORDER BY recipes DESC, reason
        """,
    )
    return _in_stage_order(reasons, version)


def _merges_by_stage(database: Database, version: Version) -> list[dict[str, Any]]:
    query = "SELECT stage, count(*) AS merges, sum(lines) AS lines FROM merges GROUP BY stage"
    return _in_stage_order(records(database, query), version)


def _in_stage_order(rows: list[dict[str, Any]], version: Version) -> list[dict[str, Any]]:
    order = list(version.manifest["stages"])
    return sorted(rows, key=lambda row: order.index(row["stage"]))


def _most_copied(database: Database) -> list[dict[str, Any]]:
    return records(
        database,
        f"""
        SELECT recipe_id, title, copies
        FROM (SELECT kept_id AS recipe_id, count(*) AS copies FROM duplicates GROUP BY ALL)
        LEFT JOIN arrived USING (recipe_id) ORDER BY copies DESC, recipe_id LIMIT {EXAMPLES}
        """,
    )


def _leak(database: Database, version: Version, similarity: float) -> dict[str, Any]:
    """Count the test recipes that resemble a training recipe, in this split and in a random one."""
    rows = records(
        database,
        f"""
        WITH placed AS (
            SELECT 'random' AS way, recipe_id, {drawn_split("recipe_id", version.settings.split)} AS split
            FROM (SELECT recipe_id FROM recipes
                UNION ALL SELECT recipe_id FROM rejects WHERE stage = 'duplicates')
            UNION ALL SELECT 'version', recipe_id, split FROM recipes
        ), pairs AS (
            SELECT unnest([recipe_id, other_id]) AS recipe_id, unnest([other_id, recipe_id]) AS other_id,
                text_similarity, shares_photo, is_copy
            FROM similar_pairs
        ), leaks AS (
            SELECT way, pairs.recipe_id, max(text_similarity) >= ? AS same_text,
                bool_or(is_copy) AS is_copy, bool_or(shares_photo) AS shares_photo
            FROM pairs JOIN placed ON placed.recipe_id = other_id WHERE split = 'train' GROUP BY ALL
        )
        SELECT way, count(*) AS test_recipes, count(same_text) AS alike,
            count(*) FILTER (same_text) AS same_text, count(*) FILTER (is_copy) AS copies,
            count(*) FILTER (shares_photo) AS same_photo
        FROM placed LEFT JOIN leaks USING (way, recipe_id) WHERE split = 'test' GROUP BY way ORDER BY way
        """,
        similarity,
    )
    return {"similarity": similarity, **{row.pop("way"): row for row in rows}}
