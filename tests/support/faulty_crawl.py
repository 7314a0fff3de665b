"""Crawls a portal once undisturbed and once with faults and two kills, and compares the results."""

import hashlib
import random
from dataclasses import dataclass, replace
from itertools import pairwise
from pathlib import Path

from rezeptwerk.warehouse.home import Home
from rezeptwerk.warehouse.raw.store import RawStore
from rezeptwerk.warehouse.storage.database import connect
from tests.support.killed_crawl import run_crawl
from tests.support.loopback_portal import (
    Answer,
    LoopbackPortal,
    page_path,
    photo_path,
    redirect,
    serve_portal,
)

FORBIDDEN = "/rezept/900000"
CRAWL_DELAY = 0.005


@dataclass(frozen=True)
class Result:
    clean_recipes: int
    faults_injected: int
    faults_not_met: int
    kills: int
    recipes_that_differ: int
    photos_not_intact: int
    pages_downloaded_twice: int
    pages_changed: int
    pages_downloaded_by_recrawl: int
    other_bodies_downloaded_by_recrawl: int
    recipes_changed_by_recrawl: int
    requests: int
    forbidden_requests: int
    requests_too_soon: int

    @property
    def passed(self) -> bool:
        flaws = (self.faults_not_met, self.recipes_that_differ, self.photos_not_intact)
        is_polite = not self.forbidden_requests and not self.requests_too_soon
        is_incremental = (
            self.pages_changed == self.pages_downloaded_by_recrawl == self.recipes_changed_by_recrawl
        )
        return self.clean_recipes > 0 and self.kills == 2 and not any(flaws) and is_polite and is_incremental


def measure(pages: int, folder: Path, timeout: float = 2) -> Result:
    clean, faulty = Home.open(folder / "clean"), Home.open(folder / "faulty")
    with serve_portal() as portal:
        _build(portal, pages)
        _crawl(portal, clean, timeout=60)
        expected = _recipes(clean)

        portal.put("/robots.txt", f"User-agent: *\nDisallow: {FORBIDDEN}\nCrawl-delay: {CRAWL_DELAY}\n")
        injected = _inject_faults(portal, pages)
        portal.log.clear()
        # A crawl makes two requests a page.
        kills = sum(_crawl(portal, faulty, timeout, kill_at=2 * pages * third // 3) for third in (1, 2))
        _crawl(portal, faulty, timeout)
        found, downloaded = _recipes(faulty), portal.asked("/rezept/", 200)

        changed = random.Random(1).sample(range(pages), max(1, pages // 100))
        for number in changed:
            portal.add_recipe(number, f"Kürbissuppe {number}", lastmod="2026-02-01")
        portal.publish()
        before = len(portal.log)
        _crawl(portal, faulty, timeout)
        bodies = [visit.path.startswith("/rezept/") for visit in portal.log[before:] if visit.status == 200]

        return Result(
            clean_recipes=len(expected),
            faults_injected=injected,
            faults_not_met=sum(map(len, portal.faults.values())),
            kills=kills,
            recipes_that_differ=len({recipe_id for recipe_id, _ in expected ^ found}),
            photos_not_intact=sum(not _has_photo(faulty, portal, number) for number in range(pages)),
            pages_downloaded_twice=len(downloaded) - len(set(downloaded)),
            pages_changed=len(changed),
            pages_downloaded_by_recrawl=sum(bodies),
            other_bodies_downloaded_by_recrawl=len(bodies) - sum(bodies),
            recipes_changed_by_recrawl=len(_recipes(faulty) - found),
            requests=len(portal.log),
            forbidden_requests=len(portal.asked(FORBIDDEN)),
            requests_too_soon=sum(b.time - a.time < CRAWL_DELAY for a, b in pairwise(portal.log)),
        )


def _build(portal: LoopbackPortal, pages: int) -> None:
    for number in (*range(pages), *range(900_000_000, 900_000_000 + max(1, pages // 200))):
        portal.add_recipe(number)
    portal.put("/robots.txt", f"User-agent: *\nDisallow: {FORBIDDEN}\n")
    portal.publish()


def _inject_faults(portal: LoopbackPortal, pages: int) -> int:
    """Each kind strikes one page in 400. A wrong charset lasts; the other faults pass."""
    page_faults = [
        [Answer(mishap="hang")],
        [Answer(mishap="reset")],
        [Answer(status=429, headers={"Retry-After": "1"})],
        [Answer(status=503)],
        [Answer(status=500)] * 2,
        [Answer(status=500)] * 4,
        [redirect("/loop/a")],
    ]
    photo_mishaps = ("cut", "cut without length", "reset")
    wrong_charsets = (("cp1252", "utf-8"), ("utf-8", "iso-8859-1"))
    portal.answers |= {"/loop/a": redirect("/loop/b"), "/loop/b": redirect("/loop/a")}
    each = max(1, pages // 400)
    victims = iter(random.Random(0).sample(range(pages), pages))
    for _ in range(each):
        for faults in page_faults:
            portal.faults[page_path(next(victims))] = list(faults)
        for mishap in photo_mishaps:
            path = photo_path(next(victims))
            portal.faults[path] = [replace(portal.answers[path], mishap=mishap)]
        for used, declared in wrong_charsets:
            path = page_path(next(victims))
            portal.put(
                path, portal.answers[path].body.decode().encode(used), f"text/html; charset={declared}"
            )
    return each * (len(page_faults) + len(photo_mishaps) + len(wrong_charsets))


def _crawl(portal: LoopbackPortal, home: Home, timeout: float, kill_at: int | None = None) -> bool:
    return run_crawl(portal, home, "kochbar", f"--set=crawl.timeout={timeout}", kill_at=kill_at)


def _recipes(home: Home) -> set[tuple[str, str]]:
    """The hash covers every field, and the checksums of the photos."""
    with connect() as database:
        return set(RawStore(home).latest(database).select("recipe_id, content_hash").fetchall())


def _has_photo(home: Home, portal: LoopbackPortal, number: int) -> bool:
    served = portal.answers[photo_path(number)].body
    path = home.photos.path(hashlib.sha256(served).hexdigest())
    return path.is_file() and path.read_bytes() == served
