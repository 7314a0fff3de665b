"""Fits a recipe's steps to the rules of facebookresearch/inversecooking, the usual reader of Recipe1M.

Its `build_vocab.py` deletes each step that starts with a digit, and then drops a recipe that has fewer than
2 or more than 19 steps.
"""

import re
from collections.abc import Sequence

MAX_STEPS = 19
# Where a single step may be cut, the best first. A short word before a full stop may be `ca.` or `evtl.`.
_BREAKS = (
    re.compile(r"(?<=[^\W\d]{5}[.!?]) (?=[A-ZÄÖÜ\d])"),
    re.compile(r"(?<=en[.!]) |(?<=[;!?]) "),
    re.compile(r"(?<=,) | (?=und |and )"),
)
# inversecooking removes these characters before it looks at a step's start.
_IGNORED = "#[] \t"


def fit_steps(given: Sequence[str]) -> list[str]:
    """Split a single step, join too many, and put a dash before a leading digit. No word changes."""
    steps = [step.strip() for step in given if step.strip(_IGNORED)]
    if len(steps) == 1:
        steps = _halves(steps[0])
    while len(steps) > MAX_STEPS:
        at = min(range(len(steps) - 1), key=lambda at: len(steps[at]) + len(steps[at + 1]))
        steps[at : at + 2] = [f"{steps[at]} {steps[at + 1]}"]
    return [f"- {step}" if step.lstrip(_IGNORED)[:1].isdigit() else step for step in steps]


def _halves(step: str) -> list[str]:
    """Cut a step at the best break that is nearest to its middle, if it has one."""
    for pattern in _BREAKS:
        if places := [found.start() for found in pattern.finditer(step)]:
            at = min(places, key=lambda at: abs(2 * at - len(step)))
            return [step[:at].strip(), step[at:].strip()]
    return [step]
