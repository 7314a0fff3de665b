"""SigLIP 2's text encoder, whose vectors lie in one space with its photos'. A run does not keep it."""

from collections.abc import Callable, Sequence
from functools import cache, partial
from pathlib import Path

import torch
from safetensors.torch import load_file
from timm.layers import GELUTanh
from timm.models.vision_transformer import Block
from tokenizers import Tokenizer
from torch import Tensor, nn
from torch.nn import functional

from rezeptwerk.common.errors import InputError
from rezeptwerk.model.config import HEAD_WIDTH
from rezeptwerk.model.device import native_dtype
from rezeptwerk.model.networks.conversion import text_tower

CAPTION = "ein foto von {}"

EmbedTexts = Callable[[Sequence[str]], Tensor]
"""Gives each text's vector, of length 1 and on the CPU."""


class TextTower(nn.Module):
    def __init__(self, weights: Path, tokenizer: Path, device: torch.device) -> None:
        super().__init__()
        state = text_tower(load_file(weights))
        if "embeddings.token_embedding.weight" not in state:
            raise InputError(f"{weights} holds no text encoder of SigLIP 2. Check train.overrides.")
        # 786 MB, of which a few rows are read, so it stays in the file.
        self._tokens = state.pop("embeddings.token_embedding.weight")
        self._places = state.pop("embeddings.position_embedding.weight")
        length, width = self._places.shape
        layers = sum(name.endswith("qkv.weight") for name in state)
        norm = partial(nn.LayerNorm, eps=1e-6)
        block = partial(Block, width, width // HEAD_WIDTH, qkv_bias=True, act_layer=GELUTanh)
        with torch.device("meta"):
            self.blocks = nn.Sequential(*(block(norm_layer=norm) for _ in range(layers)))  # type: ignore[arg-type]
            self.final_norm = norm(width)
            self.head = nn.Linear(width, len(state["head.bias"]))
        self.load_state_dict(state, assign=True)
        self.eval().to(device, native_dtype(device))
        self._tokenizer = Tokenizer.from_file(str(tokenizer))
        # It was trained on texts that are padded to its full length, and reads the last place.
        self._tokenizer.enable_padding(length=length)
        self._tokenizer.enable_truncation(length)

    @torch.no_grad()
    def forward(self, texts: Sequence[str]) -> Tensor:
        ids = torch.tensor([each.ids for each in self._tokenizer.encode_batch([t.lower() for t in texts])])
        states = self.blocks((self._tokens[ids] + self._places).to(self.head.weight))
        return functional.normalize(self.head(self.final_norm(states[:, -1])).float()).cpu()


def lazy_tower(weights: Path, tokenizer: Path, device: torch.device) -> EmbedTexts:
    """Give an encoder that loads its weights when it is first called."""
    load = cache(partial(TextTower, weights, tokenizer, device))
    return lambda texts: load()(texts)
