"""Leaves out the training photos that do not show their recipe, by SigLIP 2's cosine with a caption."""

import logging
from collections import Counter
from collections.abc import Sequence
from dataclasses import replace

from torch.nn import functional

from rezeptwerk.common.errors import InputError
from rezeptwerk.model.data.recipes import Example
from rezeptwerk.model.networks.text_tower import CAPTION, EmbedTexts
from rezeptwerk.model.training.inputs import FeatureCache

# The first foods tell what a title such as `Malibu Sunset` does not.
CAPTION_FOODS = 4
# Of fewer photos, most can miss by chance.
MIN_PHOTOS_OF_SOURCE = 10
RECIPES_PER_CHUNK = 50_000

log = logging.getLogger(__name__)


def with_fitting_photos(
    examples: Sequence[Example], cache: FeatureCache, embed: EmbedTexts, min_cosine: float
) -> list[Example]:
    """Give each example with only the photos that fit it. Stop if most photos of a source do not."""
    checked = []
    for first in range(0, len(examples), RECIPES_PER_CHUNK):
        chunk = examples[first : first + RECIPES_PER_CHUNK]
        captions = cache.text_vectors([_caption(example) for example in chunk], embed, "Checking photos")
        for example, caption in zip(chunk, captions, strict=True):
            cosines = (functional.normalize(cache.whole_vectors(example.photos)) @ caption).tolist()
            photos = [
                photo for photo, cosine in zip(example.photos, cosines, strict=True) if cosine >= min_cosine
            ]
            checked.append(replace(example, photos=photos))
    given, kept = (Counter(e.source for e in each for _ in e.photos) for each in (examples, checked))
    for source, count in given.items():
        if kept[source] < count / 2 and (count >= MIN_PHOTOS_OF_SOURCE or not kept):
            raise InputError(
                f"{count - kept[source]:,} of the {count:,} training photos of the source {source} do "
                "not show "
                "their recipe. Were photos and recipes mixed up? Retract that batch and build again, "
                "or train "
                "on them all with train.overrides.dishes.min_cosine=-1."
            )
    if left_out := given.total() - kept.total():
        log.info(
            "Leaving out %d of %d training photos, which do not fit their recipe", left_out, given.total()
        )
    return checked


def _caption(example: Example) -> str:
    recipe = example.recipe
    return CAPTION.format(f"{recipe.title} mit {', '.join(recipe.ingredients[:CAPTION_FOODS])}")
