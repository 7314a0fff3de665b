"""Check, resize and shard stored photos, beside img2dataset fetching the same ones from loopback.

python -m benchmarks.photos ../shared PEER_ENVIRONMENT/bin/img2dataset [--count N]

img2dataset needs an environment of its own: `python -m venv DIR && DIR/bin/pip install img2dataset`.
"""

import argparse
import io
import json
import os
import random
import tarfile
import tempfile
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from itertools import islice
from pathlib import Path

from PIL import Image

from rezeptwerk.schemas.settings.data import ShardSettings
from rezeptwerk.warehouse.storage.capacity import available_cores
from tests.support.growing import real_recipes
from tests.support.measuring import Cost, measure, rezeptwerk

# The real photos are small, so a grid of them makes one of a portal's size with as much detail.
COLUMNS, ROWS, TILE = 5, 4, (256, 240)
PHOTOS_PER_PEER_SHARD = 500


class QuietFiles(SimpleHTTPRequestHandler):
    def log_message(self, *_: object) -> None:
        pass


class Server(ThreadingHTTPServer):
    request_queue_size = 256


@contextmanager
def served(folder: Path) -> Iterator[str]:
    with Server(("127.0.0.1", 0), partial(QuietFiles, directory=folder)) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        yield f"http://127.0.0.1:{server.server_port}"
        server.shutdown()


def make_photos(shared: Path, folder: Path, count: int) -> list[str]:
    paths = islice(sorted(shared.glob("data/photos/*/images/*")), 0, None, 10)
    tiles, chance = [Image.open(path).convert("RGB").resize(TILE) for path in paths], random.Random(1)
    for number in range(count):
        photo = Image.new("RGB", (COLUMNS * TILE[0], ROWS * TILE[1]))
        for place, tile in enumerate(chance.sample(tiles, COLUMNS * ROWS)):
            photo.paste(tile, (place % COLUMNS * TILE[0], place // COLUMNS * TILE[1]))
        photo.save(folder / f"{number}.jpg", quality=75)
    return [f"{number}.jpg" for number in range(count)]


def photos_in(folder: Path) -> int:
    sides = []
    for path in folder.rglob("*.tar"):
        with tarfile.open(path) as tar:
            files = (tar.extractfile(member) for member in tar if member.name.endswith(".jpg"))
            sides += [min(Image.open(io.BytesIO(file.read())).size) for file in files if file]
    assert set(sides) == {ShardSettings().photo_side}, set(sides)
    return len(sides)


def ours(shared: Path, folder: Path, photos: list[str]) -> tuple[int, list[Cost]]:
    """The stages `images` and `shards`, each as a command of its own, start-up included."""
    home, recipes = folder / "home", real_recipes(shared)
    rows = (json.dumps({**recipes[n], "images": [photo]}) + "\n" for n, photo in enumerate(photos))
    (folder / "recipes.jsonl").write_text("".join(rows))
    measure(rezeptwerk(home, "import", folder / "recipes.jsonl"))
    costs = {
        stage: measure(rezeptwerk(home, "build", "--set", "synonyms.enabled=false", "--until", stage))
        for stage in ("nutrition", "images", "split", "shards")
    }
    measure(rezeptwerk(home, "build", "--set", "synonyms.enabled=false"))
    return photos_in(home / "versions"), [costs["images"], costs["shards"]]


def peer(program: Path, folder: Path, photos: list[str]) -> tuple[int, list[Cost]]:
    os.environ |= {"NO_ALBUMENTATIONS_UPDATE": "1", "no_proxy": "127.0.0.1"}
    options = {
        "url_list": folder / "urls.txt",
        "output_folder": folder / "peer",
        "output_format": "webdataset",
        "image_size": ShardSettings().photo_side,
        "resize_mode": "keep_ratio",
        "encode_quality": ShardSettings().jpeg_quality,
        "processes_count": available_cores(),
        "thread_count": 8,
        "number_sample_per_shard": PHOTOS_PER_PEER_SHARD,
    }
    with served(folder) as address:
        (folder / "urls.txt").write_text("".join(f"{address}/{name}\n" for name in photos))
        serving = time.process_time()
        cost = measure([program, *(f"--{name}={value}" for name, value in options.items())])
        print(f"Serving and watching img2dataset took {time.process_time() - serving:.0f} s of CPU")
    return photos_in(folder / "peer"), [cost]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("shared", type=Path, help="the folder with the real recipes and photos")
    parser.add_argument("img2dataset", type=Path, help="the peer's program")
    parser.add_argument("--count", type=int, default=4000)
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as temporary:
        folder, rates = Path(temporary), []
        photos = make_photos(arguments.shared, folder, arguments.count)
        for name, (count, costs) in {
            "Rezeptwerk": ours(arguments.shared, folder, photos),
            "img2dataset": peer(arguments.img2dataset, folder, photos),
        }.items():
            rates.append(count / sum(cost.seconds for cost in costs))
            print(f"{name}: {count:,} photos, {rates[-1]:.0f} a second ({'; '.join(map(str, costs))})")
        print(f"{rates[0] / rates[1]:.1f} times the photos a second")


if __name__ == "__main__":
    main()
