"""Run the state machine under Hypothesis, from a seed."""

from collections.abc import Sequence

from hypothesis import HealthCheck, Phase, seed, settings
from hypothesis.stateful import run_state_machine_as_test

from rezeptwerk.warehouse.storage.database import limit_memory
from tests.histories.commands import Killer
from tests.histories.machine import Finding
from tests.histories.scheduling import Stats
from tests.histories.sharing import SharingHistory
from tests.support.loopback_portal import serve_portal


def play(seed_number: int, steps: int, gaps: Sequence[int], killer: Killer | None = None) -> Stats:
    """Play one history. A failure comes with the steps that led to it."""
    limits = settings(
        max_examples=1,
        # The first import is not counted.
        stateful_step_count=steps + 1,
        phases=[Phase.generate],
        deadline=None,
        database=None,
        derandomize=False,
        report_multiple_bugs=False,
        suppress_health_check=list(HealthCheck),
    )
    stats = Stats()
    limit_memory(0.5)
    try:
        with serve_portal() as portal:
            machine = seed(seed_number)(lambda: SharingHistory(portal, stats, gaps, killer))
            run_state_machine_as_test(machine, settings=limits)
    except Finding as finding:
        raise finding.__cause__ from None
    finally:
        limit_memory(None)
    return stats
