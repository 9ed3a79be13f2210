"""Finds a template's occurrences, the best first, so that no event serves twice."""

from typing import NamedTuple

import numpy as np

from episode_studio.analyses.summary.stream import Lanes, Stream
from episode_studio.analyses.summary.template import (
    ABSENT,
    LOOSENESS,
    MEDIAN,
    Template,
    log_density,
)
from episode_studio.compiling import inner_kernel, kernel
from episode_studio.events.arrays import Bools, Bytes, Floats, Ints, Longs
from episode_studio.job import Job

_TRIED_EACH_SIDE = 8
_UNDECIDED = -2
_ROOTS_AT_ONCE = 1 << 16


class Matches(NamedTuple):
    places: Ints  # [occurrence, slot], or ABSENT
    gains: np.ndarray  # [occurrence, slot]: how much better the motif foresees that event's time
    scores: Floats  # what each occurrence saves
    net: Floats  # the same, less what was saved by the occurrences that it would break up

    def where(self, rows: np.ndarray) -> "Matches":
        return Matches(*(each[rows] for each in self))


class Claims(NamedTuple):
    """Which occurrence holds each event. Another may take it by saving more than that one did."""

    holders: Ints  # by place
    worths: Floats  # by holder; 0 for none, and for one that was broken up
    used: Bools  # by place: scratch for one matching

    @staticmethod
    def none(size: int) -> "Claims":
        return Claims(np.zeros(size, np.int32), np.zeros(1), np.zeros(size, np.bool_))

    def are_free(self, places: Ints) -> Bools:
        return np.asarray(self.worths[self.holders[places]] == 0)


class _Room(NamedTuple):
    places: Ints
    gains: Floats
    sources: Ints  # by slot: the slot already placed that predicts it most tightly


def match(stream: Stream, template: Template, roots: Ints, claims: Claims, job: Job) -> Matches:
    """The occurrences that can be built around the events at the places `roots`, by time."""
    lanes, size = stream.lanes, len(template.labels)
    room = _Room(np.empty(size, np.int32), np.empty(size), np.empty(size, np.int32))
    parts, kept_roots = [], []
    for start in range(0, max(len(roots), 1), _ROOTS_AT_ONCE):
        some = roots[start : start + _ROOTS_AT_ONCE].copy()
        part = Matches(
            np.empty((len(some), size), np.int32),
            np.empty((len(some), size), np.float32),
            np.empty(len(some)),
            np.empty(len(some)),
        )
        count = _propose(lanes, template, some, claims, part, room, job.stop_flag)
        job.check()
        parts.append(part.where(np.arange(count)))
        kept_roots.append(some[:count])
    found, roots = (
        Matches(*map(np.concatenate, zip(*parts, strict=True))),
        np.concatenate(kept_roots),
    )
    claims.used[found.places] = False
    _settle(
        lanes,
        template,
        roots,
        np.argsort(-found.net, kind="stable"),
        claims,
        found,
        room,
        job.stop_flag,
    )
    job.check()
    claims.used[found.places] = False
    rows = np.flatnonzero(found.net > 0)
    return found.where(rows[np.argsort(lanes.events[roots[rows]], kind="stable")])


@kernel
def _propose(
    lanes: Lanes,
    template: Template,
    roots: Ints,
    claims: Claims,
    found: Matches,
    room: _Room,
    stop: Bytes,
) -> int:
    """The best occurrence around each root, as if it were alone. The roots that have one are
    moved to the front. A root that an earlier proposal holds would only repeat it."""
    count = 0
    for root in roots:
        if stop[0] or claims.used[root]:
            continue
        if _best_around(lanes, template, root, claims, False, found, count, room):
            roots[count] = root
            _use(found.places[count], claims.used)
            count += 1
    return count


@kernel
def _settle(
    lanes: Lanes,
    template: Template,
    roots: Ints,
    order: Longs,
    claims: Claims,
    found: Matches,
    room: _Room,
    stop: Bytes,
) -> None:
    """Accept the proposals in order. One that lost an event is built again from what is left."""
    for row in order:
        if stop[0]:
            return
        has_lost = False
        for place in found.places[row]:
            has_lost |= place != ABSENT and claims.used[place]
        if not has_lost or (
            not claims.used[roots[row]]
            and _best_around(lanes, template, int(roots[row]), claims, True, found, row, room)
        ):
            _use(found.places[row], claims.used)
        else:
            found.net[row] = 0


@inner_kernel
def _use(places: Ints, used: Bools) -> None:
    for place in places:
        if place != ABSENT:
            used[place] = True


