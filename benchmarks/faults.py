"""Kill import, build, export and gc with SIGKILL at seeded random moments, and see that nothing is lost.

python -m benchmarks.faults [--kills 20] [--seed 1]

Each command of a two-week history on the sample runs once unbroken. A trial starts from a copy of the state
before a command, and kills it shortly after one of its file operations, so that no kill falls into
Python's start. Then `verify` must pass, and the repeated command must give what the unbroken one gave.
"""

import argparse
import json
import random
import shutil
import signal
import subprocess
import sys
import tempfile
from dataclasses import dataclass
from pathlib import Path

from rezeptwerk.common.files import file_sha256
from rezeptwerk.sample.pictures import draw
from rezeptwerk.sample.recipes import sample_recipes

LONGEST_DELAY = 0.01
# It counts the command's file operations in its working directory, and kills its own process at one.
DOOMED = """
import atexit, itertools, os, signal, sys, threading
from rezeptwerk.cli.main import main

fatal, delay, operations = int(sys.argv[1]), float(sys.argv[2]), itertools.count(1)

def watch(event, arguments):
    changes = event in ("os.rename", "os.remove", "os.rmdir", "os.link", "os.mkdir")
    writes = event == "open" and arguments[2] & (os.O_WRONLY | os.O_RDWR)
    path = str(arguments[0]) if changes or writes else "/"
    if (path.startswith(os.getcwd()) or not os.path.isabs(path)) and next(operations) == fatal:
        if not delay:
            os.kill(os.getpid(), signal.SIGKILL)
        threading.Timer(delay, os.kill, (os.getpid(), signal.SIGKILL)).start()

sys.addaudithook(watch)
atexit.register(lambda: print(next(operations) - 1))
sys.exit(main(["--home", "home", *sys.argv[3:]]))
"""


@dataclass(frozen=True)
class Step:
    arguments: list[str]
    before: Path
    operations: int
    result: object


def run(
    state: Path, arguments: list[str], fatal: int = 0, delay: float = 0
) -> subprocess.CompletedProcess[str]:
    command = [sys.executable, "-P", "-c", DOOMED, str(fatal), str(delay), *arguments]
    return subprocess.run(command, cwd=state, capture_output=True, encoding="utf-8", check=False)


def succeed(state: Path, *arguments: str) -> list[str]:
    """The lines of stdout. The last is the number of file operations."""
    done = run(state, [*arguments])
    if done.returncode:
        raise RuntimeError(f"`{' '.join(arguments)}` exits {done.returncode}: {done.stdout} {done.stderr}")
    return done.stdout.splitlines()


def result_of(state: Path, command: str) -> object:
    """The files of an export. Else the id that a build gives now, and the versions that there are."""
    if command == "export":
        files = (path for path in (state / "out").rglob("*") if path.is_file())
        return {path.relative_to(state): file_sha256(path) for path in files}
    version = succeed(state, "build")[0]
    return version, sorted(path.name for path in (state / "home/versions").glob("[!.]*"))


def write_weeks(folder: Path) -> list[Path]:
    weeks = [folder / "first.jsonl", folder / "second.jsonl"]
    for number, recipe in enumerate(sample_recipes()):
        photos = {f"{photo.seed}.jpg": photo for photo in recipe.photos}
        for name, photo in photos.items():
            (folder / name).write_bytes(draw(photo))
        row = {"source": recipe.portal, "id": recipe.id, "title": recipe.title, "images": [*photos]}
        row |= {"ingredients": recipe.ingredients, "instructions": recipe.steps}
        with weeks[number % 7 == 0].open("a") as file:
            file.write(json.dumps(row) + "\n")
    return weeks


def run_unbroken(folder: Path) -> list[Step]:
    first, second = write_weeks(folder)
    history = [
        ["import", str(first)],
        ["build"],
        ["import", str(second)],
        ["build"],
        ["export", "out", "--format", "recipe1m"],
        ["gc", "--keep", "0", "--grace", "0"],
    ]
    state = folder / "unbroken"
    state.mkdir()
    befores, counts = [], []
    for number, arguments in enumerate(history):
        befores.append(shutil.copytree(state, folder / f"before-{number}"))
        counts.append(int(succeed(state, *arguments)[-1]))
    # An import's result is the version that the next step builds.
    afters = [*befores[1:], state]
    results = [
        result_of(afters[number + (step[0] == "import")], step[0]) for number, step in enumerate(history)
    ]
    return [*map(Step, history, befores, counts, results)]


def trial(step: Step, state: Path, chance: random.Random) -> str:
    command = step.arguments[0]
    while True:
        shutil.rmtree(state, ignore_errors=True)
        shutil.copytree(step.before, state)
        fatal, delay = (
            chance.randint(1, step.operations),
            chance.choice([0, chance.uniform(0, LONGEST_DELAY)]),
        )
        if run(state, step.arguments, fatal, delay).returncode == -signal.SIGKILL:
            break
    moment = f"{command}, {delay * 1000:.0f} ms after file operation {fatal} of {step.operations}"
    try:
        # A first import may die before there is a home.
        if (state / "home/home.json").exists():
            succeed(state, "verify")
        succeed(state, *step.arguments)
        is_same = result_of(state, command) == step.result
        succeed(state, "verify")
    except RuntimeError as error:
        return f"FAILED {moment}: {error}"
    return f"ok     {moment}" if is_same else f"FAILED {moment}: not the result of the unbroken run"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--kills", type=int, default=20)
    parser.add_argument("--seed", type=int, default=1)
    arguments = parser.parse_args()
    chance, passed = random.Random(arguments.seed), 0
    with tempfile.TemporaryDirectory() as temporary:
        folder = Path(temporary).resolve()
        steps = run_unbroken(folder)
        for number in range(arguments.kills):
            command = ("import", "build", "export", "gc")[number % 4]
            step = chance.choice([step for step in steps if step.arguments[0] == command])
            outcome = trial(step, folder / "trial", chance)
            print(outcome, flush=True)
            passed += outcome.startswith("ok")
    print(f"{passed} of {arguments.kills} kills did no harm.")
    sys.exit(passed != arguments.kills)


if __name__ == "__main__":
    main()
