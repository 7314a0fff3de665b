"""Lists each change between two versions, with its cause."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Literal

from rezeptwerk.schemas.stage import Stage
from rezeptwerk.warehouse.home import Home
from rezeptwerk.warehouse.query.diff import causes, inputs, rows
from rezeptwerk.warehouse.query.diff.causes import Candidates, PossibleCauses
from rezeptwerk.warehouse.query.diff.rows import Row
from rezeptwerk.warehouse.raw.store import RawStore
from rezeptwerk.warehouse.storage.database import connect
from rezeptwerk.warehouse.versions.store import Version

SUBJECTS = ("recipes", "rejects", "vocabulary", "foods")
KINDS = ("added", "removed", "changed")
OWN_ROW = frozenset({causes.SOURCE_DATA})
BY_OVERRIDES = frozenset({causes.OVERRIDES})
MAX_PAIRS_SHOWN = 5

Kind = Literal["added", "removed", "changed"]


@dataclass(frozen=True)
class Change:
    subject: str
    """One of SUBJECTS. `rejects` are the recipes that neither version keeps."""
    change: Kind
    key: str
    title: str | None
    fields: list[str]
    cause: str
    detail: str


def changes(home: Home, old: Version, new: Version, stages: Sequence[Stage]) -> Iterator[Change]:
    with connect() as database:
        rows.load(database, RawStore(home), old, new)
        revised, carry_breaks = len(database.table("revised")), rows.carry_breaks(database)
        possible = PossibleCauses(
            old.manifest, new.manifest, stages, revised=revised, carry_breaks=carry_breaks
        )
        choices = (inputs.settings, inputs.overrides, inputs.code)
        only_data_differs = not any(differences(old.manifest, new.manifest) for differences in choices)
        for row in rows.recipes(database, only_data_differs=only_data_differs):
            yield _edit(row, possible) if row["was_kept"] and row["is_kept"] else _fate(row, possible)
        for row in rows.labels(database):
            yield _label(row, possible)
        for row in rows.foods(database):
            yield _food(row, possible)


def _fate(row: Row, possible: PossibleCauses) -> Change:
    """Describe a recipe that came, went, or is rejected for another reason."""
    old, new = row["old_reject"], row["new_reject"]
    subject = "recipes" if row["was_kept"] or row["is_kept"] else "rejects"
    before, after = (row["was_kept"], row["is_kept"]) if subject == "recipes" else (old, new)
    kind: Kind = "changed" if before and after else "added" if after else "removed"
    notes = [_revision(row)] if row["is_revised"] else []
    notes += [
        f"{verb} by {reject[0]} as {reject[1]}: {reject[2]}"
        for verb, reject in (("was dropped", old), ("dropped", new))
        if reject
    ]
    if row["is_revised"] and None in (row["old_batch"], row["new_batch"]):
        candidates = OWN_ROW
    else:
        reach = possible.reach_of_rejection({reject[0] for reject in (old, new) if reject})
        own = {causes.TEXT: "own_text", causes.COPIES: "is_revised", causes.LABELS: "own_lines"}[reach]
        candidates = possible.of(reach, is_revised=row["is_revised"]) | (OWN_ROW if row[own] else set())
    return Change(
        subject, kind, row["recipe_id"], row["title"], [], causes.phrase([candidates]), "; ".join(notes)
    )


def _edit(row: Row, possible: PossibleCauses) -> Change:
    """Describe a recipe that both versions keep."""
    fields = row["columns"] + ["ingredient_lines"] * row["lines_differ"] + ["images"] * row["photos_differ"]
    fields += ["nutrition"] * bool(row["kcal"])
    aspects = list(_aspects(row, possible))
    notes = [_revision(row)] if row["is_revised"] else []
    notes += [note for _, note in aspects if note]
    cause = causes.phrase([candidates for candidates, _ in aspects])
    return Change("recipes", "changed", row["recipe_id"], row["title"], fields, cause, "; ".join(notes))


def _aspects(row: Row, possible: PossibleCauses) -> Iterator[tuple[Candidates, str]]:
    """Yield the possible causes and a note for each respect in which the recipe differs."""

    def others(reach: causes.Reach) -> Candidates:
        return possible.of(reach, is_revised=row["is_revised"])

    columns = set(row["columns"])
    if columns - {"ingredients", "split", "group_id", "diet", "allergens", "flags", "course"}:
        rules = f"edited otherwise by {', '.join(row['rules'])}" if row["rules"] else ""
        yield OWN_ROW if row["is_revised"] else others(causes.TEXT), rules
    if "flags" in columns:
        yield OWN_ROW if row["is_revised"] else others(causes.FLAGS), ""
    if row["own_lines"]:
        yield OWN_ROW, ""
    elif row["lines_differ"]:
        if row["names"]:
            yield _of_names(row, possible), _arrows("name", row["names"])
        elif row["amounts"]:
            yield others(causes.AMOUNTS), "an amount, unit, note or heading is read otherwise"
        if row["relabelled"]:
            yield others(causes.LABELS), _arrows("label", row["labels"])
    if columns & {"diet", "allergens"}:
        # Where a name differs, the diet has only followed it.
        of_foods = _of_names(row, possible) if row["names"] else others(causes.AMOUNTS)
        yield OWN_ROW if row["own_lines"] else of_foods, _arrows("diet", [row["diets"]] * ("diet" in columns))
    if row["estimates"] or row["kcal"] or "course" in columns:
        pairs = {"course": row["courses"], "kcal": row["kcal"]}
        note = "; ".join(_arrows(what, [pair]) for what, pair in pairs.items() if pair and pair[0] != pair[1])
        of_foods = _of_names(row, possible) if row["names"] else others(causes.ESTIMATES)
        yield OWN_ROW if row["is_revised"] else of_foods, note or "estimated otherwise"
    if row["photos_differ"]:
        statuses = row["statuses"] or []
        # Whether a photo is a placeholder or a repeat depends on the other pictures in the corpus.
        is_shared = any(status in ("placeholder", "repeat") for pair in statuses for status in pair)
        reach = causes.SHARED_PHOTOS if is_shared else causes.PHOTOS
        yield OWN_ROW if row["own_photos"] else others(reach), _arrows("photo", statuses)
    own = OWN_ROW if row["own_text"] or row["own_lines"] or row["own_photos"] else frozenset()
    if "group_id" in columns:
        yield others(causes.COPIES) | own, _arrows("group", [row["groups"]])
    if "split" in columns:
        # With its group unchanged, no other recipe has pulled it over.
        ruled_out = set() if "group_id" in columns else {causes.OTHER_RECIPES, causes.SOURCE_DATA}
        candidates = others(causes.SPLITS) | own
        yield candidates - ruled_out or candidates, _arrows("split", [row["splits"]])


def _of_names(row: Row, possible: PossibleCauses) -> Candidates:
    is_overridden = all(possible.overrides_name(pair) for pair in row["names"])
    return BY_OVERRIDES if is_overridden else possible.of(causes.NAMES, is_revised=row["is_revised"])


def _food(row: Row, possible: PossibleCauses) -> Change:
    kind: Kind = "added" if not row["was_listed"] else "changed" if row["is_listed"] else "removed"
    fields = row["columns"] if kind == "changed" else []
    detail = "; ".join(_arrows(field, [[row["old"][field], row["new"][field]]]) for field in fields)
    candidates = possible.of(causes.FOODS)
    cause = causes.phrase([BY_OVERRIDES if possible.overrides_name([row["name"]]) else candidates])
    return Change("foods", kind, row["name"], None, fields, cause, detail)


def _label(row: Row, possible: PossibleCauses) -> Change:
    # A label belongs to no one recipe, so all recipes are its source data.
    candidates = frozenset(
        causes.SOURCE_DATA if cause == causes.OTHER_RECIPES else cause for cause in possible.of(causes.LABELS)
    )
    kind: Kind
    if row["old_id"] is not None and row["new_id"] is not None:
        kind, fields, detail = "changed", ["id"], _arrows("id", [[row["old_id"], row["new_id"]]])
    else:
        kind, fields = "removed" if row["new_id"] is None else "added", []
        count = row["new_recipes"] or row["old_recipes"]
        detail = f"{'was ' if kind == 'removed' else ''}in {count:,} recipe{'s' * (count != 1)}"
        if possible.overrides_name([row["name"]]):
            candidates = BY_OVERRIDES
    return Change("vocabulary", kind, row["name"], None, fields, causes.phrase([candidates]), detail)


def _revision(row: Row) -> str:
    old, new = row["old_batch"], row["new_batch"]
    if old is None:
        return f"new in batch {new}"
    if new is None:
        return f"its batch {old} is left out"
    return f"back to the revision of batch {new}" if new < old else f"revised in batch {new}"


def _arrows(what: str, pairs: Sequence[Sequence[object]]) -> str:
    shown = [" → ".join("none" if v is None else str(v) for v in pair) for pair in pairs[:MAX_PAIRS_SHOWN]]
    more = f" and {len(pairs) - len(shown)} more" if len(pairs) > len(shown) else ""
    return f"{what} {', '.join(shown)}{more}" if pairs else ""
