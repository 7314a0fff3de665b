from hypothesis import given
from hypothesis import strategies as st

from rezeptwerk.cleaning.duplicates.grouping import Member, SimilarPair, group_recipes
from rezeptwerk.schemas.splits import SPLITS


@st.composite
def graphs(draw):
    states = st.sampled_from([(None, True), *((s, present) for s in SPLITS for present in (True, False))])
    members = [
        Member(f"r{n}", *state) for n, state in enumerate(draw(st.lists(states, min_size=2, max_size=9)))
    ]
    ids = st.sampled_from([member.recipe_id for member in members])
    edges = draw(st.dictionaries(st.frozensets(ids, min_size=2, max_size=2), st.booleans(), max_size=14))
    links = [SimilarPair(*sorted(pair), is_copy) for pair, is_copy in edges.items()]
    return sorted(members, key=lambda member: member.split is None), links


@given(graphs())
def test_each_present_recipe_gets_exactly_one_fate(graph):
    grouping = group_recipes(*graph)
    fates = [*grouping.group_of, *grouping.copy_of, *grouping.conflicts]
    assert sorted(fates) == sorted(member.recipe_id for member in graph[0] if member.is_present)
    assert set(grouping.copy_of.values()) <= set(grouping.group_of)


@given(graphs())
def test_linked_recipes_that_stay_share_a_group_and_are_no_copies(graph):
    grouping = group_recipes(*graph)
    for link in graph[1]:
        if link.a in grouping.group_of and link.b in grouping.group_of:
            assert grouping.group_of[link.a] == grouping.group_of[link.b]
            assert grouping.split_of.get(link.a) == grouping.split_of.get(link.b)
            assert not link.is_copy


@given(graphs())
def test_a_published_recipe_never_changes_its_split(graph):
    grouping = group_recipes(*graph)
    for member in graph[0]:
        if member.split and member.recipe_id in grouping.group_of:
            assert grouping.split_of[member.recipe_id] == member.split


def test_a_copy_of_a_dropped_copy_stays_if_it_is_unlike_the_original():
    grouping = group_recipes(
        [Member(name) for name in "abc"], [SimilarPair("a", "b", True), SimilarPair("b", "c", True)]
    )
    assert grouping.copy_of == {"b": "a"}
    assert set(grouping.group_of) == {"a", "c"}
