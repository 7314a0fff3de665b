"""A portal without a sitemap whose listings are capped, in the layout of one of the three German ones.

It is written from what public crawlers report of the real sites, and knows nothing of the spiders. What
those reports leave open is a field of `Behaviour`.
"""

import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field
from html import escape
from itertools import accumulate
from random import Random
from typing import Literal
from urllib.parse import parse_qs, quote, quote_plus, unquote_plus, urlsplit

from protego import Protego

from tests.support.loopback_portal import HTML, Answer, json_ld, redirect
from tests.support.recipe_index import ASCII, RecipeIndex, words_of

CATEGORIES = 60
ROBOTS = {
    "chefkoch": "Disallow: /rezepte/*?*\nDisallow: /rs/s0t*\nDisallow: /rezeptbilder/",
    "kochbar": "Disallow: /user/\nDisallow: /suche",
    "daskochrezept": "Disallow: /admin/\nDisallow: /search/",
}
FORBIDDEN_LINKS = {
    "chefkoch": "/rs/s0t21/Hauptspeise-Rezepte.html",
    "kochbar": "/user/koch",
    "daskochrezept": "/search/x",
}
SEARCH_RULES = {
    "chefkoch": "/rs/s*/*/",
    "kochbar": "/rezepte/*\nAllow: /rezepte/alle-",
    "daskochrezept": "/suche",
}


@dataclass(frozen=True)
class Behaviour:
    layout: str = "chefkoch"
    page_size: int = 42
    max_pages: int = 24
    match: Literal["word", "part", "title", "any word"] = "word"
    """The search reads titles and ingredients, or only titles. Of several words it wants all, or any."""
    topics: int | None = None
    """If set, only this many words have a listing: those that most recipes have."""
    order: Literal["popular", "newest", "oldest"] = "popular"
    sorts_search: bool = True
    """Whether a search can be asked for the newest first."""
    empty: Literal["404", "suggestions", "random suggestions", "all recipes", "start page"] = "404"
    past_the_end: Literal["404", "repeat", "redirect", "empty"] = "404"
    pager: Literal["links", "none", "offsets", "next", "fixed"] = "links"
    """`next` marks a next page, also on the last. `fixed` links to pages 1 to 3 and the last."""
    teasers: Literal["none", "fixed", "random"] = "none"
    """Five recipes beside the results on each page, also past the end."""
    umlauts: Literal["as written", "transliterated"] = "as written"
    total: Literal["exact", "rounded", "none"] = "exact"
    related: int = 6
    """Links on a recipe's page to others."""
    related_by: Literal["popularity", "title"] = "popularity"
    """With `title` they share a word of it, and the page also links to the listings of two such words."""
    categories: int = 0
    """How many category lists it has. Each holds every 60th recipe."""
    paid_share: float = 0
    broken: dict[str, int] = field(default_factory=dict)
    """The status with which "listings", "search" or "categories" answer. With 0, robots.txt forbids it."""


@dataclass
class Page:
    """A page before it is rendered."""

    recipes: Sequence[int] = ()
    links: Sequence[str] = ()
    total: int | None = None
    own: int | None = None
    """The recipe that it shows."""
    status: int = 200
    location: str = ""
    following: Sequence[str] = ()


