"""The rule generators that came before IMSR_PreTree.

Each takes a prefix tree and min_conf, and gives rows of (pre node, whole node) with the number of
nodes that it looked at. Full and MSR_ImpFull see the tree only as a list of sequences.
"""

import numpy as np

from episode_studio.compiling import kernel
from tests.reference.paper_sequences import allocating_kernel


def full(tree, min_conf):
    """Split each sequence at every itemset, and scan the list for the prefix's support."""
    return _rows(*_full(*_as_list(tree.parent, tree.label, tree.joins), tree.count, min_conf))


def msr_imp_full(tree, min_conf):
    """Sort by size, and scan what follows each sequence for those that it is a prefix of."""
    items, starts = _as_list(tree.parent, tree.label, tree.joins)
    order = np.argsort(np.diff(starts), kind="stable")
    return _rows(*_msr_imp_full(items, starts, order, tree.count, min_conf))


def msr_pre_tree(tree, min_conf):
    """Walk the whole of every sequence-extended subtree of each node, without pruning."""
    return _rows(*_msr_pre_tree(tree.parent, tree.joins, tree.count, min_conf))


def _rows(pairs, visited):
    return pairs.reshape(-1, 2), visited


@allocating_kernel
def _as_list(parent, label, joins):
    """Sequence n is items[starts[n]:starts[n + 1]]; an odd item joins the one before it."""
    starts = np.zeros(len(parent) + 1, np.int64)
    for node, above in enumerate(parent):
        starts[node + 1] = starts[node] + 1
        if above >= 0:
            starts[node + 1] += starts[above + 1] - starts[above]
    items = np.empty(starts[-1], np.int32)
    for node, above in enumerate(parent):
        if above >= 0:
            items[starts[node] : starts[node + 1] - 1] = items[starts[above] : starts[above + 1]]
        items[starts[node + 1] - 1] = 2 * label[node] + joins[node]
    return items, starts


@kernel
def _agree(items, first, second, length):
    same = 0
    while same < length and items[first + same] == items[second + same]:
        same += 1
    return same == length


@allocating_kernel
def _full(items, starts, count, min_conf):
    pairs, visited = [], 0
    for whole in range(len(count)):
        start = starts[whole]
        for cut in range(1, starts[whole + 1] - start):
            if items[start + cut] % 2:
                continue
            for pre in range(len(count)):
                visited += 1
                if starts[pre + 1] - starts[pre] == cut and _agree(items, starts[pre], start, cut):
                    if count[whole] / count[pre] >= min_conf:
                        pairs.append(pre)
                        pairs.append(whole)
                    break
    return np.array(pairs), visited


@allocating_kernel
def _msr_imp_full(items, starts, order, count, min_conf):
    pairs, visited = [], 0
    for place, pre in enumerate(order):
        cut = starts[pre + 1] - starts[pre]
        for whole in order[place + 1 :]:
            visited += 1
            start = starts[whole]
            if (
                starts[whole + 1] - start > cut
                and items[start + cut] % 2 == 0
                and _agree(items, starts[pre], start, cut)
                and count[whole] / count[pre] >= min_conf
            ):
                pairs.append(pre)
                pairs.append(whole)
    return np.array(pairs), visited


@allocating_kernel
def _msr_pre_tree(parent, joins, count, min_conf):
    first_child, next_sibling = np.full(len(parent), -1), np.full(len(parent), -1)
    for node, above in enumerate(parent):
        if above >= 0:
            next_sibling[node], first_child[above] = first_child[above], node
    pairs, visited = [], 0
    stack = np.empty(len(parent), np.int64)
    for pre in range(len(parent)):
        stack[0], height = pre, 1
        while height:
            height -= 1
            node = stack[height]
            child = first_child[node]
            while child >= 0:
                if node != pre or not joins[child]:
                    visited += 1
                    if count[child] / count[pre] >= min_conf:
                        pairs.append(pre)
                        pairs.append(child)
                    stack[height] = child
                    height += 1
                child = next_sibling[child]
    return np.array(pairs), visited
