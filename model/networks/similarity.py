"""A learnt image-text similarity: how close a photo's vector is to the one that a text predicts."""

from collections.abc import Sequence

import torch
from torch import Tensor, nn
from torch.nn import functional

# Against texts of unit length.
RIDGE = 1.0


class Similarity(nn.Module):
    """Ridge regression from a text's TF-IDF tokens to its photo's standardised vector. Unfitted, it is 0."""

    rarity: Tensor
    mean: Tensor
    weights: Tensor

    def __init__(self, tokens: int, length: int) -> None:
        super().__init__()
        self.register_buffer("rarity", torch.zeros(tokens))
        self.register_buffer("mean", torch.zeros(tokens))
        self.register_buffer("weights", torch.zeros(tokens, length))

    def fit(self, texts: Sequence[Sequence[int]], photos: Tensor) -> None:
        present = self._present(texts)
        self.rarity.copy_((len(texts) / present.sum(0).clamp_min(1)).log())
        self.mean.copy_(functional.normalize(present * self.rarity).mean(0))
        inputs = self._describe(texts)
        # The dual form: there are fewer recipes than a large vocabulary has tokens.
        gram = inputs @ inputs.T + RIDGE * torch.eye(len(texts), device=inputs.device)
        self.weights.copy_(inputs.T @ torch.cholesky_solve(photos, torch.linalg.cholesky(gram)))

    def forward(self, texts: Sequence[Sequence[int]], photos: Tensor) -> Tensor:
        """Give the cosine of each text with the photo in its row."""
        return functional.cosine_similarity(self._describe(texts) @ self.weights, photos)

    def _describe(self, texts: Sequence[Sequence[int]]) -> Tensor:
        return functional.normalize(self._present(texts) * self.rarity) - self.mean

    def _present(self, texts: Sequence[Sequence[int]]) -> Tensor:
        present = torch.zeros(len(texts), len(self.rarity))
        for row, ids in zip(present, texts, strict=True):
            row[list(ids)] = 1
        return present.to(self.rarity.device)
