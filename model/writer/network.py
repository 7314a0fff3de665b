"""The writer's network: a decoder-only Transformer.

It has rotary positions, RMS norm, normalised queries and keys, squared ReLU, no biases and tied embeddings.
"""

from collections.abc import Callable
from functools import partial

import torch
from torch import Tensor, nn
from torch.nn import functional

from rezeptwerk.model.config import HEAD_WIDTH

ROTARY_BASE = 10_000

Attend = Callable[[Tensor, Tensor, Tensor], Tensor]
"""Attention from queries, keys and values, each of shape (rows, heads, tokens, HEAD_WIDTH)."""


class WriterNetwork(nn.Module):
    def __init__(self, tokens: int, layers: int, width: int, dropout: float) -> None:
        super().__init__()
        self.embedding = nn.Embedding(tokens, width)
        nn.init.normal_(self.embedding.weight, std=0.02)
        self.blocks = nn.ModuleList(Block(width, dropout) for _ in range(layers))
        self.gain = nn.Parameter(torch.ones(width))

    def forward(self, ids: Tensor, positions: Tensor, attend: Attend) -> Tensor:
        """Compute the state after each token. `attend` is called once for each layer, in their order."""
        exponents = torch.arange(0, HEAD_WIDTH, 2, device=ids.device) / HEAD_WIDTH
        angles = positions[..., None, None] * ROTARY_BASE**-exponents
        states, cos, sin = _norm(self.embedding(ids)), angles.cos(), angles.sin()
        if torch.is_autocast_enabled(ids.device.type):
            # This halves the memory traffic between the matrix products.
            states = states.bfloat16()
        for block in self.blocks:
            states = block(states, cos, sin, attend)
        return _norm(states) * self.gain

    def logits(self, states: Tensor) -> Tensor:
        return functional.linear(states, self.embedding.weight).float()


class Block(nn.Module):
    def __init__(self, width: int, dropout: float) -> None:
        super().__init__()
        linear = partial(nn.Linear, bias=False)
        self.query_key_value, self.output = linear(width, 3 * width), linear(width, width)
        self.up, self.down = linear(width, 4 * width), linear(4 * width, width)
        self.dropout = nn.Dropout(dropout)
        # Each block starts out as the identity.
        nn.init.zeros_(self.output.weight)
        nn.init.zeros_(self.down.weight)

    def forward(self, states: Tensor, cos: Tensor, sin: Tensor, attend: Attend) -> Tensor:
        queries, keys, values = (
            self.query_key_value(_norm(states)).unflatten(2, (3, -1, HEAD_WIDTH)).unbind(2)
        )
        queries, keys = (_rotate(_norm(each), cos, sin).to(values.dtype) for each in (queries, keys))
        mixed = attend(queries.transpose(1, 2), keys.transpose(1, 2), values.transpose(1, 2))
        states = states + self.dropout(self.output(mixed.transpose(1, 2).flatten(2)))
        hidden = self.up(_norm(states)).relu()
        output: Tensor = states + self.dropout(self.down(hidden * hidden))
        return output


def _norm(vectors: Tensor) -> Tensor:
    return functional.rms_norm(vectors, vectors.shape[-1:], eps=1e-6)


def _rotate(vectors: Tensor, cos: Tensor, sin: Tensor) -> Tensor:
    first, second = vectors.chunk(2, dim=-1)
    return torch.cat([first * cos - second * sin, first * sin + second * cos], dim=-1)
