"""Play random histories against the model, and kill commands at random moments on the way.

python -m tests.histories [--steps 5000] [--kills 200] [--seed 1]

A step is one action of the state machine, followed by all invariants. A killed command must leave a home that
`verify` passes, but for a `forget`, which it may report as unfinished. Each seed is one history. One that
fails is printed and not counted, and the others go on.
"""

import argparse
import itertools
import random
import sys
import traceback

from tests.histories.commands import Killer
from tests.histories.play import play
from tests.histories.scheduling import Stats
from tests.histories.shortcuts import remembering_seals, reusing_duckdb

STEPS_PER_HISTORY = 100
# Builds that follow each other closely, and long stretches in which only the raw data changes.
GAPS = (1, 2, 4, 8, 40, 100, 100)
MAX_FAILURES = 10


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m tests.histories", description=__doc__.splitlines()[0])
    parser.add_argument("--steps", type=int, default=5000)
    parser.add_argument("--kills", type=int, default=200)
    parser.add_argument("--seed", type=int, default=1, help="the first of as many seeds as it takes")
    arguments = parser.parse_args()
    killer = Killer(random.Random(arguments.seed), arguments.kills / arguments.steps)
    total, failed = Stats(), []
    for seed in itertools.count(arguments.seed):
        try:
            with reusing_duckdb(), remembering_seals():
                stats = play(seed, STEPS_PER_HISTORY, GAPS, killer)
        except Exception:
            failed.append(seed)
            traceback.print_exc()
        else:
            for name, counts in vars(stats).items():
                getattr(total, name).update(counts)
        print(f"After seed {seed}: {total.steps.total():,} steps, {total.kills.total()} kills")
        for name, counts in vars(total).items():
            print(f"    {name}: {dict(counts.most_common())}", flush=True)
        is_enough = total.steps.total() >= arguments.steps and total.kills.total() >= arguments.kills
        if is_enough or len(failed) == MAX_FAILURES:
            break
    sys.exit(f"Failed with the seeds {failed}" if failed else 0)


if __name__ == "__main__":
    main()
