"""Checks that a source's published recipes are still kept."""

from rezeptwerk.schemas.tables import RECIPES
from rezeptwerk.warehouse.checks.base import NOTHING_PUBLISHED, CheckInput
from rezeptwerk.warehouse.checks.comparison import ROWS_SHOWN, Comparison, Scope, Share, Threshold, conclude
from rezeptwerk.warehouse.storage.database import Database, read_files
from rezeptwerk.warehouse.versions.verdicts import Finding


def check_lost_recipes(database: Database, checked: CheckInput) -> Finding:
    """Fail if many of a source's published recipes are now rejected.

    Retracted and forgotten recipes have left the raw data, and do not count as lost. Nor do those that are
    reserved against training, which a blocked build would leave in `latest`.
    """
    if checked.baseline is None:
        return NOTHING_PUBLISHED
    if not (path := checked.baseline.version.table_file(RECIPES)).exists():
        return Finding("The last published version has been withdrawn.", "not_measured")
    read_files(database, RECIPES, [path]).create_view("earlier")
    counts = database.sql(f"""
        SELECT source, count(reason), count(*),
            min_by({{'recipe_id': recipe_id, 'stage': stage, 'reason': reason}}, recipe_id, {ROWS_SHOWN})
                FILTER (reason NOT NULL)
        FROM earlier SEMI JOIN raw_recipes USING (recipe_id)
        LEFT JOIN (FROM rejects WHERE reason != 'reserved') USING (recipe_id)
        GROUP BY source ORDER BY source
    """)
    limit, least = checked.settings.max_rise, checked.settings.min_affected
    threshold = Threshold(limit, limit, least, explanation=checked.deliberate_change)
    return conclude(
        Comparison(
            Scope(source), "published recipes are no longer kept", Share(lost, total), threshold, rows or ()
        )
        for source, lost, total, rows in counts.fetchall()
    )
