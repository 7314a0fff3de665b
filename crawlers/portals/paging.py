"""Reads and sets the page number in a listing's address."""

import re
from dataclasses import dataclass
from typing import Protocol


class Paging(Protocol):
    @property
    def first(self) -> int:
        """The number of the first page, as far as it is known."""

    def number(self, path: str) -> int | None:
        """Return the number of the page at this path, or None if the path is not paged in this way."""

    def page(self, path: str, number: int) -> str:
        """Return the path and query of another page of the same listing."""


@dataclass(frozen=True)
class PageInQuery:
    """The page number is in the query, as in `/suppen?page=2`. The first page has no number."""

    first: int
    parameter: str = "page"

    def number(self, path: str) -> int | None:
        found = re.search(rf"[?&]{self.parameter}=([0-9]{{1,9}})(?:&|$)", path)
        return int(found[1]) if found else self.first

    def page(self, path: str, number: int) -> str:
        location, _, query = path.partition("?")
        parts = [part for part in query.split("&") if part and not part.startswith(f"{self.parameter}=")]
        parts += [f"{self.parameter}={number}"] if number != self.first else []
        return f"{location}?{'&'.join(parts)}" if parts else location


@dataclass(frozen=True)
class PageInPath:
    """The page number is in the path, as in `/rs/s2/suppe`, where `prefix` is `/rs/s`."""

    first: int
    prefix: str

    def number(self, path: str) -> int | None:
        found = re.match(rf"{self.prefix}([0-9]{{1,9}})", path)
        return int(found[1]) if found else None

    def page(self, path: str, number: int) -> str:
        return re.sub(rf"^{self.prefix}[0-9]+", f"{self.prefix}{number}", path)
