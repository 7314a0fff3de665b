"""Finds the training runs of a home. Each is a folder named by its id, whose files `model` writes."""

import json
import logging
import secrets
from collections.abc import Mapping
from dataclasses import dataclass
from functools import reduce
from operator import getitem
from pathlib import Path
from typing import Any
from urllib.parse import quote

from rezeptwerk.common.errors import InputError
from rezeptwerk.common.files import read_document, timestamp, write_document
from rezeptwerk.warehouse.home import Home

SCORES_FORMAT = 1
PROMOTION_FORMAT = 1

log = logging.getLogger(__name__)


@dataclass(frozen=True)
class Run:
    path: Path

    @property
    def id(self) -> str:
        return self.path.name

    @property
    def version(self) -> str:
        """The id of the version that it was trained on."""
        return _recorded(self, "version")

    @property
    def created(self) -> str:
        return _recorded(self, "created")

    @property
    def preset(self) -> str:
        return _recorded(self, "settings", "preset")

    @property
    def pull_file(self) -> Path:
        return self.path / "pulled.json"

    @property
    def is_pulled(self) -> bool:
        """Whether it was trained in another home, so that this one need not have its version."""
        return self.pull_file.exists()

    def scores(self, split: str) -> dict[str, Any] | None:
        path = self.path / f"scores-{split}.json"
        return read_document(path, format_version=SCORES_FORMAT) if path.is_file() else None

    def store_scores(self, split: str, scores: Mapping[str, Any]) -> None:
        write_document(self.path / f"scores-{split}.json", scores, format_version=SCORES_FORMAT)

    def report(self, split: str) -> Path:
        return self.path / f"report-{split}.html"

    @property
    def has_decision(self) -> bool:
        return (self.path / "promotion.json").is_file()

    def store_decision(self, decision: Mapping[str, Any]) -> None:
        write_document(self.path / "promotion.json", decision, format_version=PROMOTION_FORMAT)


@dataclass(frozen=True)
class RunStore:
    home: Home

    def unfinished(self, version: str, key: str) -> Path:
        """Return the folder in which a run is trained. `key` is a hash of all that decides its weights."""
        # A shard folder from elsewhere may call its version anything.
        return self.home.runs / f".training-{quote(version, safe='')[:64]}-{key}"

    def unfinished_on(self, version_id: str) -> list[Path]:
        return sorted(self.home.runs.glob(self.unfinished(version_id, "*").name))

    def finish(self, folder: Path) -> Run:
        """Give a trained run its id."""
        return Run(folder.rename(self.home.runs / secrets.token_hex(6)))

    def all(self) -> list[Run]:
        """List the finished runs, oldest first."""
        runs = [Run(record.parent) for record in sorted(self.home.runs.glob("[!.]*/run.json"))]
        # The time in the record, since copying a home changes the files' own.
        return sorted(runs, key=lambda run: run.created)

    def promoted(self) -> Run | None:
        if not self._pointer.is_file():
            return None
        wanted = read_document(self._pointer, format_version=PROMOTION_FORMAT).get("run")
        run = next((run for run in self.all() if run.id == wanted), None)
        if run is None:
            log.warning("The promoted run %r is gone from %s. Promote another.", wanted, self.home.runs)
        return run

    def promotion_time(self) -> str:
        return str(read_document(self._pointer, format_version=PROMOTION_FORMAT).get("promoted", ""))

    def promote(self, run: Run) -> None:
        pointer = {"run": run.id, "promoted": timestamp()}
        write_document(self._pointer, pointer, format_version=PROMOTION_FORMAT)

    @property
    def _pointer(self) -> Path:
        return self.home.runs / "promoted.json"

    def resolve(self, reference: str | None) -> Run:
        """Find a run by its id, a unique prefix, or `latest`. By default take the promoted or the latest
        run."""
        runs = self.all()
        if not runs:
            raise InputError(f"{self.home.root} holds no run yet. Train one with `rezeptwerk train`.")
        if reference is None:
            return self.promoted() or runs[-1]
        if reference == "latest":
            return runs[-1]
        exact = [run for run in runs if run.id == reference]
        matches = exact or [run for run in runs if reference and run.id.startswith(reference)]
        if not matches:
            newest = ", ".join(run.id for run in runs[:-6:-1])
            raise InputError(f"There is no run {reference!r}. Give one of these, newest first: {newest}.")
        if len(matches) > 1:
            ids = ", ".join(run.id for run in matches)
            raise InputError(f"{reference!r} begins several runs: {ids}. Give more of the id.")
        return matches[0]


def _recorded(run: Run, *keys: str) -> str:
    try:
        return str(reduce(getitem, keys, json.loads((run.path / "run.json").read_bytes())))
    except (ValueError, KeyError, TypeError):
        # A damaged run must not block the others. Whoever opens it is told.
        return ""
