"""A pre-norm Transformer decoder. PyTorch's own has no key-value cache."""

from dataclasses import dataclass, field

from torch import Tensor, nn
from torch.nn import functional

from rezeptwerk.model.config import NetworkConfig


@dataclass(frozen=True)
class Memory:
    """What a decoder attends to besides its own tokens."""

    vectors: Tensor
    visible: Tensor | None = None
    """(batch, vectors); false for padding."""


@dataclass
class Cache:
    """The keys and values of a sequence so far. With one, a decoder takes a single new token a call."""

    capacity: int
    length: int = 0
    entries: dict[nn.Module, Tensor] = field(default_factory=dict)

    def extend(self, owner: nn.Module, new: Tensor) -> Tensor:
        if owner not in self.entries:
            self.entries[owner] = new.new_empty(*new.shape[:-2], self.capacity, new.shape[-1])
        entry = self.entries[owner]
        entry[..., self.length : self.length + 1, :] = new
        return entry[..., : self.length + 1, :]


class Attention(nn.Module):
    def __init__(self, width: int, heads: int) -> None:
        super().__init__()
        self.heads = heads
        self.query = nn.Linear(width, width)
        self.key_value = nn.Linear(width, 2 * width)
        self.output = nn.Linear(width, width)

    def to_earlier(self, states: Tensor, cache: Cache | None) -> Tensor:
        keys_values = self._project(states)
        if cache is not None:
            keys_values = cache.extend(self, keys_values)
        return self._attend(states, keys_values, causal=cache is None)

    def to_memory(self, states: Tensor, memory: Memory, cache: Cache | None) -> Tensor:
        entries = {} if cache is None else cache.entries
        if self not in entries:
            entries[self] = self._project(memory.vectors)
        mask = None if memory.visible is None else memory.visible[:, None, None]
        return self._attend(states, entries[self], mask=mask)

    def _project(self, source: Tensor) -> Tensor:
        """Keys and values, as (2, batch, heads, length, width of a head)."""
        projected: Tensor = self.key_value(source)
        return projected.view(*source.shape[:2], 2, self.heads, -1).permute(2, 0, 3, 1, 4)

    def _attend(
        self, states: Tensor, keys_values: Tensor, *, mask: Tensor | None = None, causal: bool = False
    ) -> Tensor:
        queries = self.query(states).unflatten(2, (self.heads, -1)).transpose(1, 2)
        keys, values = keys_values.unbind()
        mixed = functional.scaled_dot_product_attention(queries, keys, values, mask, is_causal=causal)
        output: Tensor = self.output(mixed.transpose(1, 2).flatten(2))
        return output


class Layer(nn.Module):
    def __init__(self, config: NetworkConfig) -> None:
        super().__init__()
        self.self_attention = Attention(config.width, config.heads)
        self.memory_attention = Attention(config.width, config.heads)
        self.feed_forward = nn.Sequential(
            nn.Linear(config.width, config.feed_forward),
            nn.ReLU(),
            nn.Linear(config.feed_forward, config.width),
        )
        self.norms = nn.ModuleList(nn.LayerNorm(config.width) for _ in range(3))
        self.dropout = nn.Dropout(config.dropout)

    def forward(self, states: Tensor, memory: Memory, cache: Cache | None) -> Tensor:
        first, second, third = self.norms
        states = states + self.dropout(self.self_attention.to_earlier(first(states), cache))
        states = states + self.dropout(self.memory_attention.to_memory(second(states), memory, cache))
        output: Tensor = states + self.dropout(self.feed_forward(third(states)))
        return output


class Decoder(nn.Module):
    def __init__(self, config: NetworkConfig, layers: int) -> None:
        super().__init__()
        self.layers = nn.ModuleList(Layer(config) for _ in range(layers))
        self.norm = nn.LayerNorm(config.width)

    def forward(self, states: Tensor, memory: Memory, cache: Cache | None = None) -> Tensor:
        for layer in self.layers:
            states = layer(states, memory, cache)
        if cache is not None:
            cache.length += 1
        output: Tensor = self.norm(states)
        return output
