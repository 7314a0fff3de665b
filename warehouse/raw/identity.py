"""Decides which recipe each imported row is, so that no row replaces an unrelated recipe.

A row only *proposes* an id: two files may both count from 1, an app may give every recipe the id 0, and the
recipes of a book may share a URL. The row gets the id of the stored recipe that it resembles, among those
whose rows proposed the same. Else it is a new recipe, and gets a suffix if the id is taken. The order of the
rows plays no part, and a stored id never changes.
"""

import re
from collections import Counter, defaultdict
from collections.abc import Collection, Iterator, Mapping, Set
from itertools import count, groupby
from operator import itemgetter
from typing import Any

import pyarrow as pa

from rezeptwerk.common.files import json_sha256
from rezeptwerk.warehouse.raw.resemblance import RecipeText
from rezeptwerk.warehouse.storage.database import Database, chunks

URL_ID = re.compile(r"[^:]*:url-[0-9a-f]{16}")
# In both Python's and DuckDB's syntax.
SUFFIX = r"(:url-[0-9a-f]{16})-[0-9a-f]{8}$|~[0-9a-f]{8}$"
# This keeps the work linear where thousands of rows propose one id.
MAX_CANDIDATES = 50
TEXT = "title, ingredients, instructions, url"


def proposed_id(recipe_id: str) -> str:
    """Return a stored recipe's id without the suffix that made it unique."""
    return re.sub(SUFFIX, r"\1", recipe_id)


def identify_rows(database: Database, counting: Collection[int], reserved: Set[str]) -> dict[int, str]:
    """Return the id of each row of the view `staged` that does not get the one it proposes, by its `part`.

    The view `revisions` has the stored rows. Retracted ones keep their ids too, as they may count again, but
    a revision in one of the `counting` parts goes first. No new recipe gets a `reserved` id.
    """
    database.register("reserved", pa.table({"recipe_id": pa.array(reserved, pa.string())}))
    database.execute(rf"""
        CREATE MACRO proposals(id) AS list_distinct([id, regexp_replace(id, '{SUFFIX}', '\1')]);
        CREATE VIEW newest AS
        SELECT recipe_id, arg_max(part, (part IN {sorted(counting)}::BIGINT[], part)) AS part
        FROM revisions GROUP BY recipe_id;

        -- Most rows are alone with their id, which is either free or that of an equal row.
        CREATE TABLE contested AS
        WITH proposed AS (
            SELECT recipe_id, min(content_hash) AS content_hash, count(*) AS proposers FROM staged
            GROUP BY recipe_id HAVING NOT bool_and(is_id_certain)
        ), changed AS (
            FROM proposed ANTI JOIN (FROM revisions SEMI JOIN newest USING (recipe_id, part))
                USING (recipe_id, content_hash)
        )
        SELECT recipe_id AS proposal FROM proposed WHERE proposers > 1
        UNION
        SELECT recipe_id FROM changed WHERE recipe_id IN (
            SELECT unnest(proposals(recipe_id)) FROM revisions UNION ALL FROM reserved
        )
    """)
    if not len(database.table("contested")):
        return {}
    rivals = f"""
        SELECT proposal AS key, part AS number, recipe_id, is_id_certain, {TEXT}
        FROM staged JOIN contested ON proposal = recipe_id
        UNION ALL
        SELECT proposal, NULL, recipe_id, NULL, {TEXT} FROM revisions
        JOIN (SELECT *, unnest(proposals(recipe_id)) AS proposal FROM newest) USING (recipe_id, part)
        SEMI JOIN contested USING (proposal)
    """
    renamed, displaced = {}, []
    for proposal, rows, stored in _groups(database, rivals):
        texts = {row["number"]: RecipeText.of(row) for row in rows}
        certain = {texts[row["number"]] for row in rows if row["is_id_certain"]}
        chosen = choose_ids(proposal, set(texts.values()), stored, reserved, certain)
        for number, text in texts.items():
            if chosen[text] != proposal:
                renamed[number] = chosen[text]
                if stored and chosen[text] not in stored and not URL_ID.fullmatch(proposal):
                    displaced.append(number)
    return renamed | (_find_renumbered(database, renamed, displaced) if displaced else {})


def choose_ids(
    proposal: str,
    texts: Set[RecipeText],
    stored: Mapping[str, RecipeText],
    reserved: Set[str],
    certain: Set[RecipeText],
) -> dict[RecipeText, str]:
    """Give an id to each of the texts that propose the same one. Those that are `certain` of it get it."""
    exact = {text: recipe_id for recipe_id, text in stored.items()} | dict.fromkeys(certain, proposal)
    chosen = {text: exact[text] for text in texts if text in exact}
    if len(chosen) == len(texts):
        return chosen
    recipes, is_url = _recipes_among(texts), bool(URL_ID.fullmatch(proposal))
    is_alone = len(recipes) == 1
    if is_url and is_alone and list(stored) == [proposal] and stored[proposal].title == recipes[0][0].title:
        # To all appearances the page is this recipe's own, so even a whole new text is a revision.
        return dict.fromkeys(texts, proposal)
    ids = {number: chosen[t] for number, recipe in enumerate(recipes) for t in recipe if t in chosen}
    taken = set(chosen.values())
    unmatched = {recipe_id: text for recipe_id, text in stored.items() if recipe_id not in taken}
    likenesses = _likenesses(recipes, unmatched, shares_id=is_alone and not is_url)
    for _, number, recipe_id in sorted(likenesses, reverse=True):
        if number not in ids and recipe_id not in taken:
            ids[number] = recipe_id
            taken.add(recipe_id)
    taken |= stored.keys()
    titles = Counter(recipe[0].title for recipe in recipes)
    for number, (text, *_) in enumerate(recipes):
        if number not in ids:
            options = _new_ids(proposal, text, is_alone and not stored, titles[text.title] == 1)
            ids[number] = next(option for option in options if option not in taken and option not in reserved)
            taken.add(ids[number])
    return {text: ids[number] for number, recipe in enumerate(recipes) for text in recipe} | chosen


