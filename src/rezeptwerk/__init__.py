"""Rezeptwerk's public Python interface. The sub-packages are internal and may change."""

from collections.abc import Iterable
from os import PathLike
from typing import TYPE_CHECKING

from rezeptwerk.common.errors import InputError, RezeptwerkError
from rezeptwerk.schemas.normalized import Ingredient, NormalizedLine, Region

__all__ = ["Ingredient", "InputError", "NormalizedLine", "RezeptwerkError", "load", "normalize"]

if TYPE_CHECKING:
    from rezeptwerk.pipeline.loading import LoadedVersion

    __version__: str
else:

    def __getattr__(name: str) -> str:
        # Reading the package's metadata takes longer than all the rest of this import.
        if name != "__version__":
            raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
        from importlib.metadata import version

        return version(__name__)


def load(
    version: str | PathLike[str] | None = None, *, home: str | PathLike[str] | None = None
) -> "LoadedVersion":
    """Open a version, which has `.id`, `.table(name)`, `.sql(query)` and `.dataset(split)`.

    `version` is an id, its start, a tag, or the path of a copied version folder. By default it is the latest,
    and the `home` is that of the command line: $REZEPTWERK_HOME, else ./rezeptwerk-data.
    """
    from rezeptwerk.pipeline.loading import load_version

    return load_version(version, home)


def normalize(
    lines: Iterable[str] | str,
    *,
    home: str | PathLike[str] | None = None,
    version: str | None = None,
    explain: bool = False,
    region: Region = "de",
    recipe: bool = False,
) -> list[NormalizedLine]:
    """Return the foods in each German ingredient line, as `rezeptwerk normalize` prints them.

    It needs no data. With a `home`, that home's overrides apply, and so does what its latest version
    (or the given `version`) has learnt from the recipes. One string is split into its lines.
    `region` is where they were written: `de`, `at` or `ch`. With `recipe` they are read as one recipe: a
    heading holds for the lines below it, and the line after `oder` is an alternative.

    >>> normalize(["2 EL Vollrahm"])[0]["ingredients"][0]["name"]
    'Sahne'
    """
    from rezeptwerk.pipeline.normalizer import Normalizer

    normalizer = Normalizer.for_caller(home, version)
    texts = lines.splitlines() if isinstance(lines, str) else list(lines)
    for number, line in enumerate(texts, start=1):
        if not isinstance(line, str):
            raise InputError(f'Line {number} is {type(line).__name__}, not text. Pass "" for a missing line.')
    return list(normalizer.normalize_lines(texts, explain=explain, region=region, recipe=recipe))
