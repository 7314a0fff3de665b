"""Does a crawl that meets faults and is killed twice end with the recipes of a clean one, and stay polite?

python -m benchmarks.crawl_faults [--pages 20000]
"""

import argparse
import sys
import tempfile
from dataclasses import fields
from pathlib import Path

from tests.support.faulty_crawl import measure


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--pages", type=int, default=20_000)
    with tempfile.TemporaryDirectory() as folder:
        result = measure(parser.parse_args().pages, Path(folder))
    for field in fields(result):
        print(f"{field.name.replace('_', ' '):<36}{getattr(result, field.name):>8,}")
    print("passed" if result.passed else "FAILED")
    return 0 if result.passed else 1


if __name__ == "__main__":
    sys.exit(main())
