"""Slow, obvious twins of the kernels, written straight from the definitions.

A log is a list of (label, time, case) in its defined order, and an occurrence a tuple of positions.
"""

from collections import Counter
from dataclasses import dataclass
from functools import cache
from itertools import combinations, combinations_with_replacement, product
from math import inf
from statistics import mean


@dataclass(frozen=True)
class Log:
    events: tuple
    k: float = inf
    row_order: bool = False
    min_gap: int | None = None
    max_span: float = inf

    @staticmethod
    def of(rows, row_order=False, **bounds):
        key = (lambda row: (row[2], row[1])) if row_order else (lambda row: row[::-1])
        bounds = {name: value for name, value in bounds.items() if value is not None}
        return Log(tuple(sorted(map(tuple, rows), key=key)), row_order=row_order, **bounds)

    @property
    def labels(self):
        return sorted({label for label, _, _ in self.events})

    def gap(self, first, second):
        (_, time, case), (_, later, other) = self.events[first], self.events[second]
        return later - time if case == other and first < second else None

    def is_after(self, first, second):
        gap = self.gap(first, second)
        return gap is not None and (gap > 0 or self.row_order)

    def is_with(self, first, second):
        return self.gap(first, second) == 0 and not self.row_order

    def follows(self, first, second):
        gap = self.gap(first, second)
        wide_enough = self.min_gap is None or (gap or 0) > self.min_gap
        return self.is_after(first, second) and wide_enough and gap <= self.k


@cache
def serial_occurrences(log, labels):
    """All of them, in dictionary order. A step is a label, or a tuple of simultaneous ones."""
    step = labels[-1] if isinstance(labels[-1], tuple) else labels[-1:]
    places = ([at for at, event in enumerate(log.events) if event[0] == label] for label in step)
    ends = [end for end in product(*places) if all(log.is_with(end[0], at) for at in end[1:])]
    if len(labels) == 1:
        return ends
    starts = serial_occurrences(log, labels[:-1])
    return [(*start, *end) for start in starts for end in ends if log.follows(start[-1], end[0])]


def parallel_occurrences(log, labels):
    def grow(chain, left):
        if not left:
            yield chain
        for place, (label, _, _) in enumerate(log.events):
            gap = log.gap(chain[-1], place) if chain else 0
            if label in left and gap is not None and gap <= log.k:
                yield from grow((*chain, place), left - Counter([label]))

    return grow((), Counter(labels))


def selection(occurrences):
    taken, used = [], set()
    for occurrence in occurrences:
        if used.isdisjoint(occurrence):
            taken.append(occurrence)
            used.update(occurrence)
    return taken


def parallel(log, labels):
    return selection(parallel_occurrences(log, labels))


@cache
def non_redundant(log, labels):
    taken = selection(serial_occurrences(log, labels))
    if len(labels) == 1:
        return taken
    return taken[: min(len(non_redundant(log, part)) for part in (labels[:-1], labels[1:]))]


def non_overlapped(log, labels):
    taken = []
    for occurrence in sorted(serial_occurrences(log, labels), key=lambda each: each[-1]):
        end, start = taken[-1][-1] if taken else None, occurrence[0]
        if not taken or log.is_after(end, start) or log.events[end][2] != log.events[start][2]:
            taken.append(occurrence)
    return taken


def head(log, labels):
    by_start = {}
    for occurrence in serial_occurrences(log, labels):
        _, time, case = log.events[occurrence[0]]
        if log.events[occurrence[-1]][1] - time <= log.max_span:
            by_start.setdefault((case, time), occurrence)
    return list(by_start.values())


COUNTINGS = {"non-redundant": non_redundant, "non-overlapped": non_overlapped, "head": head}


def serial_episodes(log, min_fr, max_size, counting="non-redundant"):
    count = COUNTINGS[counting]
    labels = [label for label in log.labels if len(count(log, (label,))) >= min_fr]
    episodes = (each for size in range(1, max_size + 1) for each in product(labels, repeat=size))
    return {each: fr for each in episodes if (fr := len(count(log, each))) >= min_fr}


def parallel_episodes(log, min_fr, max_size):
    sizes = range(1, max_size + 1)
    episodes = (each for size in sizes for each in combinations_with_replacement(log.labels, size))
    return {each: fr for each in episodes if (fr := len(parallel(log, each))) >= min_fr}


def cohesion(log, labels):
    fr = len(non_redundant(log, labels))
    return fr / max(fr, len(parallel(log, labels)))


def sequences(log, min_sup, max_size):
    """Each frequent pattern, as a tuple of itemsets, with its support."""
    itemsets = {}
    for place, (label, time, case) in enumerate(log.events):
        itemsets.setdefault((case, time, place * log.row_order), set()).add(label)
    cases_with = {}

    def grow(pattern, room, start, after):
        for moment, labels in itemsets.items():
            case, time, _ = moment
            if after and not (case == after[0] and moment > after and time - after[1] <= log.k):
                continue
            if after and log.min_gap is not None and time - after[1] <= log.min_gap:
                continue
            if after and time - start[1] > log.max_span:
                continue
            for size in range(1, room + 1):
                for step in combinations(sorted(labels), size):
                    cases_with.setdefault((*pattern, step), set()).add(case)
                    grow((*pattern, step), room - size, start or moment, moment)

    grow((), max_size, None, None)
    return {pattern: len(cases) for pattern, cases in cases_with.items() if len(cases) >= min_sup}


def chance_of_step(log, before, step):
    """How often independent labels would put the step after the steps before it, over cases."""
    itemsets = {}
    for place, (label, time, case) in enumerate(log.events):
        itemsets.setdefault((case, time, place * log.row_order), {})[label] = place
    share = sum(set(step) <= labels.keys() for labels in itemsets.values()) / len(itemsets)
    places_by_case = {}
    for start, *rest in serial_occurrences(log, before):
        _, began, case = log.events[start]
        end = [start, *rest][-1]
        if log.events[end][1] - began <= log.max_span:
            places_by_case.setdefault(case, set()).update(
                moment
                for moment, labels in itemsets.items()
                if log.follows(end, min(labels.values())) and moment[1] - began <= log.max_span
            )
    return mean(1 - (1 - share) ** len(places) for places in places_by_case.values())


def contains(whole, part):
    if not part:
        return True
    return any(
        Counter(part[0]) <= Counter(step) and contains(whole[place + 1 :], part[1:])
        for place, step in enumerate(whole)
    )


def maximal(patterns):
    return {a for a in patterns if not any(a != b and contains(b, a) for b in patterns)}


def closed(counts):
    return {
        a
        for a in counts
        if not any(a != b and counts[a] == counts[b] and contains(b, a) for b in counts)
    }


def rules(counts, min_conf):
    return {
        (whole[:cut], whole[cut:]): conf
        for whole in counts
        for cut in range(1, len(whole))
        if (conf := counts[whole] / counts[whole[:cut]]) >= min_conf
    }
