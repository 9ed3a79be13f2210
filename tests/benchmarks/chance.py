"""The whole simulations behind the test against chance, and what the test costs."""

from dataclasses import replace

from episode_studio.events.generator import generate
from episode_studio.mining.chance.significance import add_chance
from episode_studio.mining.mine import mine
from episode_studio.model.settings import Search
from tests import simulations
from tests.benchmarks import streams
from tests.benchmarks.clock import best_of


def main():
    for k in (None, "1min", "10min", "1h"):
        alarms = simulations.false_alarms(range(100), k=k, max_size=3)
        print(
            f"k = {k or 'suggested'}: {alarms} of 100 independent logs have a significant episode"
        )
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
