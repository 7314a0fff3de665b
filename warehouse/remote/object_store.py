"""Reads and writes files by key, in a folder or a bucket. A file appears whole or not at all."""

import re
import shutil
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path, PurePosixPath
from typing import Any, BinaryIO

import fsspec

from rezeptwerk.common.errors import InputError, RezeptwerkError
from rezeptwerk.common.files import atomic_file
from rezeptwerk.common.messages import printable

# The stores that can list, and that show an upload only once it is complete, with what to install for each.
PACKAGES = {"s3": "rezeptwerk[s3]", "gs": "gcsfs", "gcs": "gcsfs", "az": "adlfs", "abfs": "adlfs"}
# One slash is enough, since that is what a path library leaves of two.
URL_START = re.compile(r"([a-zA-Z][a-zA-Z0-9+.-]+):[:/]")


class MissingFileError(RezeptwerkError):
    pass


def is_url(address: str) -> bool:
    return bool(URL_START.match(address))


class ObjectStore:
    """A folder or a prefix in a bucket. The store's own library finds the credentials, as usual for it."""

    def __init__(self, address: str) -> None:
        if not address.strip():
            raise InputError("The remote is empty. Give a folder, or a URL such as s3://bucket/path.")
        path = address.removeprefix("file://")
        self.folder = None if is_url(path) else Path(path).expanduser().resolve()
        self.url = str(self.folder or _checked(address)).rstrip("/")
        protocol = "file" if self.folder else self.url.partition(":")[0]
        try:
            # Other homes write there too, so no listing may be remembered.
            self._files = fsspec.filesystem(protocol, use_listings_cache=False, skip_instance_cache=True)
        except ImportError as error:
            raise InputError(f"{self.url} needs a library: pip install '{PACKAGES[protocol]}'.") from error
        except ValueError as error:
            raise InputError(f"{self.url} cannot be opened: {error}") from error
        if self.folder and self.folder.is_file():
            raise InputError(f"{self.folder} is a file. A remote is a folder.")

    def url_of(self, key: str) -> str:
        return f"{self.url}/{key}"

    def top_names(self) -> set[str]:
        """Return the names of the files and folders at the top."""
        with self._using("") as url:
            found = self._files.find(url, maxdepth=1, withdirs=True)
        root = self._files._strip_protocol(self.url)
        return {PurePosixPath(path).name for path in found if path.rstrip("/") != root}

    def sizes(self, folder: str) -> dict[str, int]:
        """Return the size of each file in a folder by its name, including unfinished writes."""
        with suppress(MissingFileError), self._using(folder) as url:
            entries = self._files.ls(url, detail=True)
            return {PurePosixPath(e["name"]).name: e["size"] for e in entries if e["type"] != "directory"}
        return {}

    def read(self, key: str) -> bytes | None:
        with suppress(MissingFileError), self._using(key) as url:
            return bytes(self._files.cat_file(url))
        return None

    def open(self, key: str) -> BinaryIO:
        """Open a file without downloading it, to read only some parts of it."""
        with self._using(key) as url:
            file: BinaryIO = self._files.open(url, cache_type="none")
        return file

    def download(self, key: str, target: Path) -> None:
        with self._using(key) as url:
            self._files.get_file(url, str(target))

    def write(self, key: str, content: bytes) -> None:
        with self._using(key) as url:
            if self.folder:
                with atomic_file(self.folder / key) as scratch:
                    scratch.write_bytes(content)
            else:
                self._files.pipe_file(url, content)

    def upload(self, source: Path, key: str) -> None:
        with self._using(key) as url:
            if self.folder:
                with atomic_file(self.folder / key) as scratch:
                    shutil.copyfile(source, scratch)
            else:
                self._files.put_file(str(source), url)

    def delete(self, key: str) -> None:
        with suppress(MissingFileError), self._using(key) as url:
            self._files.rm_file(url)

    def call_s3(self, operation: str, **arguments: object) -> dict[str, Any]:
        """Call an operation of the S3 API on the store's bucket."""
        with self._using(""):
            return dict(self._files.call_s3(operation, Bucket=self.url.split("/")[2], **arguments))

    def key_in_bucket(self, key: str) -> str:
        return self.url_of(key).split("/", 3)[3]

    @contextmanager
    def _using(self, key: str) -> Iterator[str]:
        """Yield a key's URL, and translate any error, since each store's library has its own classes."""
        url = self.url_of(key).rstrip("/")
        try:
            yield url
        except Exception as error:
            cause = printable(getattr(error, "strerror", None) or error).rstrip(".") or type(error).__name__
            if isinstance(error, FileNotFoundError):
                raise MissingFileError(f"{url}: {cause}.") from error
            advice = "" if self.folder else " Check the store's credentials and endpoint."
            raise RezeptwerkError(f"{url}: {cause}.{advice} A repeated command goes on from here.") from error


def _checked(url: str) -> str:
    # Not repeated in the message, which may end up in a log.
    if "@" in url or "?" in url:
        raise InputError(
            "A remote's URL takes no user, password or query. Put credentials where the store's own tools "
            "find them, such as AWS_ACCESS_KEY_ID and AWS_SECRET_ACCESS_KEY, or ~/.aws/credentials."
        )
    scheme, _, rest = url.partition("://")
    steps = rest.rstrip("/").split("/")
    if scheme.lower() not in PACKAGES or "::" in url or {"", ".", ".."} & set(steps):
        raise InputError(
            f"{printable(url)} cannot be a remote. Give a folder, or a URL such as s3://bucket/path "
            "(also gs:// and az://)."
        )
    return f"{scheme.lower()}://{rest}"
