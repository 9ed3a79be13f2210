"""Fminevent as its paper plans it, compiled with numba, for a log of one case.

Candidates are made level by level, and each is counted from its labels' whole event lists. The
parallel count that cohesion needs is made once for each multiset.
"""

from collections import Counter
from functools import cache

import numba
import numpy as np


@numba.njit(cache=True)
def count_serial(times, starts, labels, k, used):
    """Label l's events are times[starts[l]:starts[l + 1]]. Each first event seeks its chain."""
    size = len(labels)
    at, ends = starts[labels], starts[labels + 1]
    for label in labels:
        used[starts[label] : starts[label + 1]] = False
    count = step = 0
    while True:
        while at[step] < ends[step] and (
            used[at[step]] or (step > 0 and times[at[step]] <= times[at[step - 1]])
        ):
            at[step] += 1
        if at[step] == ends[step]:
            return count
        if step > 0 and times[at[step]] - times[at[step - 1]] > k:
            step -= 1
            at[step] += 1
        elif step < size - 1:
            step += 1
        else:
            for each in range(size):
                used[at[each]] = True
            count += 1
            step = 0


@numba.njit(cache=True)
def count_parallel(times, slots, needs, k):
    """Over the merged events of the episode's labels, each start seeks its earliest chain."""
    size = needs.sum()
    used = np.zeros(len(times), np.bool_)
    chain = np.empty(size, np.int64)
    count = 0
    for start in range(len(times)):
        depth, event = 0, start
        while not used[start]:
            if event < len(times) and (depth == 0 or times[event] - times[chain[depth - 1]] <= k):
                if not used[event] and needs[slots[event]]:
                    needs[slots[event]] -= 1
                    chain[depth] = event
                    depth += 1
                event += 1
            else:
                depth -= 1
                needs[slots[chain[depth]]] += 1
                event = chain[depth] + 1
                if depth == 0:
                    break
            if depth == size:
                for each in chain:
                    used[each] = True
                    needs[slots[each]] += 1
                count += 1
    return count


def mine(log, k, min_fr, max_size):
    """Each frequent episode, as a tuple of label numbers, with its fr and its cohesion."""
    by_label = np.argsort(log.labels, kind="stable")
    starts = np.concatenate([[0], np.cumsum(log.label_counts)])
    times = log.times[by_label]
    used = np.zeros(len(times), np.bool_)

    @cache
    def parallel(multiset):
        needs = Counter(multiset)
        lists = [by_label[starts[label] : starts[label + 1]] for label in needs]
        events = np.sort(np.concatenate(lists), kind="stable")
        slot_of = np.zeros(len(starts), np.int64)
        slot_of[list(needs)] = range(len(needs))
        needs = np.array(list(needs.values()))
        return count_parallel(log.times[events], slot_of[log.labels[events]], needs, k)

    level = {(label,): int(fr) for label, fr in enumerate(log.label_counts) if fr >= min_fr}
    singles = list(level)
    found = {episode: (fr, None) for episode, fr in level.items()}
    for _ in range(max_size - 1):
        candidates = [a + b for a in level for b in singles if (a + b)[1:] in level]
        counts = (
            min(
                count_serial(times, starts, np.array(each), k, used),
                level[each[:-1]],
                level[each[1:]],
            )
            for each in candidates
        )
        level = {each: fr for each, fr in zip(candidates, counts, strict=True) if fr >= min_fr}
        for episode, fr in level.items():
            found[episode] = (fr, fr / max(fr, parallel(tuple(sorted(episode)))))
    return found


def in_its_form(result):
    """A result of the product, as `mine` gives one."""
    rows = result.frame(result.nodes).select("events", "fr", "coh").rows()
    return {tuple(map(result.log.label_index, events)): (fr, coh) for events, fr, coh in rows}
