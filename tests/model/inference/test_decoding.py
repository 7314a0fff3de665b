from itertools import product

import pytest
import torch

from rezeptwerk.model.config import DecodingConfig
from rezeptwerk.model.data.vocabulary import END, END_OF_TITLE, FIRST_NAME, PAD, START
from rezeptwerk.model.inference.beam_search import beam_search
from rezeptwerk.model.inference.decoding import above_threshold, decode_ingredients, decode_text, decode_title
from rezeptwerk.model.networks.network import RecipeNetwork
from rezeptwerk.model.presets import vary
from tests.model.support import CPU, QUICK

SHAPE = (5, 16)
PLAIN = DecodingConfig(median_end=False, no_repeat=0, max_ingredients=7)
DECODER = {"ingredients": "decoder", "ingredient_layers": 2, "ingredient_input": "states"}
VARIANTS = {
    "thesis": DECODER | {"norm_first": False, "whole_photo": False, "tied_embeddings": False},
    "independent": DECODER | {"attention": "independent", "image_layers": 1},
    "sequential": {"attention": "sequential"},
    "title decoder": {"title_decoder": True},
    "lstm": {"instructions": "lstm", "ingredient_input": "none"},
}


def random_network(variant=DECODER, names=24):
    torch.manual_seed(0)
    config = vary(QUICK, network=variant).network
    network = RecipeNetwork(config, SHAPE, names, tokens=12).eval().requires_grad_(False)
    # With its first weights a network echoes its input; larger ones make it depend on all that came before.
    for parameter in network.parameters():
        if parameter.ndim > 1:
            parameter.normal_(std=0.3)
    return network


@pytest.fixture
def features():
    return torch.randn(6, *SHAPE, generator=torch.Generator().manual_seed(1))


def unpadded(ids):
    return [[token for token in row if token != PAD] for row in ids.tolist()]


def decode(network, features, beam=1, config=PLAIN):
    """The lists, the texts and, with a title decoder, the titles."""
    image = network.image(features)
    if network.config.ingredients == "decoder":
        lists = decode_ingredients(network.ingredients, image, config, beam)
    else:
        lists = above_threshold(
            network.ingredients.probabilities(image.features), 0.5, config.max_ingredients
        )
    context = network.context(image, lists)
    texts = decode_text(network, context, config, beam).ids[:, 0]
    titles = [decode_title(network, context, texts, config, beam)] if network.title else []
    return [unpadded(ids) for ids in (lists, texts, *titles)]


def search_without_cache(step, *arguments, **options):
    """Work out each step from the whole sequence, as training does."""
    whole = {}

    def swap_in_the_sequence(module, inputs):
        return (whole["ids"], *inputs[1:-1], None) if hasattr(module, "logits") else None

    def keep_the_last_state(module, _, states):
        return states[:, -1:] if hasattr(module, "logits") else None

    def uncached(ids, cache):
        whole["ids"] = ids
        scores = step(ids, cache)
        assert (cache.tokens, cache.memories, cache.recurrent) == ({}, {}, None)
        return scores

    hooks = torch.nn.modules.module
    with (
        hooks.register_module_forward_pre_hook(swap_in_the_sequence),
        hooks.register_module_forward_hook(keep_the_last_state),
    ):
        return beam_search(uncached, *arguments, **options)


@pytest.mark.parametrize("beam", [1, 3])
@pytest.mark.parametrize("variant", VARIANTS)
def test_cached_and_uncached_decoding_give_the_same_tokens(features, variant, beam, monkeypatch):
    network = random_network(VARIANTS[variant])
    cached = decode(network, features, beam)
    monkeypatch.setattr("rezeptwerk.model.inference.decoding.beam_search", search_without_cache)
    assert decode(network, features, beam) == cached
    assert len(set(map(tuple, cached[1]))) > 1


def test_a_beam_of_one_is_greedy(features):
    network = random_network()
    lists, texts = decode(network, features, beam=1)
    for photo, listed, text in zip(features, lists, texts, strict=True):
        ids = torch.tensor([listed if END in listed else [*listed, END]])
        names, (tokens,) = network(photo[None], ids, torch.tensor([text]), None)
        names[0, 0, END] = -torch.inf
        assert names[0].argmax(1).tolist()[: len(listed) - 1] == listed[1:]
        # Where the likeliest token is an ordinary one, only the end of a full title may take its place.
        for likeliest, written in zip(tokens[0].argmax(1).tolist(), text[1:], strict=True):
            assert likeliest <= END_OF_TITLE or written in (likeliest, END_OF_TITLE)


