"""From a log to its motifs, with the repeats of their labels and the bursts that stand alone."""

import numpy as np

from episode_studio.analyses.summary.growing import Fitted, label_cost
from episode_studio.analyses.summary.motif import Motif, in_steps
from episode_studio.analyses.summary.partners import FEWEST_OCCURRENCES
from episode_studio.analyses.summary.search import find_motifs
from episode_studio.analyses.summary.stream import Stream, stream_of
from episode_studio.analyses.summary.template import ABSENT
from episode_studio.events.arrays import Bools, Floats, Ints
from episode_studio.events.log import EventLog
from episode_studio.events.occurrences import Occurrences
from episode_studio.job import Job


def summarize(log: EventLog, job: Job) -> list[Motif]:
    """The motif that saves most comes first. No event is in two occurrences."""
    if len(log) == 0:
        return []
    job.report("Finding each label's own rhythm")
    stream = stream_of(log, job)
    fitted = find_motifs(stream, job)
    job.report("Listing the occurrences")
    bursts = _Bursts(log, stream, fitted)
    motifs = []
    for each in fitted:
        job.check()
        motifs.append(bursts.around(each))
    motifs += bursts.alone(job)
    return sorted(motifs, key=lambda motif: (len(motif.labels) == 1, -motif.saving))


class _Bursts:
    """Gives each repeat that no motif has matched to the event that it follows."""

    def __init__(self, log: EventLog, stream: Stream, fitted: list[Fitted]) -> None:
        self._log, self._stream = log, stream
        lanes = stream.lanes
        self._matched: Bools = np.zeros(len(log), np.bool_)
        for each in fitted:
            self._matched[each.matches.places[each.matches.places != ABSENT]] = True
        self._followers = np.flatnonzero(lanes.is_repeat & (lanes.foreseen > 0) & ~self._matched)
        runs = np.flatnonzero(np.diff(self._followers, prepend=-2) > 1)
        self._openers = (self._followers[runs] - 1).astype(np.int32)
        self._sizes: Ints = np.ones(len(log), np.int32)  # by place, with those that follow it
        self._sizes[self._openers] += np.diff(runs, append=len(self._followers))

    def around(self, fitted: Fitted) -> Motif:
        matches = fitted.matches
        return self._motif(fitted.template.labels, matches.places, matches.scores, fitted.cost)

    def alone(self, job: Job) -> list[Motif]:
        openers = self._openers[~self._matched[self._openers]]
        ends = np.searchsorted(openers, self._stream.lanes.starts)
        motifs = []
        for label in np.flatnonzero(np.diff(ends) >= FEWEST_OCCURRENCES):
            job.check()
            places = openers[ends[label] : ends[label + 1], None]
            cost = label_cost(self._stream, len(places))
            # To say that a burst opens, and where it ends, costs about two nats.
            motif = self._motif(np.array([label], np.int32), places, np.full(len(places), -2.0), cost)
            if motif.saving > 0:
                motifs.append(motif)
        return motifs

    def _motif(self, labels: Ints, places: Ints, scores: Floats, cost: float) -> Motif:
        lanes = self._stream.lanes
        firsts = np.where(places == ABSENT, ABSENT, lanes.events[places])
        order, steps = in_steps(self._log, firsts)
        by_time = np.argsort(np.where(firsts < 0, len(self._log), firsts).min(axis=1))
        cells = np.ix_(by_time, order)
        rows, slots = np.nonzero(places[cells] != ABSENT)
        openers = places[cells][rows, slots]
        sizes = self._sizes[openers]
        nth = np.arange(sizes.sum()) - np.repeat(np.cumsum(sizes) - sizes, sizes)
        held, rows = np.repeat(openers, sizes) + nth, np.repeat(rows, sizes)
        starts = np.searchsorted(rows, np.arange(len(places) + 1))
        occurrences = Occurrences(lanes.events[held], starts, np.repeat(steps[slots], sizes))
        saving = scores.sum() + (lanes.foreseen[held[nth > 0]] - 1).sum(dtype=np.float64) - cost
        return Motif(
            self._log, labels[order], steps, firsts[cells], occurrences, scores[by_time], saving
        )