class CappedPortal:
    def __init__(self, corpus: RecipeIndex, behaviour: Behaviour, size: int) -> None:
        self.corpus, self.behaviour = corpus, behaviour
        self.requests = Counter[str]()
        """By kind: `recipe`, `listing` or `other`."""
        self.forbidden: list[str] = []
        """The requests that robots.txt does not allow."""
        closed = (
            f"\nDisallow: {SEARCH_RULES[behaviour.layout]}" if behaviour.broken.get("search") == 0 else ""
        )
        self.robots_txt = (
            f"User-agent: *\n{ROBOTS[behaviour.layout]}{closed}\n\nUser-agent: scrapy\nDisallow: /\n"
        )
        self._robots = Protego.parse(self.robots_txt)
        self._chance = Random(0)
        self._topics = None
        if behaviour.topics:
            frequent = sorted(corpus.anywhere, key=lambda word: -len(corpus.anywhere[word]))
            self._topics = {word.translate(ASCII) for word in frequent[: behaviour.topics]}
        self.publish(size)

    def publish(self, size: int) -> None:
        """The first `size` recipes of the corpus are on the site."""
        self.size = size
        self._results: dict[tuple[str, str, str], tuple[list[int], int]] = {}
        self._weights = list(accumulate(self.corpus.popularity[:size]))

    def is_paid(self, number: int) -> bool:
        return number * 7919 % 1000 < self.behaviour.paid_share * 1000

    def free_ids(self, start: int = 0) -> set[str]:
        return {self.recipe_id(number) for number in range(start, self.size) if not self.is_paid(number)}

    def recipe_id(self, number: int) -> str:
        return (
            f"{self.corpus.slugs[number]}-{number}"
            if self.behaviour.layout == "daskochrezept"
            else str(number)
        )

    def recipe_path(self, number: int) -> str:
        if self.behaviour.layout == "daskochrezept":
            return f"/rezepte/{self.recipe_id(number)}"
        folder = "rezepte" if self.behaviour.layout == "chefkoch" else "rezept"
        return f"/{folder}/{number}/{self.corpus.slugs[number] or 'rezept'}.html"

    def allows(self, path: str) -> bool:
        return self._robots.can_fetch(f"http://portal{path}", "Rezeptwerk")

    def page(self, path: str) -> Page:
        found = re.fullmatch(r"/rezepte?/(\d+)/[\w-]+\.html|/rezepte/[\w-]*-(\d+)", path)
        if found and (number := int(found[1] or found[2])) < self.size:
            self.requests["recipe"] += 1
            return self._recipe_page(number)
        if listing := self._parse(path):
            self.requests["listing"] += 1
            return self._listing_page(*listing)
        is_hub = path in ("/", "/kochen/", "/rezepte")
        self.requests["listing" if is_hub else "other"] += 1
        categories = [self._path("categories", str(each), "", 0) for each in range(self.behaviour.categories)]
        return Page(links=categories[: 8 if path == "/" else None]) if is_hub else Page(status=404)

    def answer(self, path: str) -> Answer:
        if not self.allows(path):
            self.forbidden.append(path)
        if path == "/robots.txt":
            self.requests["other"] += 1
            return Answer(self.robots_txt.encode())
        page = self.page(path)
        if page.location:
            return redirect(page.location)
        etag = {"ETag": f'"{page.own}"'} if page.own is not None else {}
        return Answer(self._html(page).encode(), page.status, {"Content-Type": HTML, **etag})

    def _recipe_page(self, number: int) -> Page:
        behaviour, chance = self.behaviour, Random(number)
        words = sorted(word for word in words_of(self.corpus.recipes[number]["title"]) if len(word) > 3)
        links = [FORBIDDEN_LINKS[behaviour.layout]]
        if number % CATEGORIES < behaviour.categories:
            links.append(self._path("categories", str(number % CATEGORIES), "", 0))
        if behaviour.related_by == "popularity":
            related = chance.choices(range(self.size), cum_weights=self._weights, k=behaviour.related)
            return Page(related, links, own=number)
        topics = [w.translate(ASCII) if behaviour.umlauts == "transliterated" else w for w in words[:2]]
        links += [self._path("search", word, "", 0) for word in topics if self._has_list(word)]
        alike = [n for n in self.corpus.in_title[chance.choice(words)] if n < self.size] if words else []
        return Page(chance.sample(alike, min(behaviour.related, len(alike))), links, own=number)

    def _listing_page(self, method: str, term: str, order: str, page: int) -> Page:
        behaviour, size = self.behaviour, self.behaviour.page_size
        if status := behaviour.broken.get(method):
            return Page(status=status)
        order = order if method != "search" or behaviour.sorts_search else ""
        results, total = self._ranked(method, term, order)
        if not results and behaviour.empty == "all recipes":
            results, total = self._ranked("listings", "", "")
        if not results:
            if behaviour.empty == "404":
                return Page(status=404)
            if behaviour.empty == "start page":
                return Page(location="/")
            chance = self._chance if behaviour.empty == "random suggestions" else Random(0)
            return Page(chance.sample(range(self.size), 8))
        last = (len(results) - 1) // size
        if page > last and behaviour.past_the_end == "404":
            return Page(status=404)
        if page > last and behaviour.past_the_end == "redirect":
            return Page(location=self._path(method, term, order, 0))
        page = min(page, last) if behaviour.past_the_end == "repeat" else page
        linked = {
            "none": [],
            "next": [],
            "fixed": [*range(min(3, last)), last],
        }.get(behaviour.pager, range(max(page - 2, 0), min(page + 2, last) + 1))
        has_next = behaviour.pager == "next" and page <= last
        chance = self._chance if behaviour.teasers == "random" else Random(0)
        teasers = [] if behaviour.teasers == "none" else chance.sample(range(self.size), 5)
        totals = {"exact": total, "rounded": int(total * 0.92), "none": None}
        return Page(
            [*results[page * size : (page + 1) * size], *teasers],
            [
                FORBIDDEN_LINKS[behaviour.layout],
                *(self._path(method, term, order, other) for other in linked),
            ],
            totals[behaviour.total],
            following=[self._path(method, term, order, page + 1)] if has_next else [],
        )

    def _ranked(self, method: str, term: str, order: str) -> tuple[list[int], int]:
        """What a listing shows, and how many recipes it has."""
        if (key := (method, term, order)) not in self._results:
            hits, behaviour = self._hits(method, term), self.behaviour
            ranks = {"popular": lambda n: -self.corpus.popularity[n], "newest": lambda n: -n, "oldest": int}
            ranked = sorted(hits, key=ranks[order or behaviour.order])
            self._results[key] = ranked[: behaviour.page_size * behaviour.max_pages], len(hits)
        return self._results[key]

    def _hits(self, method: str, term: str) -> Sequence[int]:
        if method != "search":
            return range(self.size) if method == "listings" else range(int(term), self.size, CATEGORIES)
        corpus, behaviour = self.corpus, self.behaviour
        if not self._has_list(term):
            return []
        index = corpus.in_title if behaviour.match == "title" else corpus.anywhere
        sets = []
        for asked in term.lower().split():
            words = corpus.by_ascii.get(asked, []) if behaviour.umlauts == "transliterated" else [asked]
            if behaviour.match == "part":
                words = [whole for word in words for whole in corpus.containing(word)]
            sets.append({number for word in words for number in index.get(word, ())})
        hits = set.union(*sets) if behaviour.match == "any word" else set.intersection(*sets)
        return [number for number in hits if number < self.size]

    def _has_list(self, term: str) -> bool:
        return self._topics is None or term.translate(ASCII) in self._topics

    def _parse(self, path: str) -> tuple[str, str, str, int] | None:
        """A listing's discovery method, term, order and page from 0."""
        parts = urlsplit(path)
        query = {key: values[0] for key, values in parse_qs(parts.query).items()}
        page, order, category, term = int(query.get("page", 0)), "", None, None
        if found := re.fullmatch(r"/rs/s(\d+)(?:g(\d+))?(o6)?/(?:([^/]+)/)?[\w-]+\.html", parts.path):
            page = int(found[1]) // (self.behaviour.page_size if self.behaviour.pager == "offsets" else 1)
            category, order, term = found[2], "newest" if found[3] else "", unquote_plus(found[4] or "")
        elif found := re.fullmatch(r"/rezepte/([^/]+)\.html|/kochen/thema(\d+)\.html", parts.path):
            page, category, term = max(page - 1, 0), found[2], unquote_plus(found[1] or "")
            term = "" if term == "alle-rezepte" else term
            order = "newest" if query.get("sort") == "create" or not (term or category) else ""
        elif found := re.fullmatch(r"/suche|/rezepte/thema(\d+)", parts.path):
            category, term = found[1], query.get("search", "").strip()
        if term is None:
            return None
        return "categories" if category else "search" if term else "listings", category or term, order, page

    def _path(self, method: str, term: str, order: str, page: int) -> str:
        layout, category = self.behaviour.layout, term if method == "categories" else ""
        if layout == "chefkoch":
            number = page * (self.behaviour.page_size if self.behaviour.pager == "offsets" else 1)
            filters = (f"g{category}" if category else "") + ("o6" if order else "")
            return (
                f"/rs/s{number}{filters}/{quote_plus(term) + '/' if method == 'search' else ''}Rezepte.html"
            )
        if layout == "kochbar":
            start = (
                f"/kochen/thema{term}.html"
                if category
                else f"/rezepte/{quote_plus(term) or 'alle-rezepte'}.html"
            )
            query = [*(["sort=create"] if order and term else []), *([f"page={page + 1}"] if page else [])]
        else:
            start = f"/rezepte/thema{term}" if category else "/suche"
            query = [
                *([] if category else [f"search={quote(term or ' ')}"]),
                *([f"page={page}"] if page else []),
            ]
        return f"{start}?{'&'.join(query)}" if query else start

    def _html(self, page: Page) -> str:
        head, body = "", ""
        if page.own is not None:
            recipe = self.corpus.recipes[page.own]
            paid = {"isAccessibleForFree": False} if self.is_paid(page.own) else {}
            head = json_ld(recipe["title"], recipe["ingredients"], recipe["instructions"], **paid)
            body = f"<h1>{escape(recipe['title'])}</h1>"
        elif page.total is not None:
            roughly = "über " if self.behaviour.total == "rounded" else ""
            body = f"<h1>Rezepte</h1><p>{roughly}<b>{page.total:_}</b> Ergebnisse</p>".replace("_", ".")
        body += "".join(map(self._card, page.recipes)) + "".join(map(self._link, page.links))
        body += "".join(f'<a rel="next" href="{escape(link)}">weiter</a>' for link in page.following)
        return f"<html lang=de><head>{head}</head><body>{body}<footer>© 2026</footer></body></html>"

    def _link(self, path: str) -> str:
        if path.startswith("/kochen/") and "?" not in path:
            return f'<div class="masked-url" data-url="{path.replace("/", "|")}">Thema</div>'
        if self.behaviour.layout == "daskochrezept" and "&page=" in path:
            return f'<a class="pager-item__inner" href="?{escape(path.partition("?")[2])}">Seite</a>'
        return f'<a href="{escape(path)}">mehr</a>'

    def _card(self, number: int) -> str:
        layout, title = self.behaviour.layout, escape(self.corpus.recipes[number]["title"])
        url = f"https://www.{layout}.de{self.recipe_path(number)}"
        if layout == "kochbar" and number % 5:
            return f'<div class="masked-url" data-url="{url.replace("/", "|")}">{title}</div>'
        if layout != "chefkoch":
            kind = "kb-teaser-list-link" if layout == "kochbar" else "teaser-search-result__title"
            return f'<a class="{kind}" href="{self.recipe_path(number)}">{title}</a>'
        mark = f'data-vars-payed-content-type="{"plus_recipe" if self.is_paid(number) else "free"}"'
        return f'<div class="ds-recipe-card" {mark}><a href="{url}?zufall=on"><h3>{title}</h3></a></div>'
