"""From a log to its motifs, with the repeats of their labels and the bursts that stand alone."""

from collections.abc import Iterable, Sequence

import numpy as np

from episode_studio.analyses.summary.growing import Fitted, label_cost
from episode_studio.analyses.summary.motif import Motif, in_steps
from episode_studio.analyses.summary.search import find_motifs
from episode_studio.analyses.summary.stream import FEWEST_OCCURRENCES, Stream, stream_of
from episode_studio.analyses.summary.template import ABSENT
from episode_studio.drawing.bulk import bulk_range
from episode_studio.events.arrays import Bools, Floats, Ints
from episode_studio.events.log import EventLog
from episode_studio.events.occurrences import Occurrences
from episode_studio.job import Job

_BURST_COST = 2.0  # of saying that a burst opens, and where it ends


def summarize(log: EventLog, job: Job) -> list[Motif]:
    """The motif that saves most comes first, and the bursts of one label after all the others.
    No event is in two occurrences."""
    return motifs_in(log, stream_of(log, job), job) if len(log) else []


def motifs_in(log: EventLog, stream: Stream, job: Job) -> list[Motif]:
    def steps_of(each: Fitted) -> dict[int, int]:
        order, steps = in_steps(log, _events_at(stream, each.matches.places))
        return dict(zip(each.template.labels[order].tolist(), steps.tolist(), strict=True))

    fitted = find_motifs(stream, steps_of, job)
    assembler = Assembler(log, stream, [each.matches.places for each in fitted])
    motifs = []
    for each in fitted:
        job.check()
        labels, matches = each.template.labels, each.matches
        motifs.append(assembler.motif(labels, matches.places, matches.scores, each.cost))
    motifs += assembler.bursts(job)
    return in_order(motifs)


def in_order(motifs: Iterable[Motif]) -> list[Motif]:
    return sorted(motifs, key=lambda motif: (motif.is_burst, -motif.saving))


def _events_at(stream: Stream, places: Ints) -> Ints:
    return np.where(places == ABSENT, ABSENT, stream.lanes.events[places])


class Assembler:
    """Makes motifs of matches. A repeat that none has matched goes with the event before it."""

    def __init__(self, log: EventLog, stream: Stream, matched: Sequence[Ints]) -> None:
        self._log, self._stream, self._period = log, stream, bulk_range(log.times)
        lanes = stream.lanes
        self._is_matched: Bools = np.zeros(len(log), np.bool_)
        for places in matched:
            self._is_matched[places[places != ABSENT]] = True
        followers = np.flatnonzero(lanes.is_repeat & (lanes.foreseen > 0) & ~self._is_matched)
        runs = np.flatnonzero(np.diff(followers, prepend=-2) > 1)
        self._openers = (followers[runs] - 1).astype(np.int32)
        self._sizes: Ints = np.ones(len(log), np.int32)  # by place, with those that go with it
        self._sizes[self._openers] += np.diff(runs, append=len(followers))

    def motif(self, labels: Ints, places: Ints, scores: Floats, cost: float = 0) -> Motif:
        lanes = self._stream.lanes
        firsts = _events_at(self._stream, places)
        order, steps = in_steps(self._log, firsts)
        by_time = np.argsort(np.where(firsts == ABSENT, len(self._log), firsts).min(axis=1))
        places, firsts = places[by_time][:, order], firsts[by_time][:, order]
        rows, slots = np.nonzero(places != ABSENT)
        openers = places[rows, slots]
        sizes = self._sizes[openers]
        nth = np.arange(sizes.sum()) - np.repeat(np.cumsum(sizes) - sizes, sizes)
        held, rows = np.repeat(openers, sizes) + nth, np.repeat(rows, sizes)
        starts = np.searchsorted(rows, np.arange(len(places) + 1))
        occurrences = Occurrences(lanes.events[held], starts, np.repeat(steps[slots], sizes))
        saving = scores.sum() + (lanes.foreseen[held[nth > 0]] - 1).sum(dtype=np.float64) - cost
        log, scores = self._log, scores[by_time]
        return Motif(log, labels[order], steps, firsts, occurrences, scores, saving, self._period)

    def bursts(self, job: Job) -> list[Motif]:
        """A motif for each label whose bursts outside other motifs save anything."""
        openers = self._openers[~self._is_matched[self._openers]]
        ends = np.searchsorted(openers, self._stream.lanes.starts)
        motifs = []
        for label in np.flatnonzero((np.diff(ends) >= FEWEST_OCCURRENCES) & self._stream.bursts):
            job.check()
            places = openers[ends[label] : ends[label + 1], None]
            scores, cost = np.full(len(places), -_BURST_COST), label_cost(self._stream, len(places))
            motifs.append(self.motif(np.array([label], np.int32), places, scores, cost))
        return [motif for motif in motifs if motif.saving > 0]
