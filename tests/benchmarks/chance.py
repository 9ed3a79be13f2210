"""The whole simulations behind the test against chance, and what the test costs.

An argument gives the number of seeds for each family of independent labels.
"""

import sys
from dataclasses import replace

from episode_studio.events.generator import generate
from episode_studio.mining.chance.significance import add_chance
from episode_studio.mining.mine import mine
from episode_studio.model.settings import Search
from tests import simulations
from tests.benchmarks.clock import best_of
from tests.planted import noise, streams


def false_alarms(seeds):
    """Pairs are enough: a longer episode is significant only if its pairs are."""
    ks = (None, "1", "10", "100", "1000")
    print(f"Of {seeds} logs, those with a significant episode of two different labels, by k:")
    print(" " * 20, *(f"{k or 'suggested':>9}" for k in ks))
    for family in noise.FAMILIES:
        logs = [noise.noise_log(family, seed) for seed in range(seeds)]
        alarms = (
            sum(simulations.raises_an_alarm(log, k=k, min_fr=1, max_size=2) for log in logs)
            for k in ks
        )
        print(f"{family:20}", *(f"{count:9}" for count in alarms), flush=True)


def main():
    false_alarms(int(sys.argv[1]) if sys.argv[1:] and sys.argv[1].isdigit() else 5)
    for k in ("0.02", "0.03"):
        for min_fr in (20, None):
            seeds, strays = simulations.on_the_example(range(20), k=k, min_fr=min_fr)
            print(
                f"example, k = {k}, min_fr = {min_fr or 'suggested'}: both chains for {seeds} of "
                f"20 seeds; {strays:.1%} of the significant episodes hold another label"
            )
    usual = Search(k="3000", min_fr=1000, max_size=6)
    for name, log, search in (
        ("the example", generate(), Search(k="0.02", min_fr=20)),
        ("100,000 events", streams.usual(100_000), replace(usual, min_fr=100)),
        ("100,000 events, no episodes", streams.usual(100_000), replace(usual, min_fr=15_000)),
        ("1M events", streams.usual(1_000_000), usual),
    ):
        mining, result = best_of(3, lambda log=log, search=search: mine(log, search))
        testing, _ = best_of(2, lambda result=result: add_chance(result))
        print(f"{name}: the test takes {testing:.2f} s, {testing / mining:.0f} times the mining")


if __name__ == "__main__":
    main()
