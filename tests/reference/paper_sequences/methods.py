"""The paper's rule generators beside the product's, and their outputs in one form."""

import numpy as np

from episode_studio.job import Job
from episode_studio.mining.rules import generate_rules
from tests.reference.paper_sequences import generators


def imsr_pre_tree(tree, min_conf):
    rules, visited = generate_rules(tree, np.ones(len(tree), bool), min_conf, 2**31, Job())
    return rules[:, :2], visited


METHODS = {
    "Full": generators.full,
    "MSR_ImpFull": generators.msr_imp_full,
    "MSR_PreTree": generators.msr_pre_tree,
    "IMSR_PreTree (ours)": imsr_pre_tree,
}


def supports(tree):
    """Each pattern, as its labels with whether they join an itemset, and its support."""
    paths = {-1: ()}
    for node, (parent, *item) in enumerate(zip(tree.parent, tree.label, tree.joins, strict=True)):
        paths[node] = (*paths[parent], *map(int, item))
    return {paths[node]: count for node, count in enumerate(tree.count)}


def in_order(rules):
    return np.sort(rules[:, 0].astype(np.int64) << 32 | rules[:, 1])
