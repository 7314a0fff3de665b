import duckdb
import pyarrow as pa
from hypothesis import given
from hypothesis import strategies as st

from rezeptwerk.cleaning.names.food_lists import name_foods

phrases = st.sampled_from(["Ei", "Eier", "Salz und Pfeffer", "Liebe", "Öl"])
names = st.lists(st.sampled_from(["Ei", "Salz", "Pfeffer", "Öl"]), max_size=3)


@given(st.lists(st.lists(phrases, max_size=6), max_size=5), st.dictionaries(phrases, names))
def test_each_recipe_gets_its_names_once_and_in_order(recipes, naming):
    rows = [
        {"phrase": phrase, "rank": rank, "name": name}
        for phrase, own in naming.items()
        for rank, name in enumerate(own)
    ]
    schema = pa.schema({"phrase": pa.string(), "rank": pa.int64(), "name": pa.string()})
    lists = pa.array(recipes, pa.list_(pa.string()))
    with duckdb.connect() as database:
        naming_rows = database.from_arrow(pa.Table.from_pylist(rows[::-1], schema))
        foods = database.from_arrow(pa.table({"revision": pa.arange(0, len(recipes)), "phrases": lists}))
        database.register("named", name_foods(foods, naming_rows))
        found = database.sql("SELECT names FROM named ORDER BY revision").fetchall()
    assert [own for (own,) in found] == [
        list(dict.fromkeys(name for phrase in recipe for name in naming.get(phrase, ())))
        for recipe in recipes
    ]
