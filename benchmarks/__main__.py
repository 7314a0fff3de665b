"""Run the benchmarks of speed, memory and faults one after another. It takes about an hour on two cores.

python -m benchmarks ../shared [--img2dataset PROGRAM] [--against COMMAND] [--only NAME]...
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


def command(name: str, shared: Path, img2dataset: Path | None, against: str | None) -> Command | None:
    """Give a benchmark's command, or None if its peer was not named."""
    module: Command = [sys.executable, "-m", f"benchmarks.{name}"]
    match name:
        case "cleaning" | "scale" | "build_dag":
            return [*module, shared]
        case "importing":
            return [*module, shared, "--against", against] if against else None
        case "extraction":
            return [*module, shared / "data"]
        case "photos":
            return [*module, shared, img2dataset] if img2dataset else None
    return module


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m benchmarks", description=__doc__.splitlines()[0])
    parser.add_argument("shared", type=Path, help="the folder with the real data and the baseline")
    parser.add_argument("--img2dataset", type=Path, help="the peer of `photos`, which is skipped without it")
    parser.add_argument("--against", help="the peer of `importing`: the command of another release")
    parser.add_argument("--only", action="append", choices=NAMES)
    arguments = parser.parse_args()
    failed = []
    for name in arguments.only or NAMES:
        print(f"\n## {name}", flush=True)
        program = command(name, arguments.shared.resolve(), arguments.img2dataset, arguments.against)
        if not program:
            print("Skipped, since its peer was not named. See --help.")
        elif subprocess.call(program):
            failed.append(name)
    sys.exit(f"Failed: {', '.join(failed)}" if failed else 0)


if __name__ == "__main__":
    main()
