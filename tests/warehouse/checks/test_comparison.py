import pytest

from rezeptwerk.warehouse.checks.comparison import (
    Comparison,
    Scope,
    Share,
    Threshold,
    conclude,
    p_value_of_rise,
)


def test_the_p_value_is_that_of_a_rise_alone():
    # Fisher's lady tasting tea: one of the 70 ways to pick four cups out of eight is all right.
    assert p_value_of_rise(Share(4, 4), Share(0, 4)) == pytest.approx(1 / 70)
    assert p_value_of_rise(Share(0, 4), Share(4, 4)) == 1
    assert p_value_of_rise(Share(3, 3), Share(0, 0)) == 1


@pytest.mark.parametrize(
    ("seen", "usual", "status"),
    [
        (Share(70, 100), Share(100, 1000), "blocked"),
        (Share(50, 100), Share(100, 1000), "warned"),
        (Share(4, 8), Share(100, 1000), "passed"),
        (Share(15_000, 100_000), Share(10_000, 100_000), "passed"),
        (Share(3, 3), Share(0, 3), "not_measured"),
    ],
)
def test_a_rise_must_be_both_large_and_unlikely(seen, usual, status):
    assert Threshold(0.25, 0.5, 3, usual, 0.001).status(seen) == status


def test_the_finding_names_the_one_batch_to_retract_unless_it_is_excused():
    def finding(**more):
        shares = {(2, 3): Share(20, 30), (2,): Share(1, 10), (3,): Share(19, 20)}
        limit = Threshold(0.2, 0.4, **more)
        return conclude(
            Comparison(Scope("a", batches), "are odd", seen, limit) for batches, seen in shares.items()
        )

    assert finding().summary == "a, batch 3: 19 of 20 are odd (95.0%, the limit is 40.0%)."
    assert finding().next_step == "rezeptwerk retract 3 --reason 'failed the checks'"
    assert (finding(explanation="why not").status, finding(explanation="why not").next_step) == ("warned", "")
