"""Count the damaged batches that are stopped, and the ordinary ones that are published.

python -m benchmarks.gate ../shared [PART]... [--kind NAME]...

Each trial is a real import and build, on a copy of a home with three published weeks or on an empty one.
"""

import argparse
import contextlib
import io
import json
import random
import shutil
import sys
import tempfile
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from pathlib import Path
from unittest.mock import patch

from rezeptwerk.cli.main import main as rezeptwerk
from rezeptwerk.pipeline.building import gate
from rezeptwerk.warehouse.home import Home
from rezeptwerk.warehouse.versions.verdicts import VerdictStore
from tests.support.damage import AUTHORS_EDITS, KINDS, Recipe
from tests.support.growing import real_recipes

PUBLISHED_WEEKS, WEEK_SIZE, BATCH_SIZE, ORDINARY_WEEKS, DECAY_WEEKS = 3, 500, 200, 50, 8
PARTS = ("damage", "decay", "weeks", "collections", "edited_dumps")
# These merge next to nothing in the real corpus, and would take most of the time.
QUICK = ["build.workers=1", *(f"{stage}.enabled=false" for stage in ("compounds", "nouns", "synonyms"))]
ENGLISH = ("text.language=any", "images.min_side=160")
SITUATIONS = ("revisions", "new recipes", "new source", "first build")
# Damage also counts as stopped if at most this share of the damaged recipes is published.
MAX_PUBLISHED = 0.2

Damage = Callable[[list[Recipe]], list[Recipe]]


class Trials:
    def __init__(self, folder: Path, shared: Path) -> None:
        self.folder, self.shared, self.home = folder, shared, folder / "trial"
        recipes = real_recipes(shared)
        self.published = random.Random(3).sample(recipes, PUBLISHED_WEEKS * WEEK_SIZE)
        taken = {recipe["id"] for recipe in self.published}
        self.unseen = [recipe for recipe in recipes if recipe["id"] not in taken]
        for week in range(PUBLISHED_WEEKS):
            self.build("A first week", self.published[week::PUBLISHED_WEEKS])
        self.home.rename(folder / "published")

    def start(self, *, empty: bool = False) -> None:
        shutil.rmtree(self.home, ignore_errors=True)
        if not empty:
            shutil.copytree(self.folder / "published", self.home)

    def build(self, name: str, data: list[Recipe] | Path, *settings: str) -> str:
        """Import and build, print what the checks found, and return the state of the version."""
        path = data if isinstance(data, Path) else self.folder / "week.jsonl"
        if not isinstance(data, Path):
            path.write_text("".join(json.dumps(recipe) + "\n" for recipe in data))
        self.command("import", str(path))
        version = self.command("build", *(f"--set={each}" for each in (*QUICK, *settings)))
        verdict = VerdictStore(Home(self.home)).read(version)
        assert verdict
        print(f"{verdict.state:8} {name}", flush=True)
        for failed in (*verdict.having("blocked"), *verdict.having("warned")):
            print(f"{'':9}{failed.check}: {failed.summary}")
        return verdict.state

    def damage(self, kind: Damage, share: float, situation: str) -> str:
        chance = random.Random(f"{kind.__name__} {situation}")
        batch = chance.sample(self.published if situation == "revisions" else self.unseen, BATCH_SIZE)
        if situation == "new source":
            batch = [{**recipe, "source": "neu", "url": None} for recipe in batch]
        count = round(share * BATCH_SIZE)
        damaged = kind(batch[:count])
        # The dump that holds the revisions brings new recipes too, so they are as large a share of it.
        others = chance.sample(self.unseen, BATCH_SIZE - count) if situation == "revisions" else batch[count:]
        self.start(empty=situation == "first build")
        name = f"{kind.__name__}, {share:.0%}, {situation}"
        if self.build(name, chance.sample(damaged + others, BATCH_SIZE)) == "blocked":
            return "stopped"
        changed = {new["id"] for old, new in zip(batch, damaged, strict=False) if old != new}
        rows = json.loads(self.command("sql", "SELECT source_id FROM recipes", "--format", "json"))
        kept = len(changed.intersection(row["source_id"] for row in rows))
        print(f"{'':9}{kept} of {len(changed)} damaged recipes are published")
        return "stopped" if kept <= MAX_PUBLISHED * len(changed) else "missed"

    def command(self, *arguments: str) -> str:
        out, err = (io.TextIOWrapper(io.BytesIO(), "utf-8", write_through=True) for _ in range(2))
        with (
            contextlib.redirect_stdout(out),
            contextlib.redirect_stderr(err),
            patch.object(gate, "ensure_report"),
        ):
            code = rezeptwerk(["--home", str(self.home), *arguments])
        if code not in (0, 3):
            sys.exit(err.buffer.getvalue().decode())
        return out.buffer.getvalue().decode().strip()


