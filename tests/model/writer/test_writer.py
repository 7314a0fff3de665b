import numpy as np
import pytest
import torch
from hypothesis import given
from hypothesis import strategies as st
from torch.nn import functional

from rezeptwerk.model.data.recipes import Recipe
from rezeptwerk.model.data.vocabulary import END, PAD, IngredientVocabulary, names_by_frequency
from rezeptwerk.model.presets import vary
from rezeptwerk.model.writer.attention import packed_attention
from rezeptwerk.model.writer.muon import Muon
from rezeptwerk.model.writer.packing import Corpus, PackedEpoch, pack
from rezeptwerk.model.writer.task import WriterTask
from rezeptwerk.model.writer.tokens import EXACT, HINT, TITLE, RecipeTokenizer
from rezeptwerk.model.writer.writer import Prompt, Writer
from tests.model.support import CPU, DISHES, WRITING, dish

RECIPES = list(DISHES.values()) * 12
TOKENIZER = RecipeTokenizer.fit(RECIPES, 400)
NAMES = IngredientVocabulary(names_by_frequency(RECIPES), {})
CORPUS = Corpus(RECIPES, TOKENIZER, NAMES, 64)


def random_writer(**changes):
    torch.manual_seed(0)
    writer = Writer.untrained(vary(WRITING, writer=changes).writer, TOKENIZER, CPU)
    with torch.no_grad():
        for parameter in writer.network.blocks.parameters():
            parameter.normal_(std=0.2)
    return writer


def sequences(batch):
    """Cut packed rows into their recipes, each as its ids and targets."""
    starts = (batch.positions.flatten() == 0).nonzero()[1:, 0].tolist()
    pieces = zip(*(each.flatten().tensor_split(starts) for each in (batch.ids, batch.targets)), strict=True)
    return [(ids, targets) for ids, targets in pieces if ids[0] != PAD]


@given(
    st.lists(
        st.tuples(
            st.none() | st.integers(1, 99_999).map(lambda hundredths: hundredths / 100),
            st.sampled_from([None, "g", "EL"]),
            st.sampled_from(["Ei", "rote Zwiebel", "Mehl Type 405", "<end>", "Crème fraîche"]),
        ),
        min_size=1,
        unique_by=lambda line: line[2],
    )
)
def test_a_recipe_survives_its_tokens(lines):
    recipe = dish("Eier à la <title>", lines, "Bei 180 °C backen.", "½ Stunde ruhen lassen 🍰")
    [ids] = TOKENIZER.encode([recipe])
    read = TOKENIZER.decode(ids[1:])
    assert (read.title, read.lines, read.steps) == (recipe.title, recipe.lines, recipe.steps)


@given(st.lists(st.integers(0, len(TOKENIZER.text) - 1)))
def test_any_tokens_give_lines_with_names(ids):
    assert all(line.name for line in TOKENIZER.decode(ids).lines)


@given(st.lists(st.integers(1, 100)))
def test_packing_places_each_recipe_once_within_its_row(lengths):
    rows = pack(range(len(lengths)), lengths, 100)
    assert sorted(item for row in rows for item in row) == list(range(len(lengths)))
    assert all(sum(lengths[item] for item in row) <= 100 for row in rows)


def test_packing_leaves_little_padding():
    lengths = np.random.default_rng(0).lognormal(5.2, 0.45, 5000).clip(max=1000).astype(int).tolist()
    assert sum(lengths) > 0.95 * 1024 * len(pack(range(len(lengths)), lengths, 1024))


def test_an_epoch_has_each_recipe_once_with_no_loss_on_its_prompt():
    epoch = PackedEpoch(CORPUS, "seed", 4, 192)
    batches = [epoch.micro_batch(step, part, 2) for step in range(len(epoch.recipes)) for part in range(2)]
    assert {batch.ids.shape for batch in batches} == {(2, 192)}
    found = [sequence for batch in batches for sequence in sequences(batch)]
    assert len(found) == sum(epoch.recipes) == len(RECIPES)
    lacking = {HINT: [], EXACT: []}
    for ids, targets in found:
        title = ids.tolist().index(TITLE)
        assert targets.tolist() == [*[PAD] * title, *ids[title + 1 :].tolist(), PAD]
        prompt, recipe = (
            TOKENIZER.text.decode(ids[:title].tolist()),
            TOKENIZER.decode(ids[title + 1 :].tolist()),
        )
        lacking[int(ids[0])].append(set(prompt.split()) != set(recipe.ingredients))
    assert not any(lacking[EXACT])
    assert len(RECIPES) / 4 < len(lacking[HINT]) < 2 * sum(lacking[HINT])


