"""Trains a writer on recipes."""

import logging
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

from rezeptwerk.common.errors import InputError
from rezeptwerk.model.data.recipes import Recipe
from rezeptwerk.model.data.vocabulary import IngredientVocabulary
from rezeptwerk.model.record import Epoch
from rezeptwerk.model.training.distributed import ProcessGroup
from rezeptwerk.model.training.trainer import Trainer
from rezeptwerk.model.writer.packing import Corpus
from rezeptwerk.model.writer.task import WriterTask
from rezeptwerk.model.writer.writer import Writer
from rezeptwerk.schemas.settings.training import TrainSettings

MAX_VALIDATION = 5000

log = logging.getLogger(__name__)


class WriterOutcome(NamedTuple):
    history: list[Epoch]
    too_long: int
    """The training recipes that were left out for their length."""
    recipes_per_second: list[float]
    """In each epoch that this process ran, with its validation."""


def train_writer(
    writer: Writer,
    names: IngredientVocabulary,
    training: Sequence[Recipe],
    validation: Sequence[Recipe],
    group: ProcessGroup,
    settings: TrainSettings,
    folder: Path,
) -> WriterOutcome:
    """Train it in place. Its last checkpoint stays in `folder`, so a run that resumes later does not repeat
    it."""
    limit, validation = writer.config.max_tokens, validation[:: 1 + len(validation) // MAX_VALIDATION]
    corpus, held_out = (Corpus(recipes, writer.tokenizer, names, limit) for recipes in (training, validation))
    if not corpus or not held_out:
        raise InputError(
            f"All {'validation' if corpus else 'training'} recipes are longer than {limit} tokens. Raise "
            "train.overrides.writer.max_tokens and train.overrides.writer.row_tokens."
        )
    log.info(
        "The writer learns from %s recipes, and leaves out %s that are longer than %d tokens",
        f"{len(corpus):,}",
        f"{corpus.too_long:,}",
        limit,
    )
    trainer = Trainer(WriterTask(writer, corpus, held_out, settings.max_steps), group, settings, folder)
    history = trainer.fit("Training the writer")
    if group.is_main:
        trainer.save()
    return WriterOutcome(
        history, corpus.too_long, [len(corpus) / seconds for seconds in trainer.epoch_seconds]
    )