def _find_renumbered(database: Database, renamed: Mapping[int, str], displaced: list[int]) -> dict[int, str]:
    """Find rows whose id is taken among their source's other recipes, as when a dump's numbers have moved."""
    database.register("displaced", pa.table({"part": displaced}))
    database.register("renamed", pa.table({"part": list(renamed), "new_id": list(renamed.values())}))
    namesakes = f"""
        WITH moved AS (
            SELECT *, [source, title] AS key FROM staged SEMI JOIN displaced USING (part)
        ), claimed AS (
            SELECT coalesce(new_id, recipe_id) AS recipe_id FROM staged LEFT JOIN renamed USING (part)
        )
        SELECT key, part AS number, recipe_id, {TEXT} FROM moved
        UNION ALL
        SELECT [source, title], NULL, recipe_id, {TEXT} FROM revisions SEMI JOIN moved USING (source, title)
        SEMI JOIN newest USING (recipe_id, part) ANTI JOIN claimed USING (recipe_id)
    """
    found: dict[str, str] = {}
    for _, rows, stored in _groups(database, namesakes):
        for row in sorted(rows, key=lambda row: renamed[row["number"]]):
            text, new_id = RecipeText.of(row), renamed[row["number"]]
            copies = [(other != text, old_id) for old_id, other in stored.items() if text.is_copy_of(other)]
            if copies and new_id not in found:
                found[new_id] = min(copies)[1]
                del stored[found[new_id]]
    # A few copies are found between any two collections, and are left to the build.
    if len(found) <= len(displaced) / 2:
        return {}
    return {number: found[renamed[number]] for number in displaced if renamed[number] in found}


def _groups(
    database: Database, query: str
) -> Iterator[tuple[Any, list[dict[str, Any]], dict[str, RecipeText]]]:
    """Yield each `key` of the query with its staged rows, which have a `number`, and its stored recipes."""
    ordered = database.sql(f"FROM ({query}) ORDER BY key, recipe_id")
    for key, group in groupby(
        (row for rows in chunks(ordered) for row in rows.to_pylist()), itemgetter("key")
    ):
        rows = list(group)
        stored = {row["recipe_id"]: RecipeText.of(row) for row in rows if row["number"] is None}
        yield key, [row for row in rows if row["number"] is not None], stored


def _recipes_among(texts: Set[RecipeText]) -> list[list[RecipeText]]:
    """Group the texts of one import by recipe. Those of one recipe have one title and a similar text."""
    by_title: dict[str, list[list[RecipeText]]] = defaultdict(list)
    for text in sorted(texts, key=lambda text: text.checksum):
        recipes = by_title[text.title]
        if same := next((recipe for recipe in recipes[:MAX_CANDIDATES] if text.likeness(recipe[0])), None):
            same.append(text)
        else:
            recipes.append([text])
    return [recipe for recipes in by_title.values() for recipe in recipes]


def _likenesses(
    recipes: list[list[RecipeText]], stored: dict[str, RecipeText], *, shares_id: bool
) -> Iterator[tuple[float, int, str]]:
    """Yield the similarity of each new and stored recipe that may be the same.

    Among many stored recipes, only those with the same title, foods or steps are compared.
    """

    def keys(text: RecipeText) -> tuple[object, ...]:
        return (text.title, text.foods, text.steps) if len(stored) > MAX_CANDIDATES else (None,)

    index = defaultdict(list)
    for recipe_id, text in sorted(stored.items()):
        for key in keys(text):
            index[key].append(recipe_id)
    for number, (text, *_) in enumerate(recipes):
        for recipe_id in {other for key in keys(text) for other in index[key][:MAX_CANDIDATES]}:
            if likeness := text.likeness(stored[recipe_id], shares_id=shares_id):
                yield likeness, number, recipe_id


def _new_ids(proposal: str, text: RecipeText, is_alone: bool, has_own_title: bool) -> Iterator[str]:
    """Yield ids for a new recipe, the plainest first."""
    # A source's own ids often end in a hyphen and hex digits.
    start = proposal + ("-" if URL_ID.fullmatch(proposal) else "~")
    if is_alone:
        yield proposal
    if has_own_title:
        yield start + json_sha256(text.title)[:8]
    for attempt in count():
        yield start + json_sha256([text.checksum, attempt])[:8]
