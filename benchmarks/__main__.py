"""Run the benchmarks of speed, memory and faults one after another. It takes about an hour on two cores.

python -m benchmarks ../shared [--img2dataset PROGRAM] [--only NAME]...
"""

import argparse
import subprocess
import sys
from pathlib import Path

from tests.support.measuring import Command

NAMES = (
    "cleaning",
    "scale",
    "importing",
    "build_dag",
    "extraction",
    "photos",
    "faults",
)


def command(name: str, shared: Path, img2dataset: Path) -> Command:
    module: Command = [sys.executable, "-m", f"benchmarks.{name}"]
    match name:
        case "cleaning" | "scale" | "importing" | "build_dag":
            return [*module, shared]
        case "extraction":
            return [*module, shared / "data"]
        case "photos":
            return [*module, shared, img2dataset]
    return module


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m benchmarks", description=__doc__.splitlines()[0])
    parser.add_argument("shared", type=Path, help="the folder with the real data and the baseline")
    parser.add_argument("--img2dataset", type=Path, help="the peer of `photos`, which is skipped without it")
    parser.add_argument("--only", action="append", choices=NAMES)
    arguments = parser.parse_args()
    failed = []
    for name in arguments.only or NAMES:
        print(f"\n## {name}", flush=True)
        if name == "photos" and not arguments.img2dataset:
            print("Skipped: give --img2dataset.")
        elif subprocess.call(command(name, arguments.shared.resolve(), arguments.img2dataset)):
            failed.append(name)
    sys.exit(f"Failed: {', '.join(failed)}" if failed else 0)


if __name__ == "__main__":
    main()
