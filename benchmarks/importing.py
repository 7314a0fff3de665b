"""Import the real corpus with today's code and with another release, in turns.

python -m benchmarks.importing ../shared --against COMMAND [--rounds N]
"""

import argparse
import tempfile
from pathlib import Path
from statistics import median

from benchmarks.cleaning import CORPUS
from tests.support.measuring import REZEPTWERK, Command, measure


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("shared", type=Path, help="the folder with the real corpus")
    parser.add_argument("--against", required=True, help="the `rezeptwerk` command of the other release")
    parser.add_argument("--rounds", type=int, default=3)
    arguments = parser.parse_args()
    corpus = [arguments.shared / name for name in CORPUS]
    commands: dict[str, Command] = {"today": [*REZEPTWERK], "other": [arguments.against]}
    seconds: dict[str, list[float]] = {name: [] for name in commands}
    for _ in range(arguments.rounds):
        for name, command in commands.items():
            with tempfile.TemporaryDirectory() as folder:
                cost = measure([*command, "--home", Path(folder, "home"), "import", *corpus])
            seconds[name].append(cost.seconds)
            print(f"{name}: {cost}", flush=True)
    print(f"{median(seconds['other']) / median(seconds['today']):.2f} times as fast, by the medians")


if __name__ == "__main__":
    main()
