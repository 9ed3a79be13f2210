"""Finds given motifs, such as the starred ones, in a log whose summary may not list them."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from episode_studio.analyses.summary.growing import Grower
from episode_studio.analyses.summary.matching import Claims
from episode_studio.analyses.summary.motif import Motif
from episode_studio.analyses.summary.partners import MOST_ANCHORS, PartnerFinder
from episode_studio.analyses.summary.stream import stream_of
from episode_studio.analyses.summary.summarize import Assembler, in_order, motifs_in
from episode_studio.analyses.summary.template import ABSENT, fit_times, thinned
from episode_studio.events.clock import SECONDS_IN, Clock
from episode_studio.events.log import EventLog
from episode_studio.job import Job
from episode_studio.model.pattern import Pattern

_EVIDENCE = 5.0  # is enough for a pair of labels that was named beforehand
_EFFORT = 200_000
_LEAST_FOUND = 0.75  # of a pattern's labels


def recount(
    log: EventLog, patterns: Sequence[Pattern], earlier: EventLog | None, job: Job
) -> list[Motif]:
    """The motifs of those patterns that occur. Each is sought alone, so they may share events.

    A pattern holds no delays. They are those of the log's own summary if that lists it, else those
    that it had in the `earlier` log, else those that stand out in this one.
    """
    if not patterns or len(log) == 0:
        return []
    stream = stream_of(log, job)
    found = {motif.pattern: motif for motif in motifs_in(log, stream, job)[::-1]}
    lacking = [each for each in patterns if each not in found]
    known = {} if earlier is None else {m.pattern: m for m in recount(earlier, lacking, None, job)}
    for pattern in lacking:
        grower = Grower(stream, Claims.none(len(log)), PartnerFinder(stream), job)
        if pattern in known:
            motif = _like(known[pattern], log, grower)
        else:
            motif = _from_labels(pattern, log, grower)
        if motif is not None and _keeps_order(motif, pattern):
            found[pattern] = replace(motif, asked=pattern)
    return in_order(found[each] for each in patterns if each in found)


def _like(motif: Motif, log: EventLog, grower: Grower) -> Motif | None:
    indexes = [log.label_index(name) for name in motif.names]
    exists = np.array([index is not None for index in indexes])
    if motif.is_burst or exists.sum() < 2 or not motif.is_optional[~exists].all():
        return None
    labels = np.array([index for index in indexes if index is not None], np.int32)
    firsts, old = motif.firsts[:, exists], motif.log
    ticks = old.times[firsts] - old.times[motif.occurrences.firsts][:, None]
    scale = _tick_length(old.clock, log.clock) / grower.stream.unit
    times = np.where(firsts == ABSENT, np.nan, np.rint(ticks * scale))
    template = fit_times(labels, times, motif.shares[exists], motif.taken[exists])
    matches = grower.match_everywhere(template)
    if len(matches.places) == 0:
        return None
    return Assembler(log, grower.stream, [matches.places]).motif(
        labels, matches.places, matches.scores
    )


def _tick_length(clock: Clock, in_ticks_of: Clock) -> float:
    length = clock.tick / in_ticks_of.tick
    if clock.unit is not None and in_ticks_of.unit is not None:
        length *= SECONDS_IN[clock.unit] / SECONDS_IN[in_ticks_of.unit]
    return float(length)


def _from_labels(pattern: Pattern, log: EventLog, grower: Grower) -> Motif | None:
    stream = grower.stream
    wanted = set(pattern.labels)
    allowed = np.array([name in wanted for name in log.label_names])
    pairs = [
        (partner, label)
        for label in np.flatnonzero(allowed).tolist()
        for anchors in [thinned(stream.places_of(label), MOST_ANCHORS)]
        for partner in grower.finder.around(anchors, _EFFORT, _EVIDENCE)
        if allowed[partner.label]
    ]
    if not pairs:
        return None
    partner, label = max(pairs, key=lambda pair: pair[0].preference)
    fitted = replace(grower, allowed=allowed).from_pair(label, stream.places_of(label), partner)
    if fitted is None or len(fitted.template.labels) < _LEAST_FOUND * len(pattern):
        return None
    places, scores = fitted.matches.places, fitted.matches.scores
    return Assembler(log, stream, [places]).motif(fitted.template.labels, places, scores)


def _keeps_order(motif: Motif, pattern: Pattern) -> bool:
    step_of = {name: number for number, step in enumerate(pattern.steps) for name in step}
    asked = np.array([step_of[name] for name in motif.names])
    return not ((asked[:, None] < asked) & (motif.steps[:, None] > motif.steps)).any()
