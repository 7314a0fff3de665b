"""Fits the dish memory: the dish names, the network for titles, and a correction from the training photos."""

from collections.abc import Sequence

import torch
from scipy import sparse
from torch import Tensor
from torch.nn import functional

from rezeptwerk.common.progress import show_progress
from rezeptwerk.model.data.dishes import title_nouns
from rezeptwerk.model.data.recipes import Example, Recipe
from rezeptwerk.model.data.vocabulary import FIRST_NAME, IngredientVocabulary
from rezeptwerk.model.networks.dish_memory import DishMemory, TitleNetwork
from rezeptwerk.model.networks.recipe_model import RecipeModel
from rezeptwerk.model.networks.text_tower import CAPTION, EmbedTexts
from rezeptwerk.model.training.inputs import FeatureCache

# All are chosen on validation data. A common dish is the likelier one, and a name that is like all photos is
# not.
POPULARITY_WEIGHT, HUB_WEIGHT = 0.5, 0.5
RIDGE = 3.0
MAX_CORRECTING_PHOTOS = 20_000
TITLE_EPOCHS, TITLE_BATCH, TITLE_RATE = 4, 256, 2e-3
# A photo's vector is further from its title's than another title's would be.
TITLE_NOISE = 0.5


def fit_dish_memory(
    model: RecipeModel,
    dishes: Sequence[str],
    recipes: Sequence[Recipe],
    examples: Sequence[Example],
    cache: FeatureCache,
    embed: EmbedTexts,
) -> DishMemory:
    """Fit the memory. `recipes` are all training recipes, and `examples` those of them with a photo."""
    config = model.preset.dishes
    lists = model.names.matrix(recipe.ingredients for recipe in recipes)[:, FIRST_NAME:].astype("float32")
    members = IngredientVocabulary(dishes, {}).matrix(title_nouns(r.title) for r in recipes)[:, FIRST_NAME:]
    counts = torch.from_numpy(members.sum(0)).float()
    vectors = cache.text_vectors([CAPTION.format(name) for name in dishes], embed, "Encoding dish names")
    examples = examples[:: 1 + len(examples) // MAX_CORRECTING_PHOTOS]
    photos = functional.normalize(cache.whole_vectors([example.photos[0] for example in examples]))
    centre = photos.mean(0)

    memory = DishMemory(dishes, len(centre), lists.shape[1], config.temperature, has_titles=config.titles > 0)
    memory.vectors.copy_(vectors)
    memory.shares.copy_(_dense(members.T @ lists) / counts[:, None])
    memory.prior.copy_(POPULARITY_WEIGHT * counts.log() - HUB_WEIGHT * vectors @ centre / config.temperature)
    if memory.titles:
        every = -(-len(recipes) // config.titles)
        titles = [CAPTION.format(recipe.title) for recipe in recipes[::every]]
        _learn_titles(memory.titles, cache.text_vectors(titles, embed, "Encoding titles"), lists[::every])
        memory.titles.centre.copy_(centre)
    true = _dense(model.names.matrix(example.recipe.ingredients for example in examples)[:, FIRST_NAME:])
    _fit_correction(memory.eval(), photos, true)
    return memory.to(model.device)


def _learn_titles(network: TitleNetwork, vectors: Tensor, lists: sparse.csr_array) -> None:
    with torch.no_grad():
        network.centre.copy_(vectors.mean(0))
        network.output.weight.zero_()
        network.output.bias.copy_(torch.from_numpy(lists.mean(0)).logit(1e-5))
    batches = [rows for _ in range(TITLE_EPOCHS) for rows in torch.randperm(len(vectors)).split(TITLE_BATCH)]
    optimizer = torch.optim.AdamW(network.parameters(), weight_decay=0.05, fused=True)
    for step, rows in enumerate(show_progress("Learning from titles", batches, unit="steps")):
        progress = (step + 0.5) / len(batches)
        optimizer.param_groups[0]["lr"] = TITLE_RATE * min(10 * progress, 1 - progress)
        logits = network(vectors[rows], TITLE_NOISE)
        functional.binary_cross_entropy_with_logits(
            logits, _dense(lists[rows.numpy()]), reduction="sum"
        ).backward()
        optimizer.step()
        optimizer.zero_grad()


@torch.no_grad()
def _fit_correction(memory: DishMemory, photos: Tensor, true: Tensor) -> None:
    """Learn by ridge regression what the memory gets wrong about the training photos."""
    centre = photos.mean(0)
    errors, inputs = true - memory(photos), photos - centre
    weights = torch.linalg.solve(inputs.T @ inputs + RIDGE * torch.eye(len(centre)), inputs.T @ errors)
    memory.correction.load_state_dict({"weight": weights.T, "bias": errors.mean(0) - centre @ weights})


def _dense(matrix: sparse.csr_array) -> Tensor:
    return torch.from_numpy(matrix.toarray()).float()
