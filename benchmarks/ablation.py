"""Score both profiles, and `default` with each of its parts switched off, on the real corpus.

python -m benchmarks.ablation ../shared
"""

import argparse
import gzip
import os
import resource
import subprocess
import sys
import tempfile
from pathlib import Path

import duckdb

from benchmarks.cleaning import SCORES, scores
from rezeptwerk.pipeline.building.build import Build
from rezeptwerk.schemas.settings.loading import load_settings
from rezeptwerk.schemas.tables import INGREDIENT_LINES, RECIPES, REJECTS, VOCABULARY
from rezeptwerk.warehouse.home import Home
from rezeptwerk.warehouse.versions.store import Version
from tests.support.measuring import rezeptwerk

STAGES = ("compounds", "nouns", "stems", "typos", "synonyms")
VARIANTS = {
    **{f"without `{stage}`": f"{stage}.enabled=false" for stage in STAGES},
    "without parents": "filters.use_parents=false",
    "without the lexicon": "parse.lexicon=false",
    "`thesis`": "profile=thesis",
}


def split_corpus(shared: Path, folder: Path) -> tuple[list[Path], list[Path]]:
    """The corpus as two imports, of which the second adds 10% to the first."""
    with gzip.open(shared / "data/corpus/chefkoch.jsonl.gz") as file:
        rows = file.readlines()
    swiss = shared / "data/photos/eigenmann/recipes.jsonl"
    late = (len(rows) + len(swiss.read_bytes().splitlines())) // 11
    step = len(rows) // late
    chosen = set(range(0, late * step, step))
    first, second = folder / "first.jsonl", folder / "second.jsonl"
    first.write_bytes(b"".join(row for number, row in enumerate(rows) if number not in chosen))
    second.write_bytes(b"".join(rows[number] for number in sorted(chosen)))
    return [first, swiss], [second]


def build(home: Path, *assignments: str) -> Version:
    """Unpublished and past the gate, which would block some variants for how far they differ."""
    print("Building", *assignments, file=sys.stderr)
    return Build.prepare(Home.open(home), load_settings(None, os.environ, assignments), fresh=True).complete()


def one_row(sql: str, *files: Path) -> tuple:
    return duckdb.execute(sql, [str(file) for file in files]).fetchall()[0]


def count(file: Path, condition: str = "true") -> int:
    return one_row(f"SELECT count(*) FROM read_parquet(?) WHERE {condition}", file)[0]


def compare_lines(a: Version, b: Version) -> tuple[int, int, int]:
    """Of the food lines that both keep: how many there are, and how many differ in name and in label."""
    lines = """
        SELECT recipe_id, position, list(name ORDER BY slot) AS names,
            list(coalesce(vocabulary_name, '') ORDER BY slot) AS labels
        FROM read_parquet(?) WHERE name IS NOT NULL GROUP BY ALL
    """
    return one_row(
        f"""
        SELECT count(*), count(*) FILTER (a.names != b.names), count(*) FILTER (a.labels != b.labels)
        FROM ({lines}) a JOIN ({lines}) b USING (recipe_id, position)
        """,
        a.table_file(INGREDIENT_LINES),
        b.table_file(INGREDIENT_LINES),
    )


def print_row(*cells: str) -> None:
    print("| " + " | ".join(cells) + " |", flush=True)


def print_table(shared: Path, home: Path, default: Version) -> None:
    print_row("Build", *SCORES, "Recipes kept", "Vocabulary", "Lines named otherwise")
    print_row("---", *["--:"] * 8)

    def print_version(title: str, version: Version) -> None:
        sizes = count(version.table_file(RECIPES)), count(version.table_file(VOCABULARY))
        numbers = (f"{number:,}" for number in (*sizes, compare_lines(default, version)[1]))
        print_row(title, *scores(shared, rezeptwerk(home, "normalize", "--version", version.id)), *numbers)

    print_row("no version", *scores(shared, rezeptwerk(home / "none", "normalize")), "", "", "")
    print_version("`default`", default)
    for title, assignment in VARIANTS.items():
        print_version(title, build(home, assignment))


def print_coverage(smaller: Version, default: Version) -> None:
    kept = count(default.table_file(RECIPES))
    offered = kept + count(default.table_file(REJECTS), "stage = 'filters'")
    foods, labelled, own = (
        count(default.table_file(INGREDIENT_LINES), condition)
        for condition in ("name IS NOT NULL", "vocabulary_name IS NOT NULL", "vocabulary_name = name")
    )
    lines, renamed, relabelled = compare_lines(smaller, default)
    print(f"Recipes kept, of {offered:,} that reach the filters: {kept / offered:.2%}")
    print(f"Of their {foods:,} foods, {labelled / foods:.2%} have a label, {own / foods:.2%} their own name")
    print(f"10% more recipes rename {renamed:,} of {lines:,} earlier lines ({renamed / lines:.3%})")
    print(f"and change the label of {relabelled:,} ({relabelled / lines:.3%})")


def cpu_seconds(command: list[str | Path]) -> float:
    """The least of five runs."""
    times = []
    for _ in range(5):
        before = resource.getrusage(resource.RUSAGE_CHILDREN)
        subprocess.run(command, input=b"2 EL Vollrahm\n", stdout=subprocess.DEVNULL, check=True)
        after = resource.getrusage(resource.RUSAGE_CHILDREN)
        times.append(after.ru_utime + after.ru_stime - before.ru_utime - before.ru_stime)
    return min(times)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("shared", type=Path, help="the folder with the corpus, the labels and the scorer")
    shared = parser.parse_args().shared.resolve()
    with tempfile.TemporaryDirectory() as folder:
        home, versions = Path(folder) / "home", []
        for files in split_corpus(shared, Path(folder)):
            subprocess.run(rezeptwerk(home, "import", *files), stdout=sys.stderr, check=True)
            versions.append(build(home))
        print_coverage(*versions)
        ours = cpu_seconds(rezeptwerk(home / "none", "normalize"))
        peer = cpu_seconds([sys.executable, "-c", "import spacy"])
        print(f"One line with no version: {ours:.2f} s of CPU, {ours / peer:.2f} times `import spacy`\n")
        print_table(shared, home, versions[-1])


if __name__ == "__main__":
    main()
