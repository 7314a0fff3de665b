"""Import the real corpus with today's code and with that of release 0.1.0, in turns.

python -m benchmarks.importing ../shared [--rounds N]
"""

import argparse
import subprocess
import tempfile
from pathlib import Path
from statistics import median

from benchmarks.cleaning import CORPUS
from tests.support.measuring import Command, measure, rezeptwerk

RELEASE = "ffce36f"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("shared", type=Path, help="the folder with the real corpus")
    parser.add_argument("--rounds", type=int, default=3)
    arguments = parser.parse_args()
    corpus = [arguments.shared / name for name in CORPUS]
    with tempfile.TemporaryDirectory() as temporary:
        archive = subprocess.check_output(["git", "archive", RELEASE, "rezeptwerk"])
        subprocess.run(["tar", "-x", "-C", temporary], input=archive, check=True)
        prefixes: dict[str, Command] = {"today": [], RELEASE: ["env", f"PYTHONPATH={temporary}"]}
        seconds: dict[str, list[float]] = {name: [] for name in prefixes}
        for number in range(arguments.rounds):
            for name, prefix in prefixes.items():
                cost = measure([*prefix, *rezeptwerk(Path(temporary, f"{name}-{number}"), "import", *corpus)])
                seconds[name].append(cost.seconds)
                print(f"{name}: {cost}", flush=True)
    print(f"{median(seconds[RELEASE]) / median(seconds['today']):.2f} times as fast, by the medians")


if __name__ == "__main__":
    main()
