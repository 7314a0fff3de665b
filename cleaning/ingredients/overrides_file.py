"""The user's overrides file, read once so that a whole build sees one state of it."""

import tomllib
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from rezeptwerk.cleaning.ingredients.lexicon.catalog import Lexicon, load_lexicon
from rezeptwerk.cleaning.ingredients.lexicon.overrides import parse_overrides
from rezeptwerk.common.errors import InputError


@dataclass(frozen=True)
class OverridesFile:
    text: str = ""
    origin: str = ""

    @classmethod
    def read(cls, path: Path) -> "OverridesFile":
        """Read and validate the file. A missing one counts as empty."""
        if not path.is_file():
            return cls()
        try:
            text = path.read_text(encoding="utf-8-sig")
        except UnicodeDecodeError as error:
            raise InputError(
                f"{path}, byte {error.start}: this is not UTF-8. Save the file as UTF-8."
            ) from error
        parse_overrides(text, str(path))
        return cls(text, str(path))

    @property
    def content(self) -> dict[str, Any]:
        """The entries, without comments, layout and empty parts."""
        return {key: value for key, value in tomllib.loads(self.text).items() if value and key != "format"}

    def lexicon(self) -> Lexicon:
        """Load the lexicon with these overrides. Without any, it is the shipped lexicon itself."""
        return load_lexicon(parse_overrides(self.text, self.origin)) if self.content else load_lexicon()
