"""Picks steps for a food by its place in the list: neighbours in the list tend to be used together."""

import re
from collections.abc import Sequence
from functools import cached_property

COLLECTIVE = re.compile(r"[zZ]utaten")
_VAGUE = re.compile(r"\b[aA]lles\b|\b[dD]e[nm] Rest\b|[zZ]usammen (?:ver)?(?:misch|rühr|mix|knet)")
_HEADING_NOUN = re.compile(r"\b(?!Für|Zutaten|Außerdem|Zum|Zur|Die|Der|Das)[A-ZÄÖÜ][^\W\d_]{3,}")
# How much a neighbour's steps count, by its distance in the list.
_NEIGHBOURS = ((-2, 1), (-1, 2), (1, 2), (2, 1))
_HEADING_WEIGHT = 4
_ORDER_WEIGHT = 1.75

Links = list[list[int]]


class Listing:
    """A recipe's foods in the order of its list, each with its heading, and the recipe's steps."""

    def __init__(self, foods: Sequence[str], headings: Sequence[str | None], steps: Sequence[str]) -> None:
        self.foods, self.headings, self.steps = foods, headings, steps

    @cached_property
    def collective_steps(self) -> list[int]:
        """The steps that take `alle Zutaten`, `die Teigzutaten` or the like."""
        return [number for number, step in enumerate(self.steps) if COLLECTIVE.search(step)]

    @cached_property
    def vague_steps(self) -> list[int]:
        """The steps that take `alles` or `den Rest`, or the only step."""
        found = [number for number, step in enumerate(self.steps) if _VAGUE.search(step)]
        return [0] if len(self.steps) == 1 else found

    def likeliest(self, place: int, numbers: Sequence[int], links: Links) -> list[int]:
        """Choose the step that suits a food's heading and neighbours best, else the first."""
        return [max(numbers, key=lambda number: self._score(place, number, links))] if numbers else []

    def share_out(self, links: Links) -> Links:
        """Divide the steps of a food among its lines, such as sugar for the dough and for the cream."""
        if len(set(self.foods)) == len(self.foods):
            return links
        places: dict[str, list[int]] = {}
        for place, food in enumerate(self.foods):
            places.setdefault(food, []).append(place)
        # Only a food that is listed once tells where its part of the recipe is made.
        sure = [own if len(places[food]) == 1 else [] for food, own in zip(self.foods, links, strict=True)]
        shared = list(sure)
        for lines in places.values():
            if len(lines) > 1:
                numbers = sorted({number for place in lines for number in links[place]})
                for place, own in self._divide(lines, numbers, sure).items():
                    shared[place] = own
        return shared

    def _divide(self, lines: list[int], numbers: list[int], sure: Links) -> dict[int, list[int]]:
        scores = [[self._score(place, number, sure) for number in numbers] for place in lines]

        def rank(index: int, order: int) -> float:
            """Rank a step by how much the line prefers it, and by the order of lines and steps."""
            shift = abs(index / (len(lines) - 1) - order / max(1, len(numbers) - 1))
            return scores[index][order] - means[index] - _ORDER_WEIGHT * shift

        means = [sum(own) / max(1, len(own)) for own in scores]
        divided: dict[int, list[int]] = {place: [] for place in lines}
        for order, number in enumerate(numbers):
            ranks = [rank(index, order) for index in range(len(lines))]
            divided[lines[ranks.index(max(ranks))]].append(number)
        for index, place in enumerate(lines):
            if numbers and not divided[place]:
                ranks = [rank(index, order) for order in range(len(numbers))]
                named = numbers[ranks.index(max(ranks))]
                divided[place] = self.likeliest(place, [named, *self.collective_steps], sure)
        return divided

    def _score(self, place: int, number: int, links: Links) -> int:
        heading = self.headings[place]
        score = sum(
            weight
            for distance, weight in _NEIGHBOURS
            if 0 <= (other := place + distance) < len(links)
            and self.headings[other] == heading
            and number in links[other]
        )
        nouns = _HEADING_NOUN.findall(heading) if heading else ()
        return score + _HEADING_WEIGHT * any(noun.lower() in self.steps[number].lower() for noun in nouns)