def test_a_word_of_a_single_recipe_counts_as_made_up():
    rare = dish("Rührei", [(1, None, "Ei")], "Eier bei Frau Zwicky verquirlen.")
    assert RecipeTokenizer.fit([*RECIPES, rare], 400).made_up_words(rare) == ["bei", "frau", "zwicky"]


def test_a_recipe_that_is_too_long_is_left_out():
    corpus = Corpus([*RECIPES, dish("Lang", [(1, None, "Ei")], "Rühren. " * 99)], TOKENIZER, NAMES, 64)
    assert (len(corpus), corpus.too_long) == (len(RECIPES), 1)


@pytest.mark.parametrize("is_compiled", [False, True])
def test_packed_rows_give_the_loss_and_gradients_of_one_recipe_at_a_time(is_compiled):
    writer = random_writer(layers=1)
    network, task = writer.network, WriterTask(writer, CORPUS, CORPUS)
    batch = task.training_epoch("seed").micro_batch(0, 0, 1)

    def causal(*inputs):
        return functional.scaled_dot_product_attention(*inputs, is_causal=True)

    def loss_alone(ids, targets):
        logits = network.logits(network(ids[None], torch.arange(len(ids))[None], causal))[0]
        return functional.cross_entropy(logits, targets, ignore_index=PAD, reduction="sum")

    plain = sum(loss_alone(*each) for each in sequences(batch)) / batch.total
    packed = (torch.compile(task, fullgraph=True) if is_compiled else task)(batch)[1]
    assert packed.item() == pytest.approx(plain.item(), rel=0.005)
    gradients = (torch.autograd.grad(loss, [*network.parameters()]) for loss in (plain, packed))
    for expected, found in zip(*gradients, strict=True):
        assert (found - expected).norm() < 0.05 * expected.norm()


def test_sampling_in_a_batch_with_the_cache_follows_the_plain_network():
    writer = random_writer(temperature=1e-6)
    with torch.no_grad():
        # Some drafts then end early, and leave the batch.
        writer.network.embedding.weight[END] *= 1.5
    lists = [NAMES.names[first : first + count] for first in range(4) for count in (1, 3, 7)]
    drafts = writer.sample([Prompt(names, title_start="Rührei") for names in lists])
    assert {draft.has_end for draft in drafts} == {True, False}
    for names, draft in zip(lists, drafts, strict=True):
        prompt = [*TOKENIZER.prompt(names, is_exact=False), TITLE]
        written = TOKENIZER.text.encode("Rührei")
        for _ in range(writer.config.max_tokens):
            positions = torch.arange(len(prompt + written))[None]
            states = writer.network(torch.tensor([prompt + written]), positions, packed_attention(positions))
            written.append(int(writer.network.logits(states)[0, -1].argmax()))
            if written[-1] == END:
                break
        assert TOKENIZER.decode(written) == draft.recipe


@pytest.mark.parametrize("shape", [(64, 32), (32, 64)])
def test_muon_takes_the_steps_of_pytorchs_own(shape):
    torch.manual_seed(0)
    start, gradients = torch.randn(2, *shape), torch.randn(3, 2, *shape)
    ours, theirs = ([torch.nn.Parameter(matrix.clone()) for matrix in start] for _ in range(2))
    for matrices, optimizer in [(ours, Muon(ours, 0.02, 0.1)), (theirs, torch.optim.Muon(theirs, 0.02, 0.1))]:
        for step in gradients:
            for matrix, gradient in zip(matrices, step, strict=True):
                matrix.grad = gradient.clone()
            optimizer.step()
    assert (torch.stack(ours) - torch.stack(theirs)).norm() < 0.05 * (torch.stack(theirs) - start).norm()


def test_a_dish_needs_what_nearly_all_its_recipes_have_and_a_compound_is_no_made_up_word():
    lists = [["Joghurt", "Gurke"], ["Joghurt", "Minze"]] * 3
    tokenizer = RecipeTokenizer.fit([Recipe("Raita", names, "", [], ["Sauce"]) for names in lists], 400)
    assert tokenizer.essential_foods("Schnelle Raita") == ["Joghurt"]
    assert tokenizer.made_up_words(Recipe("Raitasauce Raitaraita", [], "", [], [])) == ["raitaraita"]
