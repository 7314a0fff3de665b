"""The networks that write text: a Transformer, and Show and Tell's LSTM."""

from dataclasses import dataclass

import torch
from torch import Tensor, nn

from rezeptwerk.model.config import NetworkConfig
from rezeptwerk.model.networks.transformer import Decoder, KVCache, Linear, Memory


@dataclass(frozen=True)
class Conditioning:
    """The photo and ingredients that a decoder writes a text for."""

    memories: list[Memory]
    summary: Tensor
    """(batch, 1, width), added to each token."""

    def repeat(self, times: int) -> "Conditioning":
        return Conditioning(
            [m.repeat(times) for m in self.memories], self.summary.repeat_interleave(times, 0)
        )


class TextDecoder(nn.Module):
    """Base class of the text decoders. `forward` gives states, and `logits` scores the token after each."""

    def __init__(self, config: NetworkConfig, size: int) -> None:
        super().__init__()
        self.scale = config.width**0.5
        self.embedding = nn.Embedding(size, config.width)
        nn.init.normal_(self.embedding.weight, std=0.5 / self.scale)
        self.dropout = nn.Dropout(config.dropout)
        self.head = None if config.tied_embeddings else Linear(config.width, size)

    def logits(self, states: Tensor) -> Tensor:
        logits: Tensor = states @ self.embedding.weight.T if self.head is None else self.head(states)
        return logits.float()


class TransformerText(TextDecoder):
    positions: Tensor

    def __init__(self, config: NetworkConfig, size: int, layers: int, memories: int) -> None:
        super().__init__(config, size)
        self.register_buffer("positions", _sinusoids(config.max_tokens, config.width), persistent=False)
        self.decoder = Decoder(config, layers, memories)

    def forward(self, ids: Tensor, context: Conditioning, cache: KVCache | None = None) -> Tensor:
        first = 0 if cache is None else cache.length
        inputs = self.embedding(ids) * self.scale + self.positions[first : first + ids.shape[1]]
        states: Tensor = self.decoder(self.dropout(inputs + context.summary), context.memories, cache)
        return states


class RecurrentText(TextDecoder):
    """Show and Tell: the photo's vector is the LSTM's first input, and is not shown again."""

    def __init__(self, config: NetworkConfig, size: int) -> None:
        super().__init__(config, size)
        self.lstm = nn.LSTM(config.width, config.width, config.instruction_layers, batch_first=True)
        self.norm = nn.LayerNorm(config.width)

    def forward(self, ids: Tensor, context: Conditioning, cache: KVCache | None = None) -> Tensor:
        before = None if cache is None else cache.recurrent
        inputs = self.embedding(ids) * self.scale
        if before is None:
            inputs = torch.cat([context.summary, inputs], dim=1)
        outputs, after = self.lstm(self.dropout(inputs), before)
        if cache is not None:
            cache.recurrent = after
        states: Tensor = self.norm(self.dropout(outputs[:, -ids.shape[1] :]))
        return states


def _sinusoids(length: int, width: int) -> Tensor:
    angles = torch.arange(length)[:, None] / 10_000 ** (torch.arange(0, width, 2) / width)
    return torch.cat([angles.sin(), angles.cos()], dim=1)
