"""The stages in the order in which they run. The DAG reads this list, so it imports nothing heavy."""

from importlib import import_module
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from rezeptwerk.schemas.stage import Stage

STAGE_MODULES = {
    "text": "rezeptwerk.cleaning.text.stage",
    "parse": "rezeptwerk.cleaning.ingredients.stage",
    "compounds": "rezeptwerk.cleaning.names.compounds",
    "nouns": "rezeptwerk.cleaning.names.nouns",
    "stems": "rezeptwerk.cleaning.names.stems",
    "typos": "rezeptwerk.cleaning.names.typos",
    "synonyms": "rezeptwerk.cleaning.names.synonyms",
    "nutrition": "rezeptwerk.cleaning.nutrition.stage",
    "images": "rezeptwerk.cleaning.images.stage",
    "rules": "rezeptwerk.cleaning.dataset.rules",
    "duplicates": "rezeptwerk.cleaning.duplicates.stage",
    "filters": "rezeptwerk.cleaning.dataset.filters",
    "split": "rezeptwerk.cleaning.dataset.split",
    "shards": "rezeptwerk.cleaning.dataset.shards",
}


def load_stage(name: str) -> "Stage":
    stage: Stage = import_module(STAGE_MODULES[name]).STAGE
    return stage


def load_stages() -> list["Stage"]:
    return [load_stage(name) for name in STAGE_MODULES]
