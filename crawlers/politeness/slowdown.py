"""Learns how far apart a host wants its requests, from the ones that it refuses with status 429."""

from dataclasses import dataclass
from urllib.parse import urlsplit

from rezeptwerk.warehouse.crawl.state import CrawlState

# A refusal after this many answers is taken for chance, since under 1% of the requests are then refused.
ANSWERS_BETWEEN_REFUSALS = 100
TRIAL_FACTOR = 0.75


@dataclass
class Slowdown:
    """An extra delay, which doubles at a refusal and shrinks again while the host answers.

    Each shorter delay is a trial. If the host refuses it, the delay before it returns, and the next trial
    comes ten times later. So a single refusal is soon forgotten, and a real limit is seldom touched.
    """

    delay: float = 0
    before_trial: float = 0
    """The delay to return to if the current one is refused."""
    answers: int = 0
    """Requests that were answered since the last refusal or trial."""
    answers_per_trial: int = 20

    def note_refusal(self, first_delay: float, max_delay: float) -> None:
        if self.answers < ANSWERS_BETWEEN_REFUSALS:
            if self.before_trial:
                self.delay, self.before_trial = self.before_trial, 0
                self.answers_per_trial *= 10
            else:
                self.delay = min(max(2 * self.delay, first_delay), max_delay)
        self.answers = 0

    def note_answer(self, min_delay: float) -> None:
        """Count an answer. A delay that would shrink to `min_delay` or less is dropped."""
        self.answers += 1
        if self.delay and self.answers >= self.answers_per_trial:
            shorter = self.delay * TRIAL_FACTOR
            self.before_trial, self.delay, self.answers = self.delay, shorter if shorter > min_delay else 0, 0


def load_slowdowns(state: CrawlState, origin: str) -> tuple[Slowdown, Slowdown]:
    """Return the host's slowdown of listings, and that of all requests."""
    listings, overall = state.note(_note_name(origin), [{}, {}])
    return Slowdown(**listings), Slowdown(**overall)


def save_slowdowns(state: CrawlState, origin: str, listings: Slowdown, overall: Slowdown) -> None:
    state.set_note(_note_name(origin), [vars(listings), vars(overall)])


def _note_name(origin: str) -> str:
    return f"pace after refusals {urlsplit(origin).hostname}"
