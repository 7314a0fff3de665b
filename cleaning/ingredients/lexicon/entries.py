"""Reads the product files, `products/<category>.tsv`."""

from dataclasses import dataclass
from functools import cache
from pathlib import Path

_FOLDER = Path(__file__).parent / "products"


@dataclass(frozen=True, slots=True)
class Product:
    """A food as it is bought. `parent` names the next wider one; `regions` gives an alias's region."""

    id: str
    name: str
    category: str
    parent: str | None
    aliases: tuple[str, ...]
    regions: tuple[tuple[str, str], ...] = ()


def list_categories() -> list[str]:
    return sorted(path.stem for path in _FOLDER.glob("*.tsv"))


@cache
def read_products() -> tuple[Product, ...]:
    rows = [
        (path.stem, *f"{line}\t\t".split("\t")[:4])
        for path in sorted(_FOLDER.glob("*.tsv"))
        for line in path.read_text(encoding="utf-8").splitlines()[1:]
    ]
    names = {row[1]: row[2] for row in rows}
    products = []
    for category, product_id, name, parent, aliases in rows:
        tagged = [alias.partition("@") for alias in aliases.split("; ") if alias]
        regions = tuple((alias.strip(), region) for alias, _, region in tagged if region)
        spellings = tuple(alias.strip() for alias, _, _ in tagged)
        products.append(Product(product_id, name, category, names.get(parent), spellings, regions))
    return tuple(products)
