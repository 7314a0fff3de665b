"""A writer with its tokenizer: it samples drafts, scores true recipes, and is stored in a run folder."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

import torch
from safetensors.torch import load_file, save_file
from torch import Tensor
from torch.nn import functional
from torch.nn.utils.rnn import pad_sequence

from rezeptwerk.model.config import MAX_PROMPT_TOKENS, WriterConfig
from rezeptwerk.model.data.recipes import Recipe
from rezeptwerk.model.data.vocabulary import END, PAD, TextVocabulary
from rezeptwerk.model.device import native_dtype, one_thread
from rezeptwerk.model.writer.attention import KVCache, packed_attention
from rezeptwerk.model.writer.network import WriterNetwork
from rezeptwerk.model.writer.tokens import STEPS, TITLE, RecipeTokenizer

WEIGHTS, WORDS = "writer.safetensors", "writer.json"
# Finished rows leave the batch once they are this share of it.
FINISHED_SHARE = 0.25
# Up to this many drafts times the squared width, a step of sampling is quickest on one core.
SMALL_PRODUCT = 2**22


class Prompt(NamedTuple):
    names: Sequence[str]
    is_exact: bool = False
    """The recipe must have just these names. Otherwise they are hints."""
    title_start: str = ""


@dataclass(frozen=True)
class Draft:
    recipe: Recipe
    bits_per_byte: float
    """How unlikely the writer finds its own text."""
    has_end: bool
    """False if the limit on tokens cut it off."""


@dataclass(frozen=True)
class Writer:
    config: WriterConfig
    tokenizer: RecipeTokenizer
    network: WriterNetwork

    @classmethod
    def untrained(cls, config: WriterConfig, tokenizer: RecipeTokenizer, device: torch.device) -> "Writer":
        network = WriterNetwork(len(tokenizer.text), config.layers, config.width, config.dropout)
        return cls(config, tokenizer, network.to(device))

    @classmethod
    def load(cls, run: Path, config: WriterConfig, text: TextVocabulary, device: torch.device) -> "Writer":
        with torch.device("meta"):
            network = WriterNetwork(len(text), config.layers, config.width, config.dropout)
        network.load_state_dict(load_file(run / WEIGHTS), assign=True)
        network.eval().to(device, native_dtype(device))
        return cls(config, RecipeTokenizer.load(text, run / WORDS), network)

    def save(self, run: Path) -> list[Path]:
        save_file(
            {name: value.bfloat16() for name, value in self.network.state_dict().items()}, run / WEIGHTS
        )
        self.tokenizer.save_words(run / WORDS)
        return [run / WEIGHTS, run / WORDS]

    @property
    def device(self) -> torch.device:
        return self.network.gain.device

    @torch.inference_mode()
    def sample(self, prompts: Sequence[Prompt], seed: int = 0) -> list[Draft]:
        """Write one draft for each prompt, all in one batch."""
        starts = [self.tokenizer.text.encode(prompt.title_start) for prompt in prompts]
        given = [
            torch.tensor([*self._prompt(prompt.names, prompt.is_exact), TITLE, *start])
            for prompt, start in zip(prompts, starts, strict=True)
        ]
        ids = pad_sequence(given, batch_first=True, padding_value=PAD, padding_side="left").to(self.device)
        with one_thread(when=len(ids) * self.config.width**2 <= SMALL_PRODUCT):
            written, log_probabilities = self._continue(ids, torch.Generator(self.device).manual_seed(seed))
        drafts = []
        for start, row, total in zip(starts, written.tolist(), log_probabilities.tolist(), strict=True):
            size = max(len(self.tokenizer.text.decode(row).encode()), 1)
            drafts.append(
                Draft(self.tokenizer.decode([*start, *row]), -total / math.log(2) / size, END in row)
            )
        return drafts

    @torch.inference_mode()
    def steps_loss(self, recipe: Recipe) -> tuple[float, int]:
        """Give the negative log-likelihood of the steps, given names, title and list, and their tokens."""
        [body] = self.tokenizer.encode([recipe])
        tokens = [*self._prompt(sorted(recipe.ingredients), is_exact=True), *body]
        ids, first = torch.tensor([tokens], device=self.device), tokens.index(STEPS)
        positions = torch.arange(len(tokens), device=self.device)[None]
        states = self.network(ids, positions, packed_attention(positions))[0, first:-1]
        loss = functional.cross_entropy(self.network.logits(states), ids[0, first + 1 :], reduction="sum")
        return loss.item(), len(states)

    def _prompt(self, names: Sequence[str], is_exact: bool) -> list[int]:
        return self.tokenizer.prompt(names, is_exact=is_exact)[:MAX_PROMPT_TOKENS]

    def _continue(self, ids: Tensor, generator: torch.Generator) -> tuple[Tensor, Tensor]:
        """Sample the tokens after prompts that are padded on the left, and sum their log-probabilities."""
        count, limit = len(ids), self.config.max_tokens
        # cuDNN's attention builds a kernel for each new length.
        torch.backends.cuda.enable_cudnn_sdp(False)
        cache = KVCache(self.config.layers, functional.pad(ids != PAD, (0, limit), value=True))
        positions = (ids != PAD).cumsum(1) - 1
        written, totals = ids.new_full((count, limit), PAD), torch.zeros(count, device=self.device)
        rows, is_done = torch.arange(count, device=self.device), ids.new_zeros(count, dtype=torch.bool)
        for place in range(limit):
            logits = self.network.logits(self.network(ids, positions, cache)[:, -1])
            # Much quicker than torch.multinomial on a CPU.
            cumulative = (logits / self.config.temperature).softmax(1).cumsum(1)
            draws = torch.rand(len(rows), 1, generator=generator, device=self.device) * cumulative[:, -1:]
            ids, positions = torch.searchsorted(cumulative, draws), positions[:, -1:] + 1
            written[rows, place] = ids[:, 0].masked_fill(is_done, PAD)
            totals[rows] += logits.log_softmax(1).gather(1, ids)[:, 0].masked_fill(is_done, 0)
            is_done |= ids[:, 0] == END
            if (done := int(is_done.sum())) == len(rows):
                break
            if done >= FINISHED_SHARE * len(rows):
                cache.keep(going := ~is_done)
                rows, ids, positions, is_done = rows[going], ids[going], positions[going], is_done[going]
        return written, totals
