"""`push` and `pull` against a real S3 server on loopback: a week's upload, kills, and pushes at once.

python -m tests.support.s3_server
python -m benchmarks.remote ../shared/data [--keep FOLDER]
"""

import argparse
import os
import random
import shutil
import subprocess
import sys
import tempfile
import time
from collections import Counter
from pathlib import Path

import s3fs

from benchmarks.duplicates import Bench, read_recipes
from tests.support.measuring import measure, rezeptwerk
from tests.support.s3_server import BUCKET, client_environment, find_program, serve_s3

KILLS, RACES = 10, 3
PEER = "import s3fs, sys; s3fs.S3FileSystem().put(sys.argv[1], sys.argv[2], recursive=True)"


def build_weeks(data: Path, folder: Path) -> tuple[Path, Path]:
    """A home after its first week, and the same home with 1% more recipes."""
    bench = Bench(folder / "second", ["text.language=any", "images.min_side=160"])
    if not (folder / "first").exists():
        recipes = read_recipes(bench, *sorted(data.glob("photos/*/recipes.jsonl")))
        cut = round(len(recipes) / 1.01)
        bench.add("first", recipes[:cut])
        shutil.copytree(bench.folder / "home", folder / "first", copy_function=os.link)
        bench.add("second", recipes[cut:])
    return folder / "first", bench.folder / "home"


def run(home: Path, *arguments: str) -> subprocess.CompletedProcess[str]:
    return subprocess.run(rezeptwerk(home, *arguments), capture_output=True, text=True, check=False)


def start_push(home: Path, remote: str) -> subprocess.Popen[str]:
    """It returns once the push has begun to upload, so that Python's start is not what a kill hits."""
    command = rezeptwerk(home, "push", remote)
    process = subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.PIPE, text=True)
    assert process.stderr
    next(line for line in process.stderr if line.startswith("Uploading"))
    return process


def pulled(remote: str) -> str | None:
    """The version that an empty home gets, or None if `pull` refuses. It must be whole."""
    with tempfile.TemporaryDirectory() as home:
        done = run(Path(home), "pull", remote)
        if done.returncode:
            if "no latest version" not in done.stderr or any(Path(home).glob("versions/[!.]*")):
                sys.exit(f"The pull from {remote} has failed: {done.stderr}")
            return None
        measure(rezeptwerk(Path(home), "verify"))
        return done.stdout.strip()


def objects(remote: str) -> dict[str, int]:
    files = s3fs.S3FileSystem(use_listings_cache=False).find(remote, detail=True)
    return {f"{name} {file['ETag']}": file["size"] for name, file in files.items()}


def size(folder: Path, pattern: str) -> int:
    return sum(path.stat().st_size for path in folder.glob(pattern) if path.is_file())


def measure_week(first: Path, second: Path, host: Path) -> None:
    remote = f"s3://{BUCKET}/week"
    push = measure(rezeptwerk(first, "push", remote))
    before = objects(remote)
    peer = measure([sys.executable, "-c", PEER, first / "versions" / push.output, f"s3://{BUCKET}/peer"])
    print(f"First push of {sum(before.values()) / 1e6:.1f} MB: {push}. s3fs alone: {peer}")
    version = measure(rezeptwerk(second, "push", remote)).output
    new = {name: size for name, size in objects(remote).items() if name not in before}
    shards = {path.name for path in second.glob("shards/*/*")}
    of_shards = sum(size for name, size in new.items() if name.split()[0].rpartition("/")[2] in shards)
    for label, total in (
        ("the version's shards", size(second / "versions" / version, "shards/*.tar")),
        ("the imported photos", size(second, "photos/*/*")),
    ):
        print(
            f"1% more: {sum(new.values()) / 1e6:.2f} MB, {sum(new.values()) / total:.1%} of {label} "
            f"({total / 1e6:.1f} MB); of that, shards are {of_shards / 1e6:.2f} MB, {of_shards / total:.1%}"
        )
    print(f"Pull into an empty home: {measure(rezeptwerk(host, 'pull', remote))}", flush=True)
    print(measure(rezeptwerk(host, "verify")).output)
    trained = measure(rezeptwerk(host, "train", "--preset", "tiny", "--set", "train.max_steps=5")).output
    measure(rezeptwerk(host, "push", remote, "--run", trained))
    returned = measure(rezeptwerk(second, "pull", remote, "--run", trained)).output
    print(f"Trained there, and pulled back: run {returned}", flush=True)


def measure_kills(first: Path, second: Path) -> None:
    """Every other kill hits a first push, and the rest hit the second week's."""
    chance, outcomes, seconds = random.Random(1), Counter[str](), {}
    for home in (first, second):
        with start_push(home, f"s3://{BUCKET}/timed") as process:
            started = time.monotonic()
            process.communicate()
            seconds[home] = time.monotonic() - started
    while (number := outcomes.total()) < KILLS:
        home, remote = (first, second)[number % 2], f"s3://{BUCKET}/kill-{chance.getrandbits(32)}"
        old = measure(rezeptwerk(first, "push", remote)).output if home == second else None
        with start_push(home, remote) as process:
            time.sleep(chance.uniform(0, seconds[home]))
            process.kill()
        if process.returncode == 0:
            continue
        files, found = len(objects(remote)), pulled(remote)
        new = measure(rezeptwerk(home, "push", remote)).output
        if found not in (old, new) or pulled(remote) != new:
            sys.exit(f"{remote} gave {found}, or the repeated push has not completed it.")
        outcome = "the new version" if found == new else "the old version" if found else "a refusal"
        print(f"Killed at {files} of {len(objects(remote))} files: pull gave {outcome}", flush=True)
        outcomes[outcome] += 1
    print(f"{KILLS} kills, each repeated and then pulled whole: {dict(outcomes)}")


def measure_races(first: Path, second: Path) -> None:
    for number in range(RACES):
        remote = f"s3://{BUCKET}/race-{number}"
        homes = (second, second) if number == 0 else (first, second)
        pushes = [
            subprocess.Popen(rezeptwerk(h, "push", remote), stdout=subprocess.PIPE, text=True) for h in homes
        ]
        ids = [push.communicate()[0].strip() for push in pushes]
        with tempfile.TemporaryDirectory() as home:
            measure(rezeptwerk(Path(home), "pull", remote, "--version", ids[0]))
        if any(push.returncode for push in pushes) or pulled(remote) != ids[1]:
            sys.exit(f"Two pushes at once have spoilt {remote}.")
    print(f"{RACES} pairs of pushes at once: both versions whole, and the later one is the latest")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("data", type=Path, help="the folder with `photos`")
    parser.add_argument("--keep", type=Path, help="a folder in which the built homes stay for the next time")
    arguments = parser.parse_args()
    if not (program := find_program()):
        sys.exit("Install the server first: python -m tests.support.s3_server")
    with tempfile.TemporaryDirectory() as temporary:
        folder = Path(temporary)
        first, second = build_weeks(arguments.data.resolve(), arguments.keep or folder)
        with serve_s3(program, folder / "server") as endpoint:
            os.environ.update(client_environment(endpoint))
            measure_week(first, second, folder / "host")
            measure_kills(first, second)
            measure_races(first, second)


if __name__ == "__main__":
    main()
