"""Finds the next page of a listing, and notices its end.

Past its end a listing may answer 404, nothing, suggestions, or one of its pages again. Its pager may have
no links. So the end is told from the recipes on the pages, and a page's number is guessed where need be.
"""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field, replace
from urllib.parse import parse_qsl, unquote_plus

from rezeptwerk.crawlers.portals.paging import Paging
from rezeptwerk.crawlers.portals.session_ids import without_visitor

# Teasers beside the results make the pages of one listing differ in size.
FULL_PAGE = 0.8
# A page with this share of the recipes of an earlier one, and with nothing new, is that page again.
REPEATED = 0.6
MAX_MISSES = 3
# Pages in a row under half the usual size that end a listing. Past its end, only the teasers still change.
MAX_SHORT = 3


@dataclass
class Pagination:
    """The pagination state of one listing. It is stored with the URL of the listing's next page."""

    strategy: str
    term: str
    """The word that was searched for, or the path of the first page."""
    patience: int
    """Stop paging after this many pages in a row without a new recipe."""
    pages: int = 0
    shown: int = 0
    pages_without_new: int = 0
    misses: int = 0
    """Pages in a row that were empty or failed."""
    largest: int = 0
    """The most recipes on a page after the first, which may have more than the rest."""
    short: int = 0
    """Pages in a row with under half of that."""
    number: int | None = None
    """The number of the page before."""
    first: list[str] = field(default_factory=list)
    previous: list[str] = field(default_factory=list)
    """The recipes on the page before."""
    is_full: bool = False
    """Whether the page before was full."""
    guesses: list[list[int]] = field(default_factory=list)
    """For a guessed second page, the numberings that are left to try, this one first."""


@dataclass
class Numbering:
    """How the site numbers and fills the pages of its listings. It is kept from crawl to crawl."""

    second: list[int] = field(default_factory=list)
    """The number of a second page, and the step from there on."""
    full_sizes: dict[str, dict[str, int]] = field(default_factory=dict)
    """For each kind of listing, how often a page of each size had a successor."""
    largest: dict[str, int] = field(default_factory=dict)


class Pager:
    def __init__(self, paging: Paging | None, numbering: Numbering) -> None:
        self._paging = paging
        self._numbering = numbering

    def first_page(self, path: str) -> str:
        path = without_visitor(path)
        if self._paging and self._paging.number(path) is not None:
            return self._paging.page(path, self._paging.first)
        return path

    def number(self, path: str) -> int | None:
        return self._paging.number(path) if self._paging else None

    def page_size(self, kind: str) -> int:
        sizes = self._numbering.full_sizes.get(kind)
        return int(max(sizes, key=sizes.__getitem__)) if sizes else self._numbering.largest.get(kind, 0)

    def is_further_page(
        self, pagination: Pagination, path: str, keys: Sequence[str], has_new_urls: bool
    ) -> bool:
        """Return whether the fetched page continues the listing, rather than repeating an earlier page."""
        if not keys or not pagination.pages:
            return bool(keys)
        number = self.number(path)
        if number is not None and pagination.number is not None and number < pagination.number:
            return False
        unseen = len(set(keys).difference(pagination.first, pagination.previous))
        # Where the number counts recipes and not pages, the next number shifts the page by one.
        is_shifted = bool(pagination.guesses) and unseen == 1 and len(keys) == len(pagination.previous) >= 8
        return bool(unseen) and not is_shifted and (has_new_urls or unseen > (1 - REPEATED) * len(keys))

    def after_page(
        self, pagination: Pagination, kind: str, path: str, keys: Sequence[str], has_new_urls: bool
    ) -> Pagination:
        """Return the pagination state after a page that continued the listing."""
        numbering = self._numbering
        if pagination.guesses:
            numbering.second = pagination.guesses[0]
        if pagination.pages:
            sizes = numbering.full_sizes.setdefault(kind, {})
            sizes[str(len(pagination.previous))] = sizes.get(str(len(pagination.previous)), 0) + 1
        numbering.largest[kind] = max(numbering.largest.get(kind, 0), len(keys))
        return replace(
            pagination,
            pages=pagination.pages + 1,
            shown=pagination.shown + len(keys),
            pages_without_new=0 if has_new_urls else pagination.pages_without_new + 1,
            misses=0,
            largest=max(pagination.largest, len(keys)) if pagination.pages else 0,
            short=pagination.short + 1 if 2 * len(keys) < pagination.largest else 0,
            number=self.number(path),
            first=pagination.first or list(keys),
            previous=list(keys),
            is_full=len(keys) >= FULL_PAGE * (len(pagination.previous) or self.page_size(kind)),
            guesses=[],
        )

    def linked_page(self, pagination: Pagination, path: str, links: Iterable[str]) -> str | None:
        """Return the nearest later page among the links, or the next one if they skip it ("3 … 24")."""
        if (number := self.number(path)) is None:
            return None
        listing = self._identity(path)
        later = [
            (other, link)
            for link in links
            if (other := self.number(link) or 0) > number and self._identity(link) == listing
        ]
        if not later:
            return None
        nearest, link = min(later)
        if self._paging and pagination.number == number - 1 and nearest > number + 1:
            return self._paging.page(link, number + 1)
        return link

    def guessed_page(
        self, pagination: Pagination, path: str, *, may_learn: bool
    ) -> tuple[str, Pagination] | None:
        paging, number = self._paging, self.number(path)
        if not paging or number is None:
            return None
        first = paging.first
        if may_learn and number == first and not self._numbering.second:
            size = len(pagination.previous)
            # The pages count as declared, or from one higher, or the number counts recipes.
            guesses = [[first + 1, 1], [first + 2, 1], *([[first + size, size]] if size > 2 else [])]
            return paging.page(path, first + 1), replace(pagination, guesses=guesses)
        second, step = self._numbering.second or (first + 1, 1)
        return paging.page(path, second if number == first else number + step), pagination

    def other_guess(self, pagination: Pagination, path: str) -> tuple[str, Pagination] | None:
        """Return the next numbering to try, after a guessed second page turned out to be the first again."""
        if not self._paging or len(pagination.guesses) < 2:
            return None
        return self._paging.page(path, pagination.guesses[1][0]), replace(
            pagination, guesses=pagination.guesses[1:]
        )

    def _identity(self, path: str) -> tuple[str, list[tuple[str, str]]]:
        """Return a key that is the same for every page of a listing, however a link spells its query."""
        location, _, query = self.first_page(path).partition("?")
        return unquote_plus(location).lower(), sorted(pair for pair in parse_qsl(query) if pair[1].strip())
