"""How much of a capped portal without a sitemap the spiders reach, and what the next week costs.

python -m benchmarks.discovery ../shared crawls|behaviours|methods|scale [--size N]

`crawls` runs `rezeptwerk crawl` against loopback, killed once. The others run the real discovery
without requests.
"""

import argparse
import tempfile
from collections import Counter
from collections.abc import Callable
from dataclasses import replace
from pathlib import Path
from random import Random

from rezeptwerk.warehouse.crawl.coverage import Coverage, read_coverage
from rezeptwerk.warehouse.home import Home
from rezeptwerk.warehouse.raw.store import RawStore
from rezeptwerk.warehouse.storage.database import connect
from tests.support.capped_portal import Behaviour, CappedPortal
from tests.support.growing import Grower, real_recipes
from tests.support.killed_crawl import run_crawl
from tests.support.loopback_portal import serve_portal
from tests.support.recipe_index import RecipeIndex
from tests.support.simulated_crawl import SimulatedCrawl

# Chefkoch's pages of 2025 may link to no other recipe, which is the hardest case.
CHEFKOCH = Behaviour(related=0, paid_share=0.03, pager="none")
KOCHBAR = Behaviour(
    "kochbar", 30, 20, umlauts="transliterated", past_the_end="repeat", related=16, categories=20
)
DASKOCHREZEPT = Behaviour(
    "daskochrezept", 20, 25, order="newest", empty="suggestions", related=0, categories=10
)
PORTALS = {
    "chefkoch": CHEFKOCH,
    "kochbar": replace(KOCHBAR, related_by="title", teasers="fixed"),
    "daskochrezept": DASKOCHREZEPT,
}
BEHAVIOURS = {
    "parts of words, random suggestions, redirects": replace(
        CHEFKOCH, match="part", empty="random suggestions", past_the_end="redirect"
    ),
    "no total, no sorting, suggestions, repeats": replace(
        CHEFKOCH, total="none", sorts_search=False, empty="suggestions", past_the_end="repeat"
    ),
    "any word, no result shows all, endless pager": replace(
        CHEFKOCH, match="any word", empty="all recipes", pager="next", teasers="fixed", past_the_end="empty"
    ),
    "random teasers, pager with a gap, rounded total": replace(
        CHEFKOCH, teasers="random", past_the_end="empty", pager="fixed", empty="start page", total="rounded"
    ),
    "5 pages of 30, offsets, no umlauts": replace(
        CHEFKOCH, page_size=30, max_pages=5, pager="offsets", umlauts="transliterated"
    ),
    "6 links a page": replace(CHEFKOCH, related=6),
    "titles only": replace(CHEFKOCH, match="title"),
    "kochbar, 300 topics, no total": replace(
        KOCHBAR, topics=300, related_by="title", total="none", sorts_search=False
    ),
    "daskochrezept, not capped, oldest first": replace(DASKOCHREZEPT, max_pages=10**6, order="oldest"),
    "daskochrezept, by popularity, no total": replace(DASKOCHREZEPT, order="popular", total="none"),
}
ALL_METHODS = replace(CHEFKOCH, related=2, categories=10)
METHODS = {
    "all work": (ALL_METHODS, ()),
    "lists answer 404": (replace(ALL_METHODS, broken={"listings": 404}), ()),
    "search answers 500": (replace(ALL_METHODS, broken={"search": 500}), ()),
    "search is forbidden": (replace(ALL_METHODS, broken={"search": 0}), ()),
    "categories answer 500": (replace(ALL_METHODS, broken={"categories": 500}), ()),
    **{
        f"`{method}` is skipped": (ALL_METHODS, (method,))
        for method in ("listings", "search", "categories", "links")
    },
}
SIZES = {"crawls": 4000, "behaviours": 8000, "methods": 6000, "scale": 340_000}
HEADER = (
    "Portal | Reached | Listings a recipe | Coverage says | Warns | Week: found | Week: requests | Forbidden"
)

Crawl = Callable[[], tuple[set[str], Coverage]]


def report(name: str, portal: CappedPortal, crawl: Crawl) -> None:
    """A first crawl, and another after 1% more recipes are published."""
    size, free = portal.size, portal.free_ids()
    landed, coverage = crawl()
    first = Counter(portal.requests)
    portal.publish(size + size // 100)
    portal.requests.clear()
    new = portal.free_ids(size)
    cells = (
        name,
        f"{len(landed & free) / len(free):.1%}",
        f"{first['listing'] / size:.2f}",
        "unknown" if coverage.share is None else f"{coverage.share:.1%}",
        "yes" if coverage.warning else "no",
        f"{len(crawl()[0] & new) / len(new):.1%}",
        f"{portal.requests.total() / first.total():.1%}",
        len(portal.forbidden),
    )
    print(*cells, sep=" | ", flush=True)


def simulate(name: str, portal: CappedPortal, skip: tuple[str, ...] = ()) -> None:
    simulation = SimulatedCrawl(portal, skip)

    def crawl() -> tuple[set[str], Coverage]:
        simulation.crawl()
        return simulation.landed(), simulation.coverage()

    report(name, portal, crawl)


def crawl_on_loopback(name: str, portal: CappedPortal) -> None:
    with serve_portal() as server, tempfile.TemporaryDirectory() as folder:
        server.otherwise, home = portal.answer, Home.open(Path(folder))
        # Its requests count towards the first crawl's.
        assert run_crawl(server, home, name, kill_at=portal.size // 2)

        def crawl() -> tuple[set[str], Coverage]:
            run_crawl(server, home, name)
            with connect() as database:
                landed = RawStore(home).latest(database).select("source_id").fetchall()
            return {source_id for (source_id,) in landed}, read_coverage(home)[0]

        report(name, portal, crawl)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("shared", type=Path, help="the folder with the real corpus")
    parser.add_argument("part", choices=SIZES)
    parser.add_argument("--size", type=int, help="recipes on a portal; past the real ones they are grown")
    arguments = parser.parse_args()
    size = arguments.size or SIZES[arguments.part]
    recipes, needed = real_recipes(arguments.shared), size + size // 100
    if needed > len(recipes):
        grown = map(Grower(recipes, seed=1).recipe, range(needed))
        recipes = [{"title": each["title"], "ingredients": each["ingredients"]} for each in grown]
    Random(1).shuffle(recipes)
    corpus = RecipeIndex(recipes[:needed])
    print(f"{size:,} recipes\n{HEADER}", flush=True)
    if arguments.part == "crawls":
        for name, behaviour in PORTALS.items():
            crawl_on_loopback(name, CappedPortal(corpus, behaviour, size))
    elif arguments.part == "behaviours":
        for name, behaviour in BEHAVIOURS.items():
            simulate(name, CappedPortal(corpus, behaviour, size))
    elif arguments.part == "methods":
        for name, (behaviour, skip) in METHODS.items():
            simulate(name, CappedPortal(corpus, behaviour, size), skip)
    else:
        simulate("chefkoch", CappedPortal(corpus, CHEFKOCH, size))


if __name__ == "__main__":
    main()
