"""Comparison: differences between equal sides, planted ones found, and time beside mining."""

import argparse

import numpy as np

from episode_studio.analyses.base import Inputs
from episode_studio.analyses.comparison import ComparisonParameters, compare
from episode_studio.job import Job
from episode_studio.mining.mine import mine
from episode_studio.model.settings import Search
from tests.benchmarks.clock import best_of
from tests.planted import streams
from tests.planted.sides import BY_GROUP, EQUAL, REORDERED


def compared(log, parameters):
    return compare(Inputs(log), parameters, Job())


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seeds", type=int, default=25)
    parser.add_argument("--events", type=int, default=1_000_000)
    arguments = parser.parse_args()
    seeds = range(arguments.seeds)

    print(f"Of {len(seeds)} logs with equal sides, those with a difference")
    for name, draw in EQUAL.items():
        count = sum(len(compared(*draw(np.random.default_rng(seed)))) > 0 for seed in seeds)
        print(f"  {name:24} {count}")
    print("Logs in which a difference of order comes first, in one or two rows")
    for name, (draw, labels) in REORDERED.items():
        count = 0
        for seed in seeds:
            found = compared(draw(np.random.default_rng(seed)), BY_GROUP)
            own = [len({*found.pattern(row).labels} & {*labels}) > 1 for row in range(len(found))]
            count += sum(own) in (1, 2) and all(own[: sum(own)])
        print(f"  {name:24} {count}")
    print(f"Seconds for {arguments.events:,} events: comparing, mining, ratio")
    halves, with_label = ComparisonParameters(split="50%"), ComparisonParameters(cases_with="2")
    for name, log, parameters in (
        ("usual", streams.usual(arguments.events), halves),
        ("planted", streams.planted(arguments.events, 50, 100), halves),
        ("bursts", streams.bursts(arguments.events), halves),
        ("tiny cases", streams.tiny_cases(arguments.events), with_label),
    ):
        ours, _ = best_of(2, lambda log=log, parameters=parameters: compared(log, parameters))
        mining, _ = best_of(2, lambda log=log: mine(log, Search()))
        print(f"  {name:24} {ours:.2f} {mining:.2f} {ours / mining:.1f}")


if __name__ == "__main__":
    main()
