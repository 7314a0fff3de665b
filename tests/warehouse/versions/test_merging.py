import random

import pyarrow as pa
import pytest

from rezeptwerk.schemas.tables import EDITS
from rezeptwerk.warehouse.versions import merging
from rezeptwerk.warehouse.versions.merging import AuditError, ChangeSet
from rezeptwerk.warehouse.versions.store import Version

# Python and Arrow must agree on their order, which UTF-16 or a locale would change.
IDS = ["a:1", "a:10", "a:2", "B:1", "a:", "ä:1", "z:\uffff", "z:🍲", *(f"c:{n}" for n in range(12))]


def edits(recipes):
    return EDITS.from_rows(
        {"recipe_id": name, "position": n, "field": "title", "rule": "symbols", "before": text, "after": ""}
        for name, texts in sorted(recipes.items())
        for n, text in enumerate(texts)
    )


def merged(folder, before, after, changed, audited=(), rows_per_chunk=2):
    earlier = Version(folder)
    EDITS.write(earlier.table_file(EDITS), [edits(before)])
    joined = edits({name: texts for name, texts in after.items() if name in changed})
    changes = ChangeSet(
        earlier, pa.array(sorted(changed), pa.string()), pa.array(sorted(audited), pa.string())
    )
    chunks = (joined[start : start + rows_per_chunk] for start in range(0, len(joined), rows_per_chunk))
    found = list(changes.merge(EDITS, chunks))
    assert all(len(rows) <= merging.EARLIER_ROWS_PER_CHUNK + rows_per_chunk for rows in found)
    return pa.concat_tables([edits({}), *found])


@pytest.mark.parametrize("seed", range(60))
def test_a_merge_gives_the_sorted_table_wherever_the_chunks_end(seed, tmp_path, monkeypatch):
    chance = random.Random(seed)
    monkeypatch.setattr(merging, "EARLIER_ROWS_PER_CHUNK", chance.choice([1, 2, 3, 7, 100]))

    def recipes(names):
        return {name: [str(chance.random()) for _ in range(chance.randrange(4))] for name in names}

    def some(names):
        return chance.sample(names, chance.choice([0, 1, len(names) // 2, len(names)][: len(names) + 1]))

    before, changed = recipes(some(IDS)), some(IDS)
    audited = some([name for name in before if name not in changed])
    after = {name: texts for name, texts in before.items() if name not in changed} | recipes(changed)
    found = merged(tmp_path, before, after, {*changed, *audited}, audited, chance.choice([1, 2, 5, 100]))
    assert found.equals(edits(after))


@pytest.mark.parametrize("now", [["x", "other"], ["x"], ["x", "y", "z"], []])
def test_an_audited_recipe_with_other_rows_is_noticed(now, tmp_path):
    before = {"a:1": ["w"], "a:2": ["x", "y"]}
    with pytest.raises(AuditError, match="other edits"):
        merged(tmp_path, before, before | {"a:2": now}, {"a:2"}, {"a:2"})
