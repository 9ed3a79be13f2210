"""The benchmark's PRISM and rule generators must give what the product gives."""

import json
from pathlib import Path

import numpy as np
import pytest

from episode_studio.mining.mine import mine
from episode_studio.mining.rules import find_rules
from episode_studio.model.settings import Quality, Search
from tests.logs import log_of, log_of_columns, log_of_rows
from tests.reference.paper_sequences import prism
from tests.reference.paper_sequences.methods import METHODS, in_order, supports

VECTORS = Path(__file__).parents[1] / "vectors" / "sequences.jsonl"


def check(log, min_sup, min_conf):
    result = mine(log, Search(kind="sequences", min_sup=str(min_sup)))
    assert supports(prism.prism(log, min_sup)[0]) == supports(result.tree)
    rules = find_rules(result, Quality(min_conf=min_conf))
    expected = in_order(np.column_stack([rules.pre, rules.whole]))
    for method in METHODS.values():
        assert np.array_equal(in_order(method(result.tree, min_conf)[0]), expected)
    return len(result), len(rules)


def test_the_vectors():
    for vector in map(json.loads, VECTORS.read_text().splitlines()):
        counts = check(log_of_rows(vector["log"]), vector["min_sup"], 0.6)
        assert counts == (len(vector["patterns"]), len(vector["rules_0.6"]))


@pytest.mark.parametrize("seed", range(10))
def test_random_logs_with_several_blocks_of_cases_and_positions(seed):
    random = np.random.default_rng(seed)
    columns = (random.integers(0, top, 400) for top in (25, 9, 20))
    log = log_of_columns(*columns, ties="row-order" if seed % 3 == 0 else "simultaneous")
    assert min(check(log, 4 + seed // 2, seed / 15)) > 0


def test_nothing_frequent():
    assert check(log_of("A1 | B1"), 2, 0.5) == (0, 0)


def test_a_block_is_a_product_of_primes():
    first, second = np.searchsorted(prism.PRODUCTS, [3 * 5 * 19, 2 * 5 * 19])
    shared = prism.GCD[first, second]
    assert (prism.PRODUCTS[shared], prism.FACTOR_COUNT[shared]) == (5 * 19, 2)
    assert prism.PRODUCTS[prism.AFTER_FIRST[shared]] == 7 * 11 * 13 * 17 * 19


def test_pruning_skips_the_subtree_below_a_weak_rule():
    tree = mine(log_of("A1 B2 C3 D4 | A1 | A1"), Search(kind="sequences", min_sup="1")).tree
    visited = [method(tree, 0.5)[1] for method in METHODS.values()]
    # A has 7 descendants, and fails at each of its 3 children.
    assert visited[2:] == [17, 13]
    assert min(visited[:2]) > 17
