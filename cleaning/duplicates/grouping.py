"""Decides, among similar recipes, which stay and which must share a split."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field


@dataclass(frozen=True)
class Member:
    recipe_id: str
    split: str | None = None
    """The split in which it was once published."""
    is_present: bool = True
    """A published recipe that has gone still ties its look-alikes to its split."""


@dataclass(frozen=True)
class SimilarPair:
    a: str
    b: str
    is_copy: bool
    similarity: float = 1


@dataclass
class Grouping:
    group_of: dict[str, str] = field(default_factory=dict)
    """For each recipe that stays, the least id in its group."""
    split_of: dict[str, str] = field(default_factory=dict)
    """For those whose group has a published member."""
    copy_of: dict[str, str] = field(default_factory=dict)
    conflicts: dict[str, dict[str, str]] = field(default_factory=dict)
    """For a recipe that is like recipes of several splits, one of them for each split."""

    @property
    def dropped(self) -> set[str]:
        return {*self.copy_of, *self.conflicts}

    def followed_by(self, later: "Grouping") -> "Grouping":
        """Combine it with a later grouping of the recipes that it kept. Copies follow their original."""
        copy_of, conflicts = dict(later.copy_of), self.conflicts | later.conflicts
        for own, original in self.copy_of.items():
            if original in conflicts:
                conflicts[own] = conflicts[original]
            else:
                copy_of[own] = later.copy_of.get(original, original)
        return Grouping(later.group_of, later.split_of, copy_of, conflicts)


def group_recipes(ranked: Sequence[Member], links: Iterable[SimilarPair]) -> Grouping:
    """Admit the recipes one by one, best first. A copy is only ever compared with a recipe that stays."""
    # Imported here, so that a build that has nothing to do starts a second sooner.
    from scipy.cluster.hierarchy import DisjointSet

    neighbours: dict[str, dict[str, SimilarPair]] = defaultdict(dict)
    for link in links:
        neighbours[link.a][link.b] = neighbours[link.b][link.a] = link
    groups, group_splits, staying = DisjointSet(), dict[str, str](), set[str]()
    result, copies = Grouping(), []
    for member in ranked:
        own, near = member.recipe_id, neighbours[member.recipe_id]
        if member.is_present and any(link.is_copy and other in staying for other, link in near.items()):
            copies.append(own)
            continue
        admitted = sorted(other for other in near if other in groups)
        splits = {split: other for other in admitted if (split := group_splits.get(groups[other]))}
        if member.split:
            splits.setdefault(member.split, own)
        if len(splits) > 1:
            if member.is_present:
                result.conflicts[own] = dict(sorted(splits.items()))
            continue
        groups.add(own)
        for other in admitted:
            groups.merge(own, other)
        if splits:
            [group_splits[groups[own]]] = splits
        if member.is_present:
            staying.add(own)
    for own in copies:
        originals = (other for other, link in neighbours[own].items() if link.is_copy and other in staying)
        result.copy_of[own] = min(originals, key=lambda other: (-neighbours[own][other].similarity, other))
    for group in groups.subsets():
        first = min(group)
        result.group_of |= dict.fromkeys(group & staying, first)
        if split := group_splits.get(groups[first]):
            result.split_of |= dict.fromkeys(group & staying, split)
    return result
