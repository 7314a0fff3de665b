import pytest
import torch

from rezeptwerk.model import decoding
from rezeptwerk.model.config import DecodingConfig
from rezeptwerk.model.network import RecipeNetwork
from rezeptwerk.model.vocabulary import END, END_OF_TITLE, FIRST_NAME, PAD, START
from tests.model.support import NETWORK

SHAPE = (5, 16)


def random_network(names=24):
    torch.manual_seed(0)
    network = RecipeNetwork(NETWORK, SHAPE, names, tokens=12).eval().requires_grad_(False)
    # With its first weights a network echoes its input; larger ones make it depend on all that came before.
    for parameter in network.parameters():
        if parameter.ndim > 1:
            parameter.normal_(std=0.3)
    return network


@pytest.fixture
def features():
    return torch.randn(12, *SHAPE, generator=torch.Generator().manual_seed(1))


def unpadded(ids):
    return [[token for token in row if token != PAD] for row in ids.tolist()]


def forget_the_cache(decoder):
    """Make a decoder work out each step from the whole sequence."""
    forward, seen = decoder.forward, []

    def uncached(ids, memory, cache=None):
        if cache is None:
            return forward(ids, memory)
        seen.append(ids)
        return forward(torch.cat(seen, dim=1), memory)[:, -1:]

    decoder.forward = uncached


def test_cached_and_uncached_decoding_give_the_same_tokens(features):
    network = random_network()
    cached = decoding.decode(network, features, DecodingConfig())
    forget_the_cache(network.ingredients)
    forget_the_cache(network.instructions)
    for ours, plain in zip(cached, decoding.decode(network, features, DecodingConfig()), strict=True):
        assert ours.tolist() == plain.tolist()
        assert len({len(row) for row in unpadded(ours)}) > 1


def test_a_recipe_does_not_depend_on_its_batch(features):
    network = random_network()
    together = [unpadded(ids) for ids in decoding.decode(network, features, DecodingConfig())]
    for row in range(len(features)):
        alone = decoding.decode(network, features[row : row + 1], DecodingConfig())
        assert [unpadded(ids)[0] for ids in alone] == [ids[row] for ids in together]


@pytest.mark.parametrize(("names", "end_bias", "expected"), [(24, -99, 7), (6, -99, 3), (24, 99, 1)])
def test_a_list_has_no_repeats_and_keeps_its_bounds(features, names, end_bias, expected):
    network = random_network(names)
    network.ingredients.head.bias[END] = end_bias
    ids = decoding.decode_ingredients(network, network.image(features), limit=7)
    for row in ids.tolist():
        listed = [number for number in row if number >= FIRST_NAME]
        assert len(listed) == len(set(listed)) == expected


def test_a_list_goes_on_while_all_names_together_outweigh_its_end(features):
    network = random_network(names=103)
    network.ingredients.head.weight.zero_()
    network.ingredients.head.bias.zero_()[END] = torch.tensor(25).log()
    # END is the likeliest id at every step, with a chance of about 0.2. 0.8³ is above a half, 0.8⁴ below.
    ids = decoding.decode_ingredients(network, network.image(features), limit=19)
    assert (ids >= FIRST_NAME).sum(1).tolist() == [4] * len(features)


def test_text_has_one_title_and_no_repeated_run(features):
    network = random_network()

    def has_repeats(no_repeat):
        rows = unpadded(decoding.decode(network, features, DecodingConfig(no_repeat=no_repeat))[1])
        assert all(row.count(START) == row.count(END_OF_TITLE) == 1 for row in rows)
        runs = [list(zip(row, row[1:], row[2:], strict=False)) for row in rows]
        return any(len(set(run)) < len(run) for run in runs)

    assert has_repeats(no_repeat=0)
    assert not has_repeats(no_repeat=3)


def test_training_bars_the_names_that_came_before(features):
    lists, text = torch.tensor([[START, 5, 4, END]]), torch.tensor([[START, 4, END]])
    logits, _ = random_network(names=7)(features[:1], lists, text)
    allowed = [row.nonzero().flatten().tolist() for row in logits[0].isfinite()]
    assert allowed == [[END, 3, 4, 5, 6], [END, 3, 4, 6], [END, 3, 6]]


def test_the_text_depends_on_the_image_and_the_ingredients_but_not_on_padding(features):
    network, text = random_network(), torch.tensor([[START, 4, 5]])

    def logits(photo, *ids):
        return network(features[photo : photo + 1], torch.tensor([[START, *ids]]), text)[1]

    assert torch.allclose(logits(0, 4, END), logits(0, 4, END, PAD, PAD), atol=1e-5)
    assert not torch.allclose(logits(0, 4, END), logits(0, 5, END), atol=1e-3)
    assert not torch.allclose(logits(0, 4, END), logits(1, 4, END), atol=1e-3)
