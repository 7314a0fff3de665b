"""Score and time the extraction beside recipe-scrapers, on saved pages.

python -m benchmarks.extraction ../shared/data
"""

import argparse
import time
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import Any

from tests.support.saved_pages import DAMAGES, Result, Sample, damaged, load_samples, mismatches, ours

ROUNDS = 5


def peer(sample: Sample) -> Result:
    """recipe-scrapers with its site scrapers, on the page already decoded. It fetches nothing."""
    from recipe_scrapers import scrape_html

    result: dict[str, Any] = {"title": "", "ingredients": [], "instructions": [], "images": []}
    try:
        scraper = scrape_html(sample.body.decode(errors="replace"), sample.url, supported_only=False)
    except Exception:
        return None
    readers = {
        "title": scraper.title,
        "ingredients": scraper.ingredients,
        "instructions": scraper.instructions_list,
        "images": lambda: [scraper.image()],
    }
    for field, read in readers.items():
        with suppress(Exception):
            result[field] = read() or result[field]
    return result if result["ingredients"] or result["instructions"] else None


def cpu_seconds(extractor: Callable[[Sample], Result], samples: list[Sample]) -> float:
    start = time.process_time()
    for sample in samples:
        extractor(sample)
    return time.process_time() - start


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help="a folder with pages/ and cases/")
    groups = load_samples(parser.parse_args().data)
    if not all(groups.values()):
        parser.error("the folder lacks pages/HOST/*.html or cases/*.html")
    for group, samples in groups.items():
        for name, extractor in (("rezeptwerk", ours), ("recipe-scrapers", peer)):
            wrong = {sample.name: mismatches(sample, extractor(sample), group) for sample in samples}
            right = sum(not fields for fields in wrong.values())
            text_right = sum(fields in ([], ["images"]) for fields in wrong.values())
            print(f"{group}, {name}: {right} of {len(samples)} right, {text_right} apart from photos")
            for page, fields in wrong.items():
                if fields:
                    print(f"    {page}: {', '.join(fields)}")
    pages = groups["portals"] + groups["other sites"]
    for name, damage in DAMAGES.items():
        harmed = list(filter(None, (damaged(sample, damage) for sample in pages)))
        lost = [sample.name for sample in harmed if mismatches(sample, ours(sample), "other sites")]
        print(f"{name}: {len(harmed) - len(lost)} of {len(harmed)} completed", *lost, sep="\n    ")
    rounds = [(cpu_seconds(ours, pages), cpu_seconds(peer, pages)) for _ in range(ROUNDS)]
    our_speed, peer_speed = (len(pages) / min(times) for times in zip(*rounds, strict=True))
    print(f"pages a CPU second: {our_speed:.0f} against {peer_speed:.0f}, ratio {our_speed / peer_speed:.1f}")


if __name__ == "__main__":
    main()
