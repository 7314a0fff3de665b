"""Time `thesis-b` on a full recipe, with its key-value cache and without.

python benchmarks/decoding_cache.py HOME/versions/ID/shards
"""

import argparse
import time
from pathlib import Path
from statistics import median

import torch
from torch import Tensor
from untrained_model import untrained

from rezeptwerk.model.presets import PRESETS
from rezeptwerk.model.recipe_model import RecipeModel
from rezeptwerk.model.recipes import Example
from rezeptwerk.model.transformer import Cache
from rezeptwerk.model.vocabulary import END, START


@torch.no_grad()
def decode(model: RecipeModel, example: Example, names: int, tokens: int, *, cached: bool) -> list[int]:
    """From the photo to the last token. An untrained network does not know when to stop, so it is told."""
    network = model.network
    image = network.image(model.backbone.encode([example.photos[0].read()]))

    def extended(ids: Tensor, logits: Tensor) -> Tensor:
        logits[..., : END + 1] = -torch.inf
        return torch.cat([ids, logits.argmax(2)], dim=1)

    listed = text = torch.tensor([[START]])
    cache = Cache(names) if cached else None
    for _ in range(names):
        states = network.ingredients(
            listed[:, -1:] if cached else listed, image.regions, image.summary, cache
        )
        listed = extended(listed, network.ingredients.logits(states[:, -1:], listed))
    context, cache = network.context(image, listed), Cache(tokens) if cached else None
    for _ in range(tokens):
        states = network.instructions(text[:, -1:] if cached else text, context, cache)
        text = extended(text, network.instructions.logits(states[:, -1:]))
    return [*listed[0].tolist(), *text[0].tolist()]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("shards", type=Path)
    parser.add_argument("--rounds", type=int, default=3)
    arguments = parser.parse_args()
    model, examples = untrained(arguments.shards, PRESETS["thesis-b"], torch.device("cpu"))
    model.trainable().eval()
    recipes = [example.recipe for example in examples]
    names = round(sum(len(recipe.ingredients) for recipe in recipes) / len(recipes))
    tokens = round(
        sum(len(model.text.encode(f"{r.title} {r.instructions}")) + 2 for r in recipes) / len(recipes)
    )
    print(f"The mean recipe has {names} ingredients and {tokens} tokens, from {len(model.text):,}.")

    seconds: dict[bool, list[float]] = {True: [], False: []}
    for example in examples[: arguments.rounds]:
        written = []
        for cached, times in seconds.items():
            started = time.process_time()
            written.append(decode(model, example, names, tokens, cached=cached))
            times.append(time.process_time() - started)
        if written[0] != written[1]:
            raise SystemExit("The two ways wrote different tokens.")
    ours, peer = map(median, seconds.values())
    print(f"CPU seconds: {ours:.2f} with the cache, {peer:.2f} without: {peer / ours:.1f}x (target 5x)")


if __name__ == "__main__":
    main()
