"""The runs of a home: one folder each, named by its id. The model knows what is in them."""

import json
import secrets
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from rezeptwerk.schemas.errors import InputError
from rezeptwerk.schemas.files import write_document
from rezeptwerk.warehouse.home import Home

SCORES_FORMAT = 1


@dataclass(frozen=True)
class Run:
    path: Path

    @property
    def id(self) -> str:
        return self.path.name

    def store_scores(self, split: str, scores: Mapping[str, Any]) -> None:
        write_document(self.path / f"scores-{split}.json", scores, format_version=SCORES_FORMAT)


@dataclass(frozen=True)
class RunStore:
    home: Home

    def new(self) -> Run:
        """An unused id. Its folder appears when training ends."""
        return Run(self.home.runs / secrets.token_hex(6))

    def all(self) -> list[Run]:
        """The finished runs, oldest first."""
        records = sorted(self.home.runs.glob("[!.]*/run.json"))
        return [Run(record.parent) for record in sorted(records, key=_created)]

    def resolve(self, reference: str | None) -> Run:
        """The run with this id or unique prefix, else the newest."""
        runs = self.all()
        if not runs:
            raise InputError(f"{self.home.root} holds no run yet. Train one with `rezeptwerk train`.")
        if reference is None:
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


def _created(record: Path) -> str:
    """The time in the record, since copying a home changes the files' own."""
    try:
        return str(json.loads(record.read_bytes())["created"])
    except (ValueError, KeyError, TypeError):
        # A damaged run must not block the others. Whoever opens it is told.
        return ""
