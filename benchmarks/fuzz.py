"""Fuzz the line parser, the extractor or the importer with atheris, which `pip install atheris` adds.

python -m benchmarks.fuzz ../shared lines|pages|files [--seconds N]

It goes on after a fault, and prints each kind once, with its input. An input that takes 10 seconds ends it.
"""

import argparse
import gzip
import json
import sys
import tempfile
import traceback
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path

import atheris

with atheris.instrument_imports(include=["rezeptwerk"]):
    from rezeptwerk import normalize
    from rezeptwerk.cleaning.ingredients import readers as reading  # noqa: F401  `normalize` would import it too late.
    from rezeptwerk.common.errors import InputError
    from rezeptwerk.crawlers.extraction.page import NoRecipeError, extract_recipe
    from rezeptwerk.importing.layouts import Options
    from rezeptwerk.importing.reading import Reading, Summary

ROW = {"id": 1, "title": "Mus", "ingredients": ["2 Äpfel", {"name": "Zimt", "amount": 1}], "servings": "4"}
CSV = 'Titel;Zutaten;Zubereitung;Bild\nMus;"2 Äpfel\n1 TL Zimt";Kochen.;a.jpg\n'
MEALMASTER = "MMMMM----- Meal-Master\nTitle: Mus\n\n      2 md Äpfel\nMMMMM--A--\n\n  Kochen.\nMMMMM\n"


def read_line(data: bytes, folder: Path) -> None:
    json.dumps(normalize([data.decode(errors="replace")], explain=True), allow_nan=False)


def read_page(data: bytes, folder: Path) -> None:
    try:
        extract_recipe(data, "https://example.org/rezept")
    except NoRecipeError as error:
        # The extractor turns its own faults into this error, so that a crawl goes on.
        if error.cause.startswith("reading it failed"):
            raise error.__cause__ from None


def read_file(data: bytes, folder: Path) -> None:
    (path := folder / "recipes.txt").write_bytes(data)
    # Only the reading: a database for each input would make the search a hundred times slower.
    with suppress(InputError):
        reading = Reading(Options(), Summary(), lambda _, __, row: json.dumps(row.content))
        for entry in reading.entries([path]):
            json.dumps(entry.facts, allow_nan=False)


def seeds(target: str, shared: Path) -> list[bytes]:
    pages = [path.read_bytes() for path in sorted(shared.glob("data/cases/*.html"))]
    if target == "lines":
        return [row.split(b"\t")[1] for row in (shared / "data/gold/lines.tsv").read_bytes().splitlines()]
    texts = [f"{json.dumps(ROW)}\n" * 2, json.dumps({"recipes": [ROW]}, indent=1), CSV, MEALMASTER]
    texts += [path.read_text("utf-8") for path in sorted(shared.glob("data/*/files/*/input/**/*.json"))]
    files = [text.encode(encoding) for text in texts[:4] for encoding in ("cp1252", "utf-16")]
    files += [text.encode() for text in texts]
    packed = [path.read_bytes() for path in shared.glob("data/reports/files/*/input/*.zip")]
    return pages if target == "pages" else [*files, gzip.compress(files[0]), *packed, *pages[:3]]


def reporting(read: Callable[[bytes, Path], None], folder: Path) -> Callable[[bytes], None]:
    seen = set()

    def attempt(data: bytes) -> None:
        try:
            read(data, folder)
        except Exception as error:
            frames = traceback.extract_tb(error.__traceback__)
            own = [frame for frame in frames if "rezeptwerk" in Path(frame.filename).parts] or frames
            if (place := f"{Path(own[-1].filename).name}:{own[-1].lineno}") not in seen:
                seen.add(place)
                print(f"FAULT at {place}: {error!r} for {data!r}", flush=True)

    return attempt


def main() -> None:
    targets = {"lines": read_line, "pages": read_page, "files": read_file}
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("shared", type=Path, help="the folder with the lines and pages to start from")
    parser.add_argument("target", choices=targets)
    parser.add_argument("--seconds", type=int, default=180)
    arguments = parser.parse_args()
    # libFuzzer ends the process itself, so the folder stays.
    (corpus := Path(tempfile.mkdtemp(prefix="fuzz-")) / "corpus").mkdir()
    for number, seed in enumerate(seeds(arguments.target, arguments.shared)):
        (corpus / str(number)).write_bytes(seed)
    options = [f"-max_total_time={arguments.seconds}", "-timeout=10", f"-artifact_prefix={corpus.parent}/"]
    attempt = reporting(targets[arguments.target], corpus.parent)
    atheris.Setup([sys.argv[0], *options, "-seed=1", str(corpus)], attempt)
    atheris.Fuzz()


if __name__ == "__main__":
    main()