@pytest.mark.parametrize("alpha", [0, 0.6, 3])
def test_a_beam_that_holds_all_sequences_finds_the_best_by_the_length_penalty(alpha):
    table = torch.randn(4, 5, 5, generator=torch.Generator().manual_seed(2))
    table[..., [PAD, START]] = -torch.inf
    table = table.log_softmax(2)

    def score(ids):
        total = sum(table[place, ids[place], ids[place + 1]] for place in range(len(ids) - 1))
        return total / ((5 + len(ids) - 1) / 6) ** alpha

    ended = [[START, *body, END] for length in range(4) for body in product([3, 4], repeat=length)]
    sequences = ended + [[START, *body] for body in product([3, 4], repeat=4)]
    found = beam_search(
        lambda ids, _: table[ids.shape[1] - 1, ids[:, -1]], 1, CPU, beam=len(sequences), limit=4, alpha=alpha
    )
    assert unpadded(found.ids[0]) == sorted(sequences, key=score, reverse=True)


@pytest.mark.parametrize("beam", [1, 2])
def test_a_recipe_does_not_depend_on_its_batch(features, beam):
    network = random_network(DECODER | {"title_decoder": True})
    together = decode(network, features, beam)
    for row in range(3):
        assert decode(network, features[row : row + 1], beam) == [[ids[row]] for ids in together]


@pytest.mark.parametrize("median_end", [False, True])
@pytest.mark.parametrize(("names", "end_bias", "expected"), [(24, -99, 7), (6, -99, 3), (24, 99, 1)])
def test_a_list_has_no_repeats_and_keeps_its_bounds(features, names, end_bias, expected, median_end):
    network = random_network(names=names)
    network.ingredients.head.bias[END] = end_bias
    config = DecodingConfig(max_ingredients=7, median_end=median_end)
    for row in decode_ingredients(network.ingredients, network.image(features), config, beam=2).tolist():
        listed = [number for number in row if number >= FIRST_NAME]
        assert len(listed) == len(set(listed)) == expected


def test_a_list_goes_on_while_all_names_together_outweigh_its_end(features):
    network = random_network(names=103)
    network.ingredients.head.weight.zero_()
    network.ingredients.head.bias.zero_()[END] = torch.tensor(25).log()
    # END is the likeliest id at every step, with a chance of about 0.2. 0.8³ is above a half, 0.8⁴ below.
    ids = decode_ingredients(network.ingredients, network.image(features), DecodingConfig(), 1)
    assert (ids >= FIRST_NAME).sum(1).tolist() == [4] * len(features)


def test_the_detector_lists_the_likeliest_names_and_asks_less_of_an_unsure_photo():
    # The best expected F1 is 0.87, 0.45 and 0.75, so a chance of 0.2 is enough only in the second list.
    chances = torch.tensor([[0.2, 0.9, 0, 0.8], [0.1, 0.2, 0.3, 0.4], [0.5, 0.6, 0.7, 0.8]])
    lists = [[START, 4, 6], [START, 6, 5, 4], [START, 6, 5, 4]]
    assert unpadded(above_threshold(chances, 0.4, limit=3)) == lists
    assert unpadded(above_threshold(chances, 9, limit=3)) == [row[:2] for row in lists]


def test_text_has_one_title_and_no_repeated_run(features):
    network = random_network()

    def has_repeats(no_repeat):
        rows = decode(network, features, config=DecodingConfig(no_repeat=no_repeat))[1]
        assert all(row.count(START) == row.count(END_OF_TITLE) == 1 for row in rows)
        runs = [list(zip(row, row[1:], row[2:], strict=False)) for row in rows]
        return any(len(set(run)) < len(run) for run in runs)

    assert has_repeats(no_repeat=0)
    assert not has_repeats(no_repeat=3)


def test_training_bars_the_names_that_came_before(features):
    logits, _ = random_network(names=7)(features[:1], torch.tensor([[START, 5, 4, END]]), None, None)
    allowed = [row.nonzero().flatten().tolist() for row in logits[0].isfinite()]
    assert allowed == [[END, 3, 4, 5, 6], [END, 3, 4, 6], [END, 3, 6]]


@pytest.mark.parametrize("variant", VARIANTS)
def test_the_text_depends_on_the_image_and_the_ingredients_but_not_on_padding(features, variant):
    network, text = random_network(VARIANTS[variant]), torch.tensor([[START, 4, 5]])

    def logits(photo, *ids):
        return torch.cat(network(features[photo : photo + 1], torch.tensor([[START, *ids]]), text, text)[1])

    assert torch.allclose(logits(0, 4, END), logits(0, 4, END, PAD, PAD), atol=1e-5)
    assert torch.allclose(logits(0, 4, END), logits(0, 5, END), atol=1e-3) == (variant == "lstm")
    assert not torch.allclose(logits(0, 4, END), logits(1, 4, END), atol=1e-3)
