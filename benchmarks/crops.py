"""Measure how many cropped copies of real photos are found, and how many other photos are taken for one.

python -m benchmarks.crops ../shared/data/photos
"""

import argparse
import hashlib
import random
from collections import Counter
from pathlib import Path

from tests.support.crops import cropped, pictures_of

COPIES = 100
# The percentages cut off at the left, top, right and bottom.
KINDS = {
    **{f"{margin}% of each side": lambda chance, m=margin: (m,) * 4 for margin in (2, 5, 8, 10)},
    "5% of one side": lambda chance: chance.sample([5, 0, 0, 0], 4),
    "10% of one side": lambda chance: chance.sample([10, 0, 0, 0], 4),
    "4:3 to a square": lambda chance: (12.5, 0, 12.5, 0),
    "up to 5% of each side, at random": lambda chance: [chance.uniform(0, 5) for _ in range(4)],
    "up to 10% of each side, at random": lambda chance: [chance.uniform(0, 10) for _ in range(4)],
}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("photos", type=Path)
    paths = sorted(parser.parse_args().photos.rglob("*.jpg"))
    photos = {
        str(path): path.read_bytes()
        for path in {hashlib.sha256(p.read_bytes()).digest(): p for p in paths}.values()
    }
    chance = random.Random(0)
    chosen = chance.sample(sorted(photos), COPIES * len(KINDS))
    planted = {
        name: kind
        for kind, start in zip(KINDS, range(len(KINDS)), strict=True)
        for name in chosen[start :: len(KINDS)]
    }
    copies = {f"{name} cropped": cropped(photos[name], KINDS[kind](chance)) for name, kind in planted.items()}
    pictures = pictures_of(photos | copies)
    found = Counter(kind for name, kind in planted.items() if pictures[name] == pictures[f"{name} cropped"])
    for kind in KINDS:
        print(f"{kind}: {found[kind]} of {COPIES}")
    joined = [(name, pictures[name]) for name in photos if pictures.get(name, name) != name]
    print(f"Real photos that count as another: {len(joined)}", *(" ".join(pair) for pair in joined), sep="\n")


if __name__ == "__main__":
    main()
