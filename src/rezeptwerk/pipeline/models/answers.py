"""The answer for one photo: a written recipe that passes the checks, or else a training recipe."""

import re
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from typing import Literal, NamedTuple

from PIL.Image import Image

from rezeptwerk.cleaning.cookable.checks import RecipeChecks
from rezeptwerk.cleaning.ingredients.lexicon.catalog import load_lexicon
from rezeptwerk.cleaning.nutrition.forms import Line
from rezeptwerk.cleaning.nutrition.recipes import Estimator
from rezeptwerk.model.config import GREEDY, Search
from rezeptwerk.model.data.recipes import Recipe
from rezeptwerk.model.inference.detection import Detection, detect, locate
from rezeptwerk.model.inference.drafting import Candidate, write_recipes
from rezeptwerk.model.inference.retrieval import Retriever
from rezeptwerk.model.networks.recipe_model import RecipeModel
from rezeptwerk.shards.folder import Sample
from rezeptwerk.warehouse.home import Home
from rezeptwerk.warehouse.query.training_recipes import list_training_recipes, read_recipes, readable_version

RETRIEVED, SIMILAR = 20, 3
SAMPLE_SOURCE = "synthetic sample"


class Source(NamedTuple):
    """Where a training recipe comes from."""

    recipe_id: str
    title: str
    source: str
    url: str | None


@dataclass(frozen=True)
class Answer:
    ingredients: list[str]
    """The detector's list, or the user's."""
    recipe: Recipe
    kcal: int | None
    """An estimate for the whole recipe, unless too few lines have a known weight."""
    source: Source | None
    """That of a retrieved recipe."""
    problems: list[str]
    """What the checks object to. An answer has some only if there was no better one."""
    unmet: list[str]
    """Where the recipe departs from the user's list."""
    similar: list[Source]
    version: str | None
    """The version that has `source` and `similar`."""
    regions: list[list[float]]
    """For each of `ingredients`, the share of each region of the photo's central square, row by row."""
    found: list[bool]
    """For each of `ingredients`, whether the model lists it by itself. If not, its regions mean little."""

    @property
    def origin(self) -> Literal["written", "retrieved"]:
        return "retrieved" if self.source else "written"


class Answerer:
    def __init__(self, home: Home, model: RecipeModel, version_id: str, checks: RecipeChecks) -> None:
        self.model, self.checks = model, checks
        self._home, self._version_id = home, version_id
        self._estimator = Estimator(load_lexicon())
        self._index: tuple[str, list[str], Retriever] | None = None

    def answer(
        self,
        photo: Image,
        search: Search = GREEDY,
        given: Sequence[str] = (),
        without: Sequence[str] | None = None,
    ) -> Answer:
        """`given` replaces the detected list. `without` must not be used, by default the rest of that
        list."""
        model = self.model
        features = model.backbone.encode([photo]).float()
        [seen] = detect(model, features, search.beam)
        if without is None:
            listed = [(None, None, name) for name in given]
            without = [name for name in seen.ingredients if given and not self.checks.has(name, listed)]
        # A title must not begin with a food that the user has taken out.
        dishes = [
            dish for dish in seen.dishes if not any(self.checks.linker.fit(dish, name) for name in without)
        ]
        wanted = Detection.certain(given, dishes) if given else seen
        # The writer leaves a core free, and reading the real recipes is mostly DuckDB's work.
        with ThreadPoolExecutor(1) as thread:
            retrieving = thread.submit(self._retrieve, wanted)
            [drafts] = write_recipes(model, features, [wanted], self.checks, search, is_exact=bool(given))
        real = retrieving.result()
        # Other text networks write no amounts and so never pass. Their runs are there to show what they
        # write.
        choices = [*((draft, None) for draft in drafts), *(real if model.writer else ())]

        def faults(choice: tuple[Candidate, Source | None]) -> tuple[bool, bool, int]:
            candidate, source = choice
            is_broken = bool(candidate.problems)
            return is_broken, is_broken and not source, len(self._unmet(candidate.recipe, given, without))

        best, source = min(choices, key=faults)
        return Answer(
            ingredients=wanted.ingredients,
            recipe=best.recipe,
            kcal=self._kcal(best.recipe),
            source=source,
            problems=best.problems,
            unmet=self._unmet(best.recipe, given, without),
            similar=_distinct([other for _, other in real], source)[:SIMILAR],
            version=self._index[0] if self._index else None,
            regions=locate(model, features, wanted.ingredients),
            found=[name in seen.ingredients for name in wanted.ingredients],
        )

    def _kcal(self, recipe: Recipe) -> int | None:
        lines = [Line(line.name, line.amount, unit=line.unit) for line in recipe.lines]
        estimate = self._estimator.estimate(lines, recipe.instructions)
        return round(estimate.nutrients.kcal or 0) if estimate.complete else None

    def _unmet(self, recipe: Recipe, given: Sequence[str], without: Sequence[str]) -> list[str]:
        links = self.checks.linker.link([line.name for line in recipe.lines], recipe.steps) if given else []
        used = [line for line, steps in zip(recipe.lines, links, strict=False) if steps]
        return [
            *(f"It does not use {name}." for name in given if not self.checks.has(name, used)),
            *(
                f"It still uses {name}."
                for name in without
                if self.checks.has(name, recipe.lines, recipe.steps)
            ),
        ]

    def _retrieve(self, detection: Detection) -> list[tuple[Candidate, Source]]:
        with self._home.shared_lock("versions"):
            if not (version := readable_version(self._home, self._version_id)):
                self._index = None
                return []
            if self._index is None or self._index[0] != version.id:
                recipes = list_training_recipes(version)
                self._index = version.id, recipes["recipe_id"].to_pylist(), Retriever(recipes)
            _, ids, retriever = self._index
            rows = read_recipes(version, [ids[row] for row in retriever.best(detection, RETRIEVED)])
        sources = [Source(row["recipe_id"], row["title"], row["source"], row.pop("url")) for row in rows]
        if version.manifest.get("sample"):
            # The demo's recipes only imitate the portals, and the servers that it crawled have stopped.
            sources = [source._replace(source=SAMPLE_SOURCE, url=None) for source in sources]
        candidates = [Candidate.checked(Recipe.of(Sample(**row, photos=[])), self.checks) for row in rows]
        return list(zip(candidates, sources, strict=True))


def _distinct(similar: Sequence[Source], shown: Source | None) -> list[Source]:
    """Leave out a recipe whose title only adds words to an earlier one's, or lacks some of them."""
    chosen = [shown] if shown else []
    for source in similar:
        words = _title_words(source)
        if not any(words <= other or other <= words for other in map(_title_words, chosen)):
            chosen.append(source)
    return chosen[1:] if shown else chosen


def _title_words(source: Source) -> set[str]:
    return set(re.findall(r"\w+", source.title.casefold()))
