"""How much of a bare Scrapy spider's speed is left once a crawl keeps status rows, pages and recipes?

python -m benchmarks.crawl_speed [--pages 5000] [--saved-pages ../shared/data/pages] [--photos]

Both read the same loopback portal without throttling and with the same extraction. Times include the start.
"""

import argparse
import os
import resource
import subprocess
import sys
import tempfile
import time
from dataclasses import dataclass
from itertools import cycle
from pathlib import Path

from rezeptwerk.warehouse.home import Home
from rezeptwerk.warehouse.raw.store import RawStore
from rezeptwerk.warehouse.storage.database import connect
from tests.support.loopback_portal import LoopbackPortal, page_path, serve_portal


@dataclass(frozen=True)
class Timing:
    wall: float
    cpu: float
    """Of the crawler's processes, without the server's."""


def timed(*arguments: object) -> tuple[Timing, str]:
    def cpu() -> float:
        usage = resource.getrusage(resource.RUSAGE_CHILDREN)
        return usage.ru_utime + usage.ru_stime

    started, cpu_before = time.perf_counter(), cpu()
    direct = {name: value for name, value in os.environ.items() if not name.lower().endswith("_proxy")}
    output = subprocess.check_output([sys.executable, "-m", *map(str, arguments)], text=True, env=direct)
    return Timing(time.perf_counter() - started, cpu() - cpu_before), output


def ours(portal: LoopbackPortal, photos: bool) -> tuple[Timing, int]:
    options = ["--base-url", portal.url, *([] if photos else ["--set", "crawl.max_photos=0"])]
    with tempfile.TemporaryDirectory() as folder, connect() as database:
        timing, _ = timed("rezeptwerk", "--home", folder, "crawl", "kochbar", *options)
        return timing, len(RawStore(Home.open(Path(folder))).latest(database))


def bare(portal: LoopbackPortal, photos: bool) -> tuple[Timing, int]:
    timing, output = timed("benchmarks.bare_spider", portal.url, *(["--photos"] if photos else []))
    return timing, int(output)


def fill(portal: LoopbackPortal, pages: int, saved: Path | None) -> None:
    for number in range(pages):
        portal.add_recipe(number)
    bodies = [path.read_bytes() for path in sorted(saved.glob("*/*.html"))] if saved else []
    for number, body in zip(range(pages), cycle(bodies)):
        portal.put(page_path(number), body)
    portal.publish()


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--pages", type=int, default=5000)
    parser.add_argument("--rounds", type=int, default=3)
    content = parser.add_mutually_exclusive_group()
    content.add_argument("--saved-pages", type=Path, help="Serve its HOST/*.html in place of tiny pages.")
    content.add_argument("--photos", action="store_true", help="Both also fetch a photo a page.")
    options = parser.parse_args()
    with serve_portal() as portal:
        fill(portal, options.pages, options.saved_pages)
        rounds = [(ours(portal, options.photos), bare(portal, options.photos)) for _ in range(options.rounds)]
    if len(counts := {recipes for both in rounds for _, recipes in both}) > 1:
        sys.exit(f"The crawls differ in how many recipes they found: {counts}.")
    print(f"{options.pages:,} pages, {counts.pop():,} recipes; the best of {options.rounds} rounds")
    for clock, label in (("wall", "second"), ("cpu", "CPU second")):
        our_speed, bare_speed = (
            options.pages / min(getattr(timing, clock) for timing, _ in runs)
            for runs in zip(*rounds, strict=True)
        )
        print(f"pages a {label}: {our_speed:.0f} against {bare_speed:.0f}, {our_speed / bare_speed:.0%}")


if __name__ == "__main__":
    main()