def damage(trials: Trials, kinds: Sequence[Damage]) -> Iterator[str]:
    for kind in kinds:
        for situation in SITUATIONS:
            for share in (0.2, 1):
                yield f"{situation}, {share:.0%}: {trials.damage(kind, share, situation)}"


def weeks(trials: Trials) -> Iterator[str]:
    """Every other week is a run of neighbouring ids, which often share an author or a season."""
    chance, unseen = random.Random(4), trials.unseen
    for week in range(ORDINARY_WEEKS):
        size = round(40 * 50 ** (week / (ORDINARY_WEEKS - 1)))
        start = chance.randrange(len(unseen) - size)
        trials.start()
        recipes = unseen[start : start + size] if week % 2 else chance.sample(unseen, size)
        yield trials.build(f"{size:,} recipes", recipes)


def collections(trials: Trials) -> Iterator[str]:
    data = trials.shared / "data"
    for pattern in ("photos/*/recipes.jsonl", "other/*.jsonl", "dumps/*"):
        for path in sorted(data.glob(pattern)):
            for empty in (True, False):
                trials.start(empty=empty)
                name = f"{path.relative_to(data)}, as a {'first build' if empty else 'new source'}"
                yield trials.build(name, path, *(ENGLISH if path.parent.name == "epicurious" else ()))


def edited_dumps(trials: Trials) -> Iterator[str]:
    """Authors have edited 5% of a dump: each in some way, or all alike. Their edits also arrive alone."""
    chance = random.Random(5)
    for edits in (*[AUTHORS_EDITS] * 3, *([edit] for edit in AUTHORS_EDITS)):
        dump = chance.sample(trials.published, len(trials.published))
        edited = [chance.choice(edits)(recipe) for recipe in dump[: len(dump) // 20]]
        trials.start()
        name = "mixed edits" if edits[1:] else edits[0].__name__
        yield trials.build(f"A dump with {name}", edited + dump[len(edited) :])
        if edits[1:]:
            trials.start()
            yield trials.build(f"Only the {name}", edited)


def decay(trials: Trials, kinds: Sequence[Damage]) -> Iterator[str]:
    """Each week the damage reaches another 3% of the new recipes."""
    for kind in kinds:
        chance = random.Random(kind.__name__)
        recipes, stopped = chance.sample(trials.unseen, DECAY_WEEKS * BATCH_SIZE), "missed"
        trials.start()
        for week in range(DECAY_WEEKS):
            batch, count = recipes[week::DECAY_WEEKS], (week + 1) * BATCH_SIZE * 3 // 100
            name = f"{kind.__name__}, week {week + 1}"
            if trials.build(name, kind(batch[:count]) + batch[count:]) == "blocked":
                stopped = f"blocked in week {week + 1}"
                break
        yield stopped


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("shared", type=Path, help="the folder with the real corpus")
    parser.add_argument("parts", nargs="*", default=PARTS, help=f"any of {', '.join(PARTS)}")
    parser.add_argument("--kind", action="append", help="only this kind of damage")
    arguments = parser.parse_args()
    kinds = [kind for kind in KINDS if not arguments.kind or kind.__name__ in arguments.kind]
    with tempfile.TemporaryDirectory() as folder:
        trials = Trials(Path(folder), arguments.shared)
        runs = (
            damage(trials, kinds),
            decay(trials, kinds),
            weeks(trials),
            collections(trials),
            edited_dumps(trials),
        )
        scores = {
            name: Counter(run) for name, run in zip(PARTS, runs, strict=True) if name in arguments.parts
        }
    for name, outcomes in scores.items():
        print(name, *(f"{count:5} {outcome}" for outcome, count in sorted(outcomes.items())), sep="\n")


if __name__ == "__main__":
    main()
