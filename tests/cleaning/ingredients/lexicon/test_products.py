"""Keeps the product files consistent."""

import re
from collections import Counter, defaultdict
from pathlib import Path

from rezeptwerk.cleaning.ingredients import lexicon
from rezeptwerk.cleaning.ingredients.lexicon.catalog import load_lexicon
from rezeptwerk.cleaning.ingredients.lexicon.entries import read_products
from rezeptwerk.cleaning.ingredients.lexicon.spelling import fold
from rezeptwerk.cleaning.ingredients.lexicon.wordlists import read_groups
from rezeptwerk.cleaning.ingredients.lines.reader import LineReader

PRODUCTS = read_products()
FILES = {
    path.name: [line.split("\t") for line in path.read_text(encoding="utf-8").splitlines()]
    for path in (Path(lexicon.__file__).parent / "products").glob("*.tsv")
}
ROWS = [row for rows in FILES.values() for row in rows[1:]]
REGIONS = {"at", "ch", "de-north", "de-east", "de-south", "brand"}


def test_each_file_has_four_clean_columns_sorted_by_id():
    for name, (header, *rows) in FILES.items():
        assert header == ["id", "name", "parent", "aliases"], name
        assert [row for row in rows if len(row) != 4 or any(cell != cell.strip() for cell in row)] == []
        assert rows == sorted(rows), name


def test_ids_are_plain_and_unique():
    counts = Counter(product.id for product in PRODUCTS)
    assert len(counts) > 1500
    assert [
        key for key, n in counts.items() if n > 1 or not re.fullmatch(r"[a-z0-9]+(-[a-z0-9]+)*", key)
    ] == []


def test_parents_exist_and_form_no_cycle():
    parents = {row[0]: row[2] for row in ROWS}
    for product_id in parents:
        seen = [product_id]
        while parent := parents[seen[-1]]:
            assert parent in parents, seen
            assert parent not in seen, seen
            seen.append(parent)


def test_regions_are_known():
    assert {region for product in PRODUCTS for _, region in product.regions} <= REGIONS


def test_no_spelling_belongs_to_two_products_or_stands_twice():
    owners = defaultdict(set)
    for product in PRODUCTS:
        assert len({product.name, *product.aliases}) == 1 + len(product.aliases), product.id
        for spelling in (product.name, *product.aliases):
            owners[fold(spelling)].add(product.id)
    assert {key: ids for key, ids in owners.items() if len(ids) > 1} == {}


def test_each_alias_is_read_as_its_product():
    read = LineReader(load_lexicon()).read

    def name(line):
        return "; ".join(mention.name for mention in read(line))

    misread = [
        alias
        for product in PRODUCTS
        for alias in product.aliases
        if product.name not in (name(f"100 g {alias}"), name(f"1 EL {alias}"))
    ]
    assert misread == []


def test_the_word_lists_name_products_and_categories_that_exist():
    find = load_lexicon().find
    assert [hint for hint in read_groups("unit_hints") if not all(map(find, hint.split(" = ")))] == []
    categories = {product.category for product in PRODUCTS}
    for group, entries in read_groups("distinct").items():
        assert [entry for entry in entries if entry not in categories and not find(entry)] == [], group
    for senses in read_groups("regional").values():
        assert [sense for sense in senses if not find(sense.partition(" = ")[2])] == []