@kernel
def _best_around(
    lanes: Lanes,
    template: Template,
    root: int,
    claims: Claims,
    avoid_used: bool,
    found: Matches,
    row: int,
    room: _Room,
) -> bool:
    """Write the better of two occurrences to `row`: from any events, and from free ones alone."""
    found.net[row] = 0
    for attempt in range(2):
        score = _build(lanes, template, root, claims, avoid_used, attempt == 1, room)
        price = _price(room.places, claims)
        if score - price > found.net[row]:
            found.scores[row], found.net[row] = score, score - price
            for slot in range(len(room.places)):
                found.places[row, slot], found.gains[row, slot] = (
                    room.places[slot],
                    room.gains[slot],
                )
        if price == 0 or score <= 0 or claims.worths[claims.holders[root]] > 0:
            break
    return bool(found.net[row] > 0)


@inner_kernel
def _price(places: Ints, claims: Claims) -> float:
    price = 0.0
    for slot, place in enumerate(places):
        if place != ABSENT:
            is_new = True
            for earlier in places[:slot]:
                is_new &= earlier == ABSENT or claims.holders[earlier] != claims.holders[place]
            price += claims.worths[claims.holders[place]] if is_new else 0.0
    return price


@inner_kernel
def _build(
    lanes: Lanes,
    template: Template,
    root: int,
    claims: Claims,
    avoid_used: bool,
    free_only: bool,
    room: _Room,
) -> float:
    """Fill slot after slot, each from the placed slot that predicts it best; give the score."""
    places, sources, delays, size = room.places, room.sources, template.delays, len(room.places)
    first = 0
    for slot, label in enumerate(template.labels):
        if lanes.starts[label] <= root < lanes.starts[label + 1]:
            first = slot
    places[:], sources[:], room.gains[:] = _UNDECIDED, first, 0
    places[first] = root
    score = template.opening[first] + template.present[first]
    least_foreseen, filled = 0.0 if lanes.is_repeat[root] else lanes.foreseen[root], 1
    for _ in range(size - 1):
        slot, tightest = -1, np.inf
        for other in range(size):
            looseness = delays[sources[other], other, LOOSENESS]
            if places[other] == _UNDECIDED and (slot < 0 or looseness < tightest):
                slot, tightest = other, looseness
        place, gain = ABSENT, -np.inf
        if tightest < np.inf:
            label, delay = template.labels[slot], delays[sources[slot], slot]
            source = places[sources[slot]]
            place, gain = _best_event(lanes, label, source, delay, claims, avoid_used, free_only)
        if gain + template.present[slot] <= template.absent[slot]:
            places[slot] = ABSENT
            score += template.absent[slot]
            continue
        places[slot], room.gains[slot] = place, gain
        score += gain + template.present[slot]
        least_foreseen, filled = min(least_foreseen, lanes.foreseen[place]), filled + 1
        if sources[slot] == first:
            room.gains[first] = gain if filled == 2 else max(gain, room.gains[first])
        for other in range(size):
            if delays[slot, other, LOOSENESS] < delays[sources[other], other, LOOSENESS]:
                sources[other] = slot
    # Where every label keeps a timer's beat, so does the motif, and its opening is no surprise.
    return (
        float(score - lanes.foreseen[root] + least_foreseen) if filled >= template.fewest else 0.0
    )


@inner_kernel
def _best_event(
    lanes: Lanes,
    label: int,
    source: int,
    delay: Floats,
    claims: Claims,
    avoid_used: bool,
    free_only: bool,
) -> tuple[int, float]:
    """Of a label's events near the time that `source` predicts, the one that gains most."""
    first, end = lanes.starts[label], lanes.starts[label + 1]
    due, middle, count = lanes.times[source] + delay[MEDIAN], first, end - first
    while count > 1:
        half = count >> 1
        middle += half if lanes.times[middle + half - 1] < due else 0
        count -= half
    best, most = ABSENT, -np.inf
    for step in (1, -1):
        place = middle if step == 1 else middle - 1
        for _ in range(_TRIED_EACH_SIDE):
            if not first <= place < end:
                break
            if lanes.cases[place] != lanes.cases[source]:
                if (lanes.cases[place] - lanes.cases[source]) * step > 0:
                    break
            elif not (
                (avoid_used and claims.used[place])
                or (free_only and claims.worths[claims.holders[place]] > 0)
            ):
                gain = log_density(delay, lanes.times[place] - lanes.times[source])
                gain -= lanes.log_rate[place] + lanes.foreseen[place]
                if gain > most:
                    best, most = place, gain
                if not lanes.is_repeat[place]:  # those further away fit worse
                    break
            place += step
    return best, most
