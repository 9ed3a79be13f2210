"""Prediction: planted warnings found, rules in noise, and time beside that of mining."""

import argparse

from episode_studio.analyses.base import Inputs
from episode_studio.analyses.prediction import PredictionParameters, predict
from episode_studio.job import Job
from episode_studio.mining.mine import mine
from episode_studio.model.settings import Search
from tests.benchmarks.clock import best_of
from tests.planted import streams
from tests.planted.noise import FAMILIES, noise_log
from tests.planted.warnings import WARNINGS, lasting_label, warned_log


def predicted(log, target):
    return predict(Inputs(log), PredictionParameters((target,)), Job())


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seeds", type=int, default=50)
    parser.add_argument("--events", type=int, default=1_000_000)
    arguments = parser.parse_args()
    seeds = range(arguments.seeds)

    print(f"Of {len(seeds)} logs, those with exactly the planted rules")
    for name, (warnings, expected) in WARNINGS.items():
        found = [predicted(warned_log(seed, warnings), "fail") for seed in seeds]
        rules = [{str(each.pattern(row)) for row in range(len(each))} for each in found]
        print(f"  {name:20} {rules.count(expected)}")
    print("Noise logs with a rule")
    for family in FAMILIES:
        logs = (noise_log(family, seed) for seed in seeds)
        print(f"  {family:20} {sum(len(predicted(log, lasting_label(log))) > 0 for log in logs)}")
    print(f"Seconds for {arguments.events:,} events: predicting, mining, ratio")
    for name, log in (
        ("usual", streams.usual(arguments.events)),
        ("planted", streams.planted(arguments.events, 50, 100)),
        ("tiny cases", streams.tiny_cases(arguments.events)),
    ):
        ours, _ = best_of(2, lambda log=log: predicted(log, "2"))
        mining, _ = best_of(2, lambda log=log: mine(log, Search()))
        print(f"  {name:20} {ours:.2f} {mining:.2f} {ours / mining:.1f}")


if __name__ == "__main__":
    main()
