"""Clean the real corpus beside the plain implementation of the thesis, and score all three. Then rebuild.

python -m benchmarks.cleaning ../shared
"""

import argparse
import json
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

from benchmarks.scale import REAL_RECIPES, compare_rebuilds
from rezeptwerk.pipeline.building.spacy_model import model_folder
from tests.support.growing import Grower, real_recipes
from tests.support.measuring import Command, measure, rezeptwerk

CORPUS = ("data/corpus/chefkoch.jsonl.gz", "data/photos/eigenmann/recipes.jsonl")
SCORES = ("common", "tail", "swiss", "same", "different")


def scores(shared: Path, normalize: Command) -> list[str]:
    result = json.loads(
        subprocess.check_output([sys.executable, shared / "tools/score.py", "--", *normalize])
    )
    return [f"{result[key]:.1f}" for key in SCORES]


def compare(shared: Path, folder: Path) -> None:
    corpus = [shared / name for name in CORPUS]
    baseline: Command = [sys.executable, shared / "tools/baseline.py"]
    model: Command = ["--spacy-model", model_folder(None)]
    peer = measure([*baseline, "fit", *corpus, "--out", folder / "peer", *model])
    print(f"baseline: {peer}; scores", *scores(shared, [*baseline, "normalize", folder / "peer", *model]))
    print(f"import: {measure(rezeptwerk(folder / 'imported', 'import', *corpus))}")
    for profile, extent in (("thesis", ["--until", "filters"]), ("default", [])):
        home = shutil.copytree(folder / "imported", folder / profile)
        ours = measure(rezeptwerk(home, "build", "--profile", profile, *extent))
        measure(rezeptwerk(home, "build", "--profile", profile))
        ratios = peer.seconds / ours.seconds, peer.cpu_seconds / ours.cpu_seconds
        print(
            f"{profile}: {ours}; {ratios[0]:.1f} times as fast, {ratios[1]:.1f} by CPU time; scores", end=" "
        )
        print(*scores(shared, rezeptwerk(home, "normalize")), flush=True)
    compare_rebuilds(home, Grower(real_recipes(shared), seed=1), REAL_RECIPES, ours)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("shared", type=Path, help="the folder with the corpus, the labels and the baseline")
    with tempfile.TemporaryDirectory() as folder:
        compare(parser.parse_args().shared.resolve(), Path(folder))


if __name__ == "__main__":
    main()
