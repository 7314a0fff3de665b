"""The attention functions that the writer's network is called with: for packed rows, and for decoding."""

from functools import partial

import torch
from torch import Tensor
from torch.nn import functional
from torch.nn.attention.flex_attention import create_block_mask, flex_attention

from rezeptwerk.model.writer.network import Attend


def packed_attention(positions: Tensor) -> Attend:
    """Let each token attend to those before it in its own recipe. `positions` start at 0 in each recipe."""
    rows, length = positions.shape

    def is_visible(row: Tensor, head: Tensor | None, query: Tensor, key: Tensor) -> Tensor:
        return (key <= query) & (key >= query - positions[row, query])

    if positions.is_cuda and torch.compiler.is_compiling():
        blocks = create_block_mask(is_visible, rows, None, length, length, positions.device)
        return partial(flex_attention, block_mask=blocks)
    if positions.is_cuda or torch.compiler.is_compiling():
        # FlexAttention needs the compiler, and has no backward pass on a CPU.
        row, place = (torch.arange(size, device=positions.device) for size in (rows, length))
        mask = is_visible(row[:, None, None, None], None, place[:, None], place)
        return partial(functional.scaled_dot_product_attention, attn_mask=mask)
    starts = (positions.flatten() == 0).nonzero()[:, 0]
    return partial(_attend_by_recipe, starts.diff(append=starts.new_tensor([rows * length])).tolist())


def _attend_by_recipe(lengths: list[int], *inputs: Tensor) -> Tensor:
    """Attend within one recipe at a time. On a CPU, plain products are twice as quick as the fused kernel."""
    rows, _, _, width = inputs[0].shape
    recipes = [each.transpose(0, 1).flatten(1, 2).split(lengths, 1) for each in inputs]
    future = inputs[0].new_full((max(lengths),) * 2, -torch.inf).triu(1)
    mixed = [
        torch.baddbmm(future[:length, :length], q, k.mT, alpha=width**-0.5).softmax(-1) @ v
        for length, q, k, v in zip(lengths, *recipes, strict=True)
    ]
    joined: Tensor = torch.cat(mixed, 1).unflatten(1, (rows, -1))
    return joined.transpose(0, 1)


class KVCache:
    """Attention for decoding. It keeps each layer's keys and values of the tokens so far."""

    def __init__(self, layers: int, is_token: Tensor) -> None:
        """`is_token` has the shape (rows, most tokens), and is false for the padding before a short
        prompt."""
        self._layers, self._is_token = layers, is_token
        self._stored: list[Tensor] = []
        self._layer = self._length = 0

    def __call__(self, queries: Tensor, keys: Tensor, values: Tensor) -> Tensor:
        rows, heads, count, width = keys.shape
        start, end = self._length, self._length + count
        # A CPU attends from one token several times faster in fp32 than in bf16.
        dtype = keys.dtype if keys.is_cuda else torch.float32
        if not start:
            self._stored.append(keys.new_empty(2, rows, heads, self._is_token.shape[1], width, dtype=dtype))
        stored = self._stored[self._layer][..., :end, :]
        stored[0, :, :, start:], stored[1, :, :, start:] = keys, values
        mask = self._is_token[:, None, None, :end]
        if count > 1:
            # Padding attends to itself, since a row of the mask must not be empty.
            place = torch.arange(end, device=keys.device)
            mask = (mask & (place <= place[start:, None])) | (place == place[start:, None])
        self._layer = (self._layer + 1) % self._layers
        if not self._layer:
            self._length = end
        mixed = functional.scaled_dot_product_attention(queries.to(dtype), stored[0], stored[1], mask)
        return mixed.to(keys.dtype)

    def keep(self, rows: Tensor) -> None:
        """Drop all other rows."""
        self._is_token = self._is_token[rows]
        for layer, old in enumerate(self._stored):
            new = self._stored[layer] = old.new_empty(2, len(self._is_token), *old.shape[2:])
            new[..., : self._length, :] = old[:, rows, :, : self._length]
