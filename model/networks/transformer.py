"""A Transformer decoder. PyTorch's own has no key-value cache, and attends to one memory only."""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field

import torch
from torch import Tensor, nn
from torch.nn import functional

from rezeptwerk.model.config import NetworkConfig

MAX_SLICES = 4


@dataclass(frozen=True)
class Memory:
    """The vectors that a decoder reads by cross-attention, such as a photo's regions."""

    vectors: Tensor
    visible: Tensor | None = None
    """(batch, vectors); false for padding."""
    weights: list[Tensor] | None = None
    """If given, each layer adds its attention to this memory, as (batch, tokens, vectors)."""

    def repeat(self, times: int) -> "Memory":
        visible = None if self.visible is None else self.visible.repeat_interleave(times, 0)
        return Memory(self.vectors.repeat_interleave(times, 0), visible)


def concatenate(memories: Sequence[Memory]) -> Memory:
    visible = [
        m.vectors.new_ones(m.vectors.shape[:2], dtype=torch.bool) if m.visible is None else m.visible
        for m in memories
    ]
    return Memory(torch.cat([memory.vectors for memory in memories], dim=1), torch.cat(visible, dim=1))


@dataclass
class KVCache:
    """The keys and values of the tokens decoded so far. With a cache, a decoder takes one new token a
    call."""

    capacity: int
    length: int = 0
    memories: dict[nn.Module, Tensor] = field(default_factory=dict)
    tokens: dict[nn.Module, Tensor] = field(default_factory=dict)
    """Keys and values, as (2, batch, heads, capacity, width of a head)."""
    recurrent: tuple[Tensor, Tensor] | None = None
    """An LSTM's state."""

    def extend(self, owner: nn.Module, new: Tensor) -> Tensor:
        if owner not in self.tokens:
            self.tokens[owner] = new.new_empty(*new.shape[:-2], self.capacity, new.shape[-1])
        entry = self.tokens[owner]
        entry[..., self.length : self.length + 1, :] = new
        return entry[..., : self.length + 1, :]

    def reorder(self, parents: Tensor) -> None:
        """Continue each beam from its parent. Both belong to one photo, so their memories are the same."""
        moved = (parents != torch.arange(len(parents), device=parents.device)).nonzero()[:, 0]
        for entry in self.tokens.values():
            entry[:, moved, :, : self.length] = entry[:, parents[moved], :, : self.length]
        if self.recurrent is not None:
            self.recurrent = (self.recurrent[0][:, parents], self.recurrent[1][:, parents])


class Linear(nn.Linear):
    """A linear layer that splits the product of a single token into slices, so that it uses several
    threads."""

    def forward(self, input: Tensor) -> Tensor:
        if self.training or not input.is_cpu or input.shape[:-1] != (1, 1):
            return functional.linear(input, self.weight, self.bias)
        slices = math.gcd(self.out_features, MAX_SLICES)
        weights = self.weight.view(slices, -1, self.in_features).mT
        output = torch.baddbmm(self.bias.view(slices, 1, -1), input.expand(slices, 1, -1), weights)
        return output.view(1, 1, -1)


class Attention(nn.Module):
    def __init__(self, width: int, heads: int) -> None:
        super().__init__()
        self.heads = heads
        self.query = Linear(width, width)
        self.key_value = Linear(width, 2 * width)
        self.output = Linear(width, width)

    def attend_causally(self, states: Tensor, cache: KVCache | None) -> Tensor:
        keys_values = self._keys_values(states)
        if cache is not None:
            keys_values = cache.extend(self, keys_values)
        return self._attend(self._queries(states), keys_values, causal=cache is None)

    def cross_attend(self, states: Tensor, memory: Memory, cache: KVCache | None) -> Tensor:
        known = {} if cache is None else cache.memories
        if self not in known:
            known[self] = self._keys_values(memory.vectors)
        queries = self._queries(states)
        mask = None if memory.visible is None else memory.visible[:, None, None]
        if memory.weights is not None:
            # The fused kernel does not give its weights away.
            scores = (queries @ known[self][0].mT).float() / queries.shape[-1] ** 0.5
            scores = scores if mask is None else scores.masked_fill(~mask, -torch.inf)
            memory.weights.append(scores.softmax(3).mean(1))
        return self._attend(queries, known[self], mask=mask)

    def _queries(self, states: Tensor) -> Tensor:
        queries: Tensor = self.query(states)
        return queries.view(*states.shape[:2], self.heads, -1).transpose(1, 2)

    def _keys_values(self, source: Tensor) -> Tensor:
        projected: Tensor = self.key_value(source)
        return projected.view(*source.shape[:2], 2, self.heads, -1).permute(2, 0, 3, 1, 4)

    def _attend(
        self, queries: Tensor, keys_values: Tensor, *, mask: Tensor | None = None, causal: bool = False
    ) -> Tensor:
        keys, values = keys_values.unbind()
        mixed = functional.scaled_dot_product_attention(queries, keys, values, mask, is_causal=causal)
        output: Tensor = self.output(mixed.transpose(1, 2).flatten(2))
        return output


class Layer(nn.Module):
    def __init__(self, config: NetworkConfig, memories: int) -> None:
        super().__init__()
        self.norm_first = config.norm_first
        # Each group of memories has one sub-layer.
        numbers = list(range(memories))
        self.memory_groups = (
            [[number] for number in numbers] if config.attention == "sequential" else [numbers]
        )
        self.self_attention = Attention(config.width, config.heads)
        self.memory_attention = nn.ModuleList(Attention(config.width, config.heads) for _ in numbers)
        self.feed_forward = nn.Sequential(
            Linear(config.width, config.feed_forward),
            nn.ReLU(),
            Linear(config.feed_forward, config.width),
        )
        self.norms = nn.ModuleList(nn.LayerNorm(config.width) for _ in range(2 + len(self.memory_groups)))
        self.dropout = nn.Dropout(config.dropout)

    def forward(self, states: Tensor, memories: Sequence[Memory], cache: KVCache | None) -> Tensor:
        first, *middle, last = self.norms
        states = self._sublayer(states, first, self.self_attention.attend_causally, cache)
        for norm, group in zip(middle, self.memory_groups, strict=True):
            states = self._sublayer(states, norm, self._cross_attend, group, memories, cache)
        return self._sublayer(states, last, self.feed_forward)

    def _cross_attend(
        self, states: Tensor, group: list[int], memories: Sequence[Memory], cache: KVCache | None
    ) -> Tensor:
        """Attend to several memories and add the results, which equals projecting their concatenation."""
        first, *others = (
            Attention.cross_attend(self.memory_attention[number], states, memories[number], cache)  # type: ignore[arg-type]
            for number in group
        )
        return sum(others, first)

    def _sublayer(
        self, states: Tensor, norm: nn.Module, work: Callable[..., Tensor], *arguments: object
    ) -> Tensor:
        summed = states + self.dropout(work(norm(states) if self.norm_first else states, *arguments))
        output: Tensor = summed if self.norm_first else norm(summed)
        return output


class Decoder(nn.Module):
    def __init__(self, config: NetworkConfig, layers: int, memories: int = 1) -> None:
        super().__init__()
        self.layers = nn.ModuleList(Layer(config, memories) for _ in range(layers))
        self.norm = nn.LayerNorm(config.width) if config.norm_first else nn.Identity()

    def forward(self, states: Tensor, memories: Sequence[Memory], cache: KVCache | None = None) -> Tensor:
        for layer in self.layers:
            states = layer(states, memories, cache)
        if cache is not None:
            cache.length += 1
        output: Tensor = self.norm(states)
        return output
