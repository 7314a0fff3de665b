"""Which action a history may take next, and the count of what it has done."""

from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass, field
from functools import wraps
from typing import Any

from hypothesis import strategies as st
from hypothesis.stateful import precondition, rule
from hypothesis.strategies._internal.featureflags import FeatureFlags

from rezeptwerk.warehouse.home import Home
from tests.histories.invariants import CheckedHome

# From this step on, the actions that a history has not had yet come first.
CATCH_UP_STEP = 40

ACTIONS: dict[str, Callable[["ScheduledHome"], bool]] = {}
"""For each, whether it is possible now."""


@dataclass
class Stats:
    steps: Counter[str] = field(default_factory=Counter)
    """By action."""
    kills: Counter[str] = field(default_factory=Counter)
    """By command."""
    events: Counter[str] = field(default_factory=Counter)
    """What the steps met, to show that the invariants had something to check."""


class ScheduledHome(CheckedHome):
    def __init__(self, home: Home, stats: Stats) -> None:
        super().__init__(home)
        # Hypothesis would switch a random share of the rules off, which needs thousands of histories.
        self._rules_strategy.enabled_rules_strategy = st.just(FeatureFlags())
        self.stats = stats
        self.step, self.next_step = 0, Counter[str]()
        self.trace: list[str] = []
        self._next_actions: dict[int, set[str]] = {}

    def is_build_due(self) -> bool:
        """While it is, `build` is the only action."""
        raise NotImplementedError

    def next_actions(self) -> set[str]:
        if self.step not in self._next_actions:
            possible = {name for name, is_possible in ACTIONS.items() if is_possible(self)}
            overdue = possible - self.stats.steps.keys() if self.step >= CATCH_UP_STEP else None
            self._next_actions[self.step] = overdue or possible
        return self._next_actions[self.step]


def action(when: Callable[[Any], object] = bool, pause: int = 0, **arguments: Any) -> Callable:
    """A rule that is counted. A costly one waits `pause` steps after it has run."""

    def declare(method: Callable[..., None]) -> Callable[..., None]:
        name = method.__name__

        @wraps(method)
        def counted(self: ScheduledHome, **drawn: Any) -> None:
            self.step += 1
            self.stats.steps[name] += 1
            self.next_step[name] = self.step + pause
            self.trace.append(f"{name}({drawn})")
            method(self, **drawn)

        def is_possible(self: ScheduledHome) -> bool:
            is_due = self.step >= self.next_step[name] and (name == "build") == self.is_build_due()
            return is_due and bool(when(self))

        ACTIONS[name] = is_possible
        return precondition(lambda self: name in self.next_actions())(rule(**arguments)(counted))

    return declare
