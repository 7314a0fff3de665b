"""Give `import` and `extract` input far past each of their limits, under a cap on memory and time.

python -m benchmarks.limits
"""

import gzip
import io
import json
import resource
import subprocess
import sys
import tarfile
import tempfile
import time
import zipfile
from pathlib import Path

from PIL import Image

from tests.support.measuring import rezeptwerk

MAX_SECONDS, MAX_GB = 30, 3
ROW = {"title": "Mus", "ingredients": ["2 Äpfel"], "instructions": "Die Äpfel kochen und pürieren. " * 5}
GOOD = json.dumps(ROW).encode() + b"\n"


def bomb(start: bytes, filling: bytes, end: bytes = b"") -> bytes:
    """Gzip that unpacks to 4 GiB, more than the cap."""
    middle = gzip.compress(filling * (2**24 // len(filling)))
    return gzip.compress(start) + middle * 256 + gzip.compress(end)


def with_huge_photo(folder: Path) -> bytes:
    with (folder / "huge.jpg").open("wb") as file:
        Image.new("RGB", (300, 200)).save(file, "JPEG")
        file.truncate(2**32)
    return json.dumps(ROW | {"images": ["huge.jpg"]}).encode()


def zip_bomb(name: str) -> bytes:
    content = io.BytesIO()
    with (
        zipfile.ZipFile(content, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as archive,
        archive.open(name, "w", force_zip64=True) as member,
    ):
        for _ in range(64):
            member.write(bytes(2**24))
    return content.getvalue()


def tar_header() -> bytes:
    member = tarfile.TarInfo("recipes.json")
    member.size = 2**32
    return member.tobuf()


def cases(folder: Path) -> dict[str, tuple[str, bytes]]:
    """By the file's name, the command and the content."""
    script = b'<script type="application/ld+json">'
    return {
        "line.jsonl.gz": ("import", bomb(GOOD + b'{"title": "', b"a", b'"}\n')),
        "cell.csv.gz": ("import", bomb(b'title,ingredients\nMus,Zimt\n"', b"a", b'",Salz\n')),
        "document.json.gz": ("import", bomb(b"[\n", b" \n")),
        "table.parquet.gz": ("import", bomb(b"PAR1", b"\0")),
        "page.html.gz": ("import", bomb(b"<!doctype html><html>", b"<p>a")),
        "archive.zip": ("import", zip_bomb("recipes.json")),
        "workbook.xlsx": ("import", zip_bomb("xl/workbook.xml")),
        "archive.tar.gz": ("import", bomb(tar_header(), b"\0")),
        "nesting.jsonl": ("import", GOOD + b"[" * 10**6 + b"\n"),
        "bad-rows.jsonl.gz": ("import", bomb(b"", b'{"a": 1}\n')),
        "photo.jsonl": ("import", with_huge_photo(folder)),
        "large.html": ("extract", b"<p>a" * 2**24),
        "deep.html": ("extract", b"<div>" * 10**6),
        "deep-json.html": ("extract", script + b"[" * 10**6 + b"</script>"),
    }


def ends_cleanly(command: str, path: Path) -> bool:
    started = time.monotonic()
    try:
        done = subprocess.run(
            rezeptwerk(path.with_name(f"home of {path.name}"), command, path),
            capture_output=True,
            text=True,
            timeout=MAX_SECONDS,
            preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_DATA, (MAX_GB << 30, MAX_GB << 30)),
        )
    except subprocess.TimeoutExpired:
        print(f"FAILED {path.name}: not done after {MAX_SECONDS} s")
        return False
    is_clear = done.returncode in (0, 1, 2) and "Traceback" not in done.stderr
    said = " ".join((done.stdout + done.stderr).replace(str(path.parent), "").split())[-150:]
    print(f"{'ok    ' if is_clear else 'FAILED'} {path.name}, {time.monotonic() - started:.1f} s: {said}")
    return is_clear


def main() -> int:
    with tempfile.TemporaryDirectory() as temporary:
        folder, failures = Path(temporary), 0
        for name, (command, content) in cases(folder).items():
            (folder / name).write_bytes(content)
            failures += not ends_cleanly(command, folder / name)
    return min(failures, 1)


if __name__ == "__main__":
    sys.exit(main())
