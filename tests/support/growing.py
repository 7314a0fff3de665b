"""Grow the real corpus to any size, as JSON Lines on stdout.

python -m tests.support.growing ../shared 921875 [--start N] [--seed N]

The real recipes come first. Each further one takes its length and two thirds of its foods from a real one,
and all its sentences from others, so no two are near-duplicates. Recipe N is the same at any size.
"""

import argparse
import gzip
import json
import random
import re
import sys
from collections import Counter
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from rezeptwerk.cleaning.ingredients.lines.quantity import split_quantity
from rezeptwerk.common.progress import show_progress

Recipe = dict[str, Any]

SENTENCE_END = re.compile(r"(?<=[a-zäöüß]{3}[.!])\s+")
REMARK = re.compile(r", .+| \(.+| (?:zum|für|oder) .+")
# Distinct names grow as lines to this power: from 113,000 in the real corpus to the thesis's million.
GROWTH = 0.85
EXCHANGED_LINES = 1 / 3
# Most new names are a known food with a new remark. These shares are not.
MISSPELT, COINED = 0.04, 0.02


class Grower:
    def __init__(self, recipes: list[Recipe], seed: int) -> None:
        self._recipes, self._seed = recipes, seed
        self._sentences = [
            s for recipe in recipes for s in SENTENCE_END.split(recipe["instructions"].strip())
        ]
        self._lines = [line for recipe in recipes for line in recipe["ingredients"]]
        self._name_in = {line: split_quantity(line).rest for line in dict.fromkeys(self._lines)}
        counts = Counter(self._name_in[line] for line in self._lines)
        self._remarks = sorted({found[0] for name in counts if (found := REMARK.search(name))})
        self._words = [name for name in counts if name.isalpha()]
        self._new_names_per_line = GROWTH * len(counts) / len(self._lines)

    def recipe(self, number: int) -> Recipe:
        if number < len(self._recipes):
            return self._recipes[number]
        chance = random.Random(f"{self._seed}:{number}")
        model = chance.choice(self._recipes)
        novelty = self._new_names_per_line * (number / len(self._recipes)) ** (GROWTH - 1)
        lines = [
            chance.choice(self._lines) if chance.random() < EXCHANGED_LINES else line
            for line in model["ingredients"]
        ]
        steps = ""
        while len(steps) < len(model["instructions"]) - 30:
            steps += chance.choice(self._sentences) + " "
        return {
            "source": "grown",
            "id": f"{chance.getrandbits(56)}",
            "title": f"{model['title']} mit {chance.choice(self._words)}",
            "ingredients": [
                self._renamed(line, chance) if chance.random() < novelty else line for line in lines
            ],
            "instructions": steps,
        }

    def _renamed(self, line: str, chance: random.Random) -> str:
        name = self._name_in[line]
        head, kind = REMARK.sub("", name), chance.random()
        if kind < MISSPELT and head:
            place = chance.randrange(len(head))
            head = head[:place] + chance.choice("abcdefghiklmnoprstuwz") + head[place + chance.randrange(2) :]
        elif kind < MISSPELT + COINED:
            head = chance.choice(self._words) + head.lower()
        amount = re.match(r"[\d.,/½¼ ]*(?:(?:g|ml|EL|TL) )?", line)
        return f"{amount[0] if amount else ''}{head}{chance.choice(self._remarks)}"


def real_recipes(shared: Path) -> list[Recipe]:
    with gzip.open(shared / "data/corpus/chefkoch.jsonl.gz") as file:
        return list(map(json.loads, file))


def grown_lines(grower: Grower, start: int, stop: int) -> Iterator[str]:
    for number in show_progress("Growing", range(start, stop), unit="recipes"):
        yield json.dumps(grower.recipe(number), ensure_ascii=False) + "\n"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("shared", type=Path, help="the folder with the real corpus")
    parser.add_argument("size", type=int)
    parser.add_argument("--start", type=int, default=0, help="leave out the recipes before this one")
    parser.add_argument("--seed", type=int, default=1)
    arguments = parser.parse_args()
    grower = Grower(real_recipes(arguments.shared), arguments.seed)
    sys.stdout.writelines(grown_lines(grower, arguments.start, arguments.size))


if __name__ == "__main__":
    main()
