"""The product beside the other methods of the IMSR_PreTree paper.

    EPISODE_STUDIO_DATA=folder python -m tests.benchmarks.rule_methods

All are compiled with numba, warm, and on one thread; each output is checked against the product's.
The rule generators all start from the product's tree and end with the rules as pairs of nodes;
ours also finds each consequent's node in that time, which the lift needs.
"""

import os
from functools import partial
from pathlib import Path

import numpy as np

from episode_studio.mining.mine import mine
from episode_studio.model.settings import Search
from episode_studio.reading.load import load
from episode_studio.reading.options import ReadOptions
from tests.benchmarks.clock import best_of
from tests.reference.paper_sequences.methods import METHODS, imsr_pre_tree, in_order, supports
from tests.reference.paper_sequences.prism import prism

BENCHMARKS = [("SIGN", 146), ("MSNBC", 477), ("OnlineRetailII", 450), ("SIGN", 58), ("BMS1", 37)]
MOST_FOR_SCANS = 20_000  # patterns; Full and MSR_ImpFull take time in their square


def compare(path, min_sup):
    log = load([path], ReadOptions()).log
    search = Search(kind="sequences", min_sup=str(min_sup), threads=1)
    our_time, result = best_of(2, partial(mine, log, search))
    prism(log, log.case_count)  # compiles it
    prism_time, (their_tree, candidates) = best_of(1, partial(prism, log, min_sup))
    assert supports(their_tree) == supports(result.tree)
    print(
        f"\n{path.name}, min_sup {min_sup}: {len(result):,} patterns in {our_time:.2f} s; "
        f"PRISM takes {prism_time:.2f} s for {candidates:,} candidates"
    )
    for min_conf in (0.5, 0.8):
        expected = in_order(imsr_pre_tree(result.tree, min_conf)[0])
        print(f"  {f'min_conf {min_conf}: {len(expected):,} rules':32}{'ms':>10}{'visited':>16}")
        for name, method in METHODS.items():
            if len(result) > MOST_FOR_SCANS and "Full" in name:
                continue
            seconds, (rules, visited) = best_of(3, partial(method, result.tree, min_conf))
            assert np.array_equal(in_order(rules), expected)
            print(f"    {name:30}{seconds * 1000:10.2f}{visited:16,}")


def main():
    folder = Path(os.environ["EPISODE_STUDIO_DATA"]) / "benchmarks"
    for name, min_sup in BENCHMARKS:
        compare(folder / f"{name}.txt.gz", min_sup)


if __name__ == "__main__":
    main()
