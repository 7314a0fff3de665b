"""Finds the photo files that show the same picture, at whatever size or compression, or less a margin."""

import pyarrow as pa

from rezeptwerk.cleaning.database import Database, Relation
from rezeptwerk.cleaning.duplicates.buckets import candidate_pairs
from rezeptwerk.cleaning.images.crops import find_crops

# Two files are compared if one of these stretches of their 256-bit hashes is equal.
BANDS, BAND_BYTES = 10, 3
MAX_DIFFERING_BITS = 24
# The hash sees grey only, and nothing at all in a plain surface.
MAX_TINT_DIFFERENCE = 6


def find_pictures(database: Database, photos: Relation) -> pa.Table:
    """Give each decoded photo a `picture`: the least checksum among the files that show the same."""
    # Imported here, so that the workers that only check photos start a second sooner.
    from scipy.cluster.hierarchy import DisjointSet

    hashed = database.materialize(
        "SELECT row_number() OVER (ORDER BY tint, sha256)::INTEGER AS id, sha256, pattern, tint FROM photos",
        photos=photos,
    )
    buckets = database.query(
        f"""
        SELECT id, hash(band, pattern[band * {BAND_BYTES} + 1:(band + 1) * {BAND_BYTES}]) AS bucket
        FROM hashed, range({BANDS}) AS bands(band)
        """,
        hashed=hashed,
    )
    twins = database.query(
        f"""
        SELECT one.sha256, other.sha256 AS other_sha256
        FROM candidates JOIN hashed one ON one.id = a JOIN hashed other ON other.id = b
        WHERE bit_count(xor(one.pattern::BIT, other.pattern::BIT)) <= {MAX_DIFFERING_BITS}
            AND list_max([abs(one.tint[c] - other.tint[c]) FOR c IN [1, 2, 3]]) <= {MAX_TINT_DIFFERENCE}
        """,
        candidates=candidate_pairs(database, buckets),
        hashed=hashed,
    ).fetchall()
    thumbnails = "SELECT id, sha256, thumbnail FROM photos JOIN hashed USING (sha256)"
    twins += find_crops(database, database.query(thumbnails, photos=photos, hashed=hashed))
    pictures = DisjointSet(sha256 for pair in twins for sha256 in pair)
    for one, other in twins:
        pictures.merge(one, other)
    first = {sha256: files[0] for files in map(sorted, pictures.subsets()) for sha256 in files}
    checksums = [sha256 for (sha256,) in hashed.select("sha256").fetchall()]
    schema = pa.schema({"sha256": pa.string(), "picture": pa.string()})
    return pa.table([checksums, [first.get(sha256, sha256) for sha256 in checksums]], schema=schema)
