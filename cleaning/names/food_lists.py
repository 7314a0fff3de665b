"""Renames each recipe's list of foods. Arrow does it list by list, where SQL would regroup all lines."""

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from rezeptwerk.cleaning.database import Relation
from rezeptwerk.schemas.table import ROWS_PER_GROUP

# As a dictionary, a name takes four bytes each time that it is listed.
NAMED = pa.schema({"revision": pa.int64(), "names": pa.list_(pa.dictionary(pa.int32(), pa.string()))})


def name_foods(recipe_phrases: Relation, naming: Relation) -> pa.Table:
    """Return for each revision the `names` of its phrases, each once, in the order in which they first come.

    `naming` has the columns `phrase`, `rank` and `name`. A phrase may have several rows, or none.
    """
    known = naming.aggregate("phrase, list(name ORDER BY rank)", "phrase")
    phrases, spelt = (column.combine_chunks() for column in known.to_arrow_table().columns)
    names = spelt.flatten().dictionary_encode()
    numbers = pa.ListArray.from_arrays(spelt.offsets, names.indices)

    def renamed(lists: pa.ListArray) -> pa.ListArray:
        found = numbers.take(pc.index_in(lists.flatten(), phrases))
        owners = lists.value_parent_indices().take(found.value_parent_indices()).to_numpy()
        listed = found.flatten().to_numpy()
        first = np.sort(np.unique(owners << 32 | listed, return_index=True)[1])
        starts = np.searchsorted(owners[first], np.arange(len(lists) + 1)).astype(np.int32)
        return pa.ListArray.from_arrays(
            starts, pa.DictionaryArray.from_arrays(listed[first], names.dictionary)
        )

    foods = recipe_phrases.select("revision, phrases").to_arrow_reader(ROWS_PER_GROUP)
    return pa.Table.from_batches(
        (pa.record_batch([batch["revision"], renamed(batch["phrases"])], NAMED) for batch in foods), NAMED
    )
