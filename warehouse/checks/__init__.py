"""The checks that decide whether a version may be published. They change nothing; a stage does that.

A check that watches a share of the new recipes is a list of entries in `metrics.py`, and a way in which
revisions go wrong is one in `revisions.py`. To add any other check:

1. Write a function in a module here. It gets the version's tables as views. Its rows name recipes by id and
   quote none, so that a takedown need not touch them. As `titles.py`::

    from rezeptwerk.warehouse.checks.base import CheckInput, failing_rows
    from rezeptwerk.warehouse.storage.database import Database
    from rezeptwerk.warehouse.versions.verdicts import Finding

    def check_titles(database: Database, checked: CheckInput) -> Finding:
        count, rows = failing_rows(database, "SELECT recipe_id FROM recipes WHERE length(title) < 3")
        return Finding(f"Titles under 3 characters: {count:,}.", "blocked" if count else "passed", rows)

2. Put it into `CHECKS` in `run.py`::

    "short_titles": check_titles,

3. Give it a setting of that name, with a docstring, in `schemas/settings/checks.py`::

    short_titles: Action = "warn"
"""
