"""The shard folder: all that the model sees of a version.

index.json        the version's id, and a `Shard` for each tar file
vocabulary.json   the labels in the order of their ids, the other names of each, and each food's labels
*.tar             WebDataset; a sample is KEY.json, KEY.0.jpg, KEY.1.jpg and so on
texts-*.parquet   each split's recipes without a photo, with their labels, lines and steps

A version's samples hold `foods`, the names as parsed. Labels move with every week's counts, and each move
would store a whole shard of photos anew. An export's samples hold the labels, as `ingredients`.
"""

import hashlib
import io
import json
import tarfile
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import asdict, dataclass, field
from itertools import groupby
from pathlib import Path
from typing import TYPE_CHECKING, Any, TypedDict

from rezeptwerk.common.errors import InputError, RezeptwerkError
from rezeptwerk.common.files import read_document, write_document

if TYPE_CHECKING:
    import pyarrow as pa

SHARD_FORMAT = 1
TEXT_COLUMNS = ("recipe_id", "source", "title", "ingredients", "instructions", "steps")
TEXTS_PER_BATCH = 20_000


class Line(TypedDict):
    """One food of a recipe's ingredient list."""

    amount: float | None
    unit: str | None
    name: str


@dataclass(frozen=True)
class Sample:
    recipe_id: str
    source: str
    title: str
    ingredients: list[str]
    instructions: str
    photos: list[bytes]
    """JPEGs, upright and in RGB. In a tar file there is at least one."""
    lines: list[Line] | None = None
    steps: list[str] | None = None
    """Both are missing from the shards of releases 0.1.0 and 0.2.0."""


@dataclass(frozen=True)
class Shard:
    file: str
    split: str
    recipes: int
    photos: int
    sha256: str


def pack_shard(samples: Iterable[Sample], *, labelled: bool = True) -> bytes:
    """Return a tar file whose bytes depend on the samples alone."""
    buffer = io.BytesIO()
    with tarfile.open(fileobj=buffer, mode="w", format=tarfile.USTAR_FORMAT) as tar:
        for sample in samples:
            # WebDataset cuts a key at its first dot, and recipe ids may hold anything.
            key = hashlib.sha256(sample.recipe_id.encode()).hexdigest()[:24]
            text = {name: value for name, value in vars(sample).items() if name != "photos"}
            if not labelled:
                text["foods"] = text.pop("ingredients")
            members = {"json": json.dumps(text, ensure_ascii=False).encode()}
            members |= {f"{number}.jpg": photo for number, photo in enumerate(sample.photos)}
            for suffix, content in members.items():
                header = tarfile.TarInfo(f"{key}.{suffix}")
                header.size = len(content)
                tar.addfile(header, io.BytesIO(content))
    return buffer.getvalue()


@dataclass(frozen=True)
class ShardFolder:
    path: Path
    version: str
    shards: Sequence[Shard]
    vocabulary: Sequence[str]
    aliases: Mapping[str, Sequence[str]]
    labels: Mapping[str, Sequence[str]] = field(default_factory=dict)
    """What each food counts as. One that is missing has no label."""
    texts: Sequence[Shard] = ()
    """The files of the recipes without a photo."""

    @classmethod
    def open(cls, path: Path) -> "ShardFolder":
        if not (path / "index.json").is_file():
            raise InputError(f"{path} has no index.json. Give the `shards` folder of a version.")
        index = read_document(path / "index.json", format_version=SHARD_FORMAT)
        labels = read_document(path / "vocabulary.json", format_version=SHARD_FORMAT)
        shards, texts = ([Shard(**shard) for shard in index.get(key, ())] for key in ("shards", "texts"))
        names, aliases = labels["names"], labels["aliases"]
        return cls(path, index["version"], shards, names, aliases, labels.get("labels", {}), texts)

    def write_index(self) -> None:
        index = {
            "version": self.version,
            "shards": [asdict(shard) for shard in self.shards],
            "texts": [asdict(shard) for shard in self.texts],
        }
        write_document(self.path / "index.json", index, format_version=SHARD_FORMAT)
        labels = {"names": self.vocabulary, "aliases": self.aliases, "labels": self.labels}
        write_document(self.path / "vocabulary.json", labels, format_version=SHARD_FORMAT)

    def of_split(self, split: str) -> list[Shard]:
        return [shard for shard in self.shards if shard.split == split]

    def read(self, shard: Shard) -> Iterator[Sample]:
        return (sample for sample, _ in self.locate(shard))

    def locate(self, shard: Shard) -> Iterator[tuple[Sample, list[int]]]:
        """Yield each sample, and the offsets of its photos in the tar file."""
        content = self._checked_content(shard)
        with tarfile.open(fileobj=io.BytesIO(content)) as tar:
            for _, group in groupby(tar, key=lambda member: member.name.partition(".")[0]):
                members = list(group)
                text, *photos = (content[m.offset_data : m.offset_data + m.size] for m in members)
                yield self._sample(json.loads(text), photos), [m.offset_data for m in members[1:]]

    def read_texts(self, split: str, ids: Sequence[str] | None = None) -> Iterator[Sample]:
        """Yield the split's recipes without a photo: all of them, or those with these ids."""
        import pyarrow as pa
        import pyarrow.compute as pc

        wanted = pa.array(ids or (), pa.string())
        for batch in self.text_batches(split):
            rows = batch if ids is None else batch.filter(pc.is_in(batch["recipe_id"], wanted))
            yield from (Sample(**row, photos=[]) for row in rows.to_pylist())

    def text_batches(self, split: str, columns: Sequence[str] | None = None) -> Iterator["pa.RecordBatch"]:
        """Yield columns of the split's recipes without a photo, a batch at a time."""
        import pyarrow as pa
        import pyarrow.parquet as pq

        for shard in self.texts:
            if shard.split == split:
                file = pq.ParquetFile(pa.BufferReader(self._checked_content(shard)))
                yield from file.iter_batches(TEXTS_PER_BATCH, columns=columns)

    def _checked_content(self, shard: Shard) -> bytes:
        path = self.path / shard.file
        content = path.read_bytes()
        if hashlib.sha256(content).hexdigest() != shard.sha256:
            raise RezeptwerkError(f"{path} does not match its checksum. Copy or restore it again.")
        return content

    def _sample(self, text: dict[str, Any], photos: list[bytes]) -> Sample:
        if "foods" in text:
            labels = (label for food in text.pop("foods") for label in self.labels.get(food, ()))
            text["ingredients"] = list(dict.fromkeys(labels))
        return Sample(**text, photos=photos)
