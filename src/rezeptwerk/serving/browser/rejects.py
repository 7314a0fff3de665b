"""Lists the recipes that a version has dropped."""

from rezeptwerk.schemas.tables import IMAGES, REJECTS
from rezeptwerk.serving.browser.filters import Condition, Query, all_of
from rezeptwerk.serving.browser.photos import first_photos
from rezeptwerk.serving.browser.search import PAGE_SIZE
from rezeptwerk.serving.browser.tables import Row, open_tables, view_revisions
from rezeptwerk.warehouse.home import Home
from rezeptwerk.warehouse.storage.database import records
from rezeptwerk.warehouse.versions.store import Version

KEYS = ("q", "reason", "source")


def search_rejects(home: Home, version: Version, query: Query, page: int) -> Row:
    found = all_of(
        Condition("contains(lower(concat_ws(' ', title, recipe_id)), ?)", (word.lower(),))
        for word in " ".join(query.get("q", ())).split()
    )
    filters = {
        key: Condition(f"{key} IN ({', '.join('?' * len(query[key]))})", tuple(query[key]))
        for key in KEYS[1:]
        if key in query
    }
    with open_tables(version, REJECTS, IMAGES) as database:
        view_revisions(database, home, version)
        database.execute(
            f"""
            CREATE TABLE matches AS SELECT *, split_part(recipe_id, ':', 1) AS source FROM rejects LEFT JOIN (
                SELECT recipe_id, arg_max(title, part) AS title
                FROM revisions SEMI JOIN rejects USING (recipe_id) GROUP BY recipe_id
            ) USING (recipe_id) WHERE {found.sql}
            """,
            found.values,
        )

        def options(key: str) -> dict[str, int]:
            others = all_of(each for other, each in filters.items() if other != key)
            counts = f"SELECT {key}, count(*) FROM matches WHERE {others.sql} GROUP BY 1 ORDER BY 2 DESC, 1"
            return dict(database.execute(counts, others.values).fetchall())

        where = all_of(filters.values())
        [total] = records(database, f"SELECT count(*) AS n FROM matches WHERE {where.sql}", *where.values)
        rows = records(
            database,
            f"""FROM matches WHERE {where.sql}
            ORDER BY recipe_id LIMIT {PAGE_SIZE} OFFSET {(page - 1) * PAGE_SIZE}""",
            *where.values,
        )
        photos = first_photos(database, home, [row["recipe_id"] for row in rows])
        return {
            "total": total["n"],
            "rejects": [row | {"photo": photos.get(row["recipe_id"])} for row in rows],
            "facets": {key: options(key) for key in KEYS[1:]},
        }
