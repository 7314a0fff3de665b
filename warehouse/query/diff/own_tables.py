"""Compares the user's own tables in two versions."""

from collections.abc import Iterator
from typing import Any

from rezeptwerk.warehouse.storage.database import connect, read_files
from rezeptwerk.warehouse.versions.own_tables import own_tables
from rezeptwerk.warehouse.versions.store import Version


def own_table_changes(old: Version, new: Version) -> Iterator[dict[str, Any]]:
    """Yield each table that differs, with the rows added and removed. A changed row counts as both."""
    before, after = ({table.name: table for table in own_tables(version)} for version in (old, new))
    for name in sorted(before | after):
        removed, added = (version.manifest["counts"].get(name, 0) for version in (old, new))
        is_comparable = name in before and name in after and before[name].columns == after[name].columns
        if is_comparable:
            with connect() as database:
                for side, version in (("old", old), ("new", new)):
                    read_files(database, after[name], version.table_files(after[name])).create_view(
                        f"{side}_rows"
                    )
                common = len(database.sql("FROM old_rows INTERSECT ALL FROM new_rows"))
            removed, added = removed - common, added - common
        if added or removed or not is_comparable:
            change = "added" if name not in before else "changed" if name in after else "removed"
            yield {"name": name, "change": change, "rows_added": added, "rows_removed": removed}
