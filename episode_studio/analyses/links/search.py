"""From a log to its links: each label is studied on its own, and then all gains are compared."""

import math
from collections.abc import Callable, Sequence
from typing import NamedTuple, TypeVar

import numpy as np

from episode_studio.analyses.links.causes import Cause, Effect, RateModel, Rates
from episode_studio.analyses.links.graph import Graph
from episode_studio.analyses.links.pairs import Link, links_into
from episode_studio.analyses.links.screening import FEWEST_PAIRS, Companion, screen
from episode_studio.analyses.links.series import Series
from episode_studio.analyses.links.together import groups_of
from episode_studio.job import Job
from episode_studio.mining.search.threads import work_through

Value = TypeVar("Value")

# The `Cause.gain` that a log's first link needs, and that any link does, beyond the logarithm of
# the number of pairs of labels.
_FIRST_MARGIN, _LAST_MARGIN = 6.0, -1.5
_FIRST_LEAD = 7.0  # the `Cause.lead` that the first link needs


class Outcome(NamedTuple):
    links: list[Link]  # those with the most pairs first
    together: list[list[int]]
    leaders: dict[int, list[int]]  # by label, those that it plainly follows, linked or not


class _Study(NamedTuple):
    causes: list[Cause]
    rates: Rates | None
    companions: list[Companion]
    leaders: list[int]


def search_links(series: Series, threads: int, job: Job) -> Outcome:
    counts = series.counts
    labels = [a for a in np.argsort(-counts, kind="stable").tolist() if counts[a] >= FEWEST_PAIRS]
    if np.count_nonzero(counts) < 2 or not labels:
        return Outcome([], [], {})
    # With few labels, the choice of delays leaves chance more room than the choice of a pair.
    log_pairs = math.log(max(len(labels) * (len(labels) - 1), 20))
    # A burst would make a candidate of every label that happens to lie near it just once.
    screened = series.without_chatter()

    def study(label: int) -> _Study:
        candidates, companions = screen(screened, label, log_pairs)
        if not candidates:
            return _Study([], None, companions, [])
        effect = Effect(series, label, len(candidates), job)
        causes, rates = effect.find_causes(candidates, log_pairs + _LAST_MARGIN)
        return _Study(causes, rates, companions, effect.leaders)

    studied = _for_each(labels, study, "Looking for links", threads, job)

    def margin(cause: Cause) -> float:
        """By how much it would pass as the first link of the log."""
        return min(cause.gain - log_pairs - _FIRST_MARGIN, cause.lead - _FIRST_LEAD)

    least = least_margin([margin(cause) for each in studied.values() for cause in each.causes])
    terms = {a: [c.term for c in studied[a].causes if margin(c) >= least] for a in labels}

    def pair_up(label: int) -> list[Link]:
        rates = studied[label].rates
        # The rates must be those of the kept terms alone.
        if rates is None or len(rates.terms) > len(terms[label]):
            rates = RateModel(Effect(series, label, len(terms[label]), job), terms[label]).rates()
        return links_into(series, label, rates, job)

    paired = _for_each([a for a in labels if terms[a]], pair_up, "Pairing events", threads, job)
    links = [link for each in paired.values() for link in each]
    links.sort(key=lambda link: (-len(link.pairs), link.cause, link.effect))
    graph = Graph((link.cause, link.effect) for link in links)
    companions = {label: studied[label].companions for label in labels}
    together = groups_of(series, companions, graph, log_pairs + _FIRST_MARGIN, job)
    return Outcome(links, together, {label: studied[label].leaders for label in labels})


def least_margin(margins: Sequence[float]) -> float:
    """The margin of the weakest link to be kept, or infinity if none is.

    A first link has to be beyond doubt. The more there are, the likelier is one more, so the n-th
    may fall short by 2 ln n.
    """
    ranked = np.sort(margins)[::-1]
    passes = ranked >= -2 * np.log(np.arange(1, len(ranked) + 1))
    return float(ranked[passes].min(initial=math.inf))


def _for_each(
    labels: Sequence[int], work: Callable[[int], Value], stage: str, threads: int, job: Job
) -> dict[int, Value]:
    if not labels:
        return {}
    done: dict[int, Value] = {}

    def handle(label: int) -> tuple[()]:
        done[label] = work(label)
        return ()

    job.report(stage, 0)
    work_through(labels, handle, threads, job, lambda: job.report(stage, len(done) / len(labels)))
    job.check()
    return {label: done[label] for label in labels}
