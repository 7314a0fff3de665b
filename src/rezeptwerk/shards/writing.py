"""Makes the tar files of a shard folder, and its index and vocabulary."""

from collections.abc import Callable, Sequence
from pathlib import Path

import duckdb
import pyarrow as pa

from rezeptwerk.shards.folder import Sample, Shard, ShardFolder, pack_shard
from rezeptwerk.shards.tables import SHARDS

Relation = duckdb.DuckDBPyRelation


def pack_rows(
    samples: pa.Table, scaled_photo: Callable[[str, str], bytes], store: Callable[[bytes], str]
) -> pa.Table:
    """Pack the rows of `samples` that make one shard, store it, and return its row of `shards`.

    `scaled_photo` gets a photo's checksums in the store and in the shard.
    """
    rows = samples.to_pylist()
    members = (
        Sample(
            row["recipe_id"],
            row["source"],
            row["title"],
            row["foods"],
            row["instructions"],
            list(map(scaled_photo, row["photos"], row["prepared"])),
            row["lines"],
            row["steps"],
        )
        for row in rows
    )
    shard = {
        "file": rows[0]["file"],
        "split": rows[0]["split"],
        "recipes": len(rows),
        "photos": sum(len(row["photos"]) for row in rows),
        "sha256": store(pack_shard(members, labelled=False)),
    }
    return SHARDS.from_rows([shard])


def write_index(
    folder: Path,
    version_id: str,
    shards: Sequence[Shard],
    texts: Sequence[Shard],
    vocabulary: Relation,
    labels: Relation,
    merges: Relation,
) -> None:
    """Write `index.json` and `vocabulary.json`."""
    names = [name for (name,) in vocabulary.order("id").select("name").fetchall()]
    used = labels.join(vocabulary.select("name AS label"), "label", "semi")
    by_phrase = used.aggregate("phrase, list(label ORDER BY rank)", "phrase").order("phrase").fetchall()
    ShardFolder(
        folder, version_id, shards, names, _aliases(names, merges), dict(by_phrase), texts
    ).write_index()


def _aliases(labels: Sequence[str], merges: Relation) -> dict[str, list[str]]:
    """Find the other words for each label: all that was merged into it, except whole phrases with notes."""
    renames = merges.filter("stage NOT IN ('compounds', 'nouns')")
    sources = dict(renames.aggregate("to_name, list(from_name)", "to_name").fetchall())
    all_labels, aliases = set(labels), {}
    for label in sorted(labels):
        found: set[str] = set()
        waiting = [label]
        while waiting:
            new = set(sources.get(waiting.pop(), ())) - all_labels - found
            found |= new
            waiting += new
        if found:
            aliases[label] = sorted(found)
    return aliases
