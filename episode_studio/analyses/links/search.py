"""From a log to its links: each label is studied on its own, and then all gains are compared."""

import math
from collections.abc import Callable, Mapping, Sequence
from typing import NamedTuple, TypeVar

import numpy as np

from episode_studio.analyses.links.causes import Cause, Effect, RateModel, Rates
from episode_studio.analyses.links.faint import ClearLinks
from episode_studio.analyses.links.graph import Graph
from episode_studio.analyses.links.pairs import Link, links_into
from episode_studio.analyses.links.screening import FEWEST_PAIRS, Candidate, Companion, screen
from episode_studio.analyses.links.series import Series
from episode_studio.analyses.links.terms import Term
from episode_studio.analyses.links.together import groups_of
from episode_studio.job import Job
from episode_studio.mining.search.threads import work_through

Value = TypeVar("Value")

# The `Cause.gain` that a log's first link needs, and that any link does, beyond the logarithm of
# the number of pairs of labels.
_FIRST_MARGIN, _LAST_MARGIN = 6.0, -1.5
_FIRST_FAINT_MARGIN, _LAST_FAINT_MARGIN = 2.0, -3.0  # a faint link had no choice of delays
_FIRST_LEAD = 7.0  # the `Cause.lead` that the first link needs


class Outcome(NamedTuple):
    links: list[Link]  # those with the most pairs first
    together: list[list[int]]
    leaders: dict[int, list[int]]  # by label, those that it plainly follows, linked or not


class _Study(NamedTuple):
    effect: Effect
    candidates: list[Candidate]
    causes: list[Cause]
    rates: Rates | None


def search_links(series: Series, threads: int, job: Job) -> Outcome:
    counts = series.counts
    labels = [a for a in np.argsort(-counts, kind="stable").tolist() if counts[a] >= FEWEST_PAIRS]
    if np.count_nonzero(counts) < 2 or not labels:
        return Outcome([], [], {})
    # With few labels, the choice of delays leaves chance more room than the choice of a pair.
    log_pairs = math.log(max(len(labels) * (len(labels) - 1), 20))
    # A burst would make a candidate of every label that happens to lie near it just once.
    screened = series.without_chatter()
    companions: dict[int, list[Companion]] = {label: [] for label in labels}

    def study(label: int) -> _Study | None:
        candidates, companions[label] = screen(screened, label, log_pairs)
        if not candidates:
            return None
        effect = Effect(series, label, len(candidates), job)
        return _Study(effect, candidates, *effect.find_causes(candidates, log_pairs + _LAST_MARGIN))

    studied = _for_each(labels, study, "Looking for links", threads, job)
    clear = _passing(
        {label: each.causes for label, each in studied.items()},
        lambda cause: min(cause.gain - log_pairs - _FIRST_MARGIN, cause.lead - _FIRST_LEAD),
    )
    links = _with_faint_links(series, studied, clear, log_pairs, threads, job) if clear else []
    links.sort(key=lambda link: (-len(link.pairs), link.cause, link.effect))
    graph = Graph((link.cause, link.effect) for link in links)
    together = groups_of(series, companions, graph, log_pairs + _FIRST_MARGIN, job)
    return Outcome(links, together, {label: each.effect.leaders for label, each in studied.items()})


def _with_faint_links(
    series: Series,
    studied: Mapping[int, _Study],
    clear: Mapping[int, list[Term]],
    log_pairs: float,
    threads: int,
    job: Job,
) -> list[Link]:
    known = ClearLinks(clear, series.longest_case)

    def look_again(label: int) -> list[Cause]:
        effect, candidates, *_ = studied[label]
        return known.faint_causes(effect, candidates, log_pairs + _LAST_FAINT_MARGIN)

    faint = _passing(
        _for_each(list(studied), look_again, "Looking for faint links", threads, job),
        lambda cause: cause.gain - log_pairs - _FIRST_FAINT_MARGIN,
    )

    def pair_up(label: int) -> list[Link]:
        effect, _, _, rates = studied[label]
        if label in faint:
            rates = known.model_with(effect, faint[label]).rates()
        elif rates is None or len(rates.terms) > len(clear[label]):  # it has terms that failed
            rates = RateModel(effect, clear[label]).rates()
        return links_into(series, label, rates, job)

    linked = [label for label in studied if label in clear or label in faint]
    paired = _for_each(linked, pair_up, "Pairing events", threads, job)
    return [link for each in paired.values() for link in each]


def _passing(
    causes: Mapping[int, Sequence[Cause]], margin: Callable[[Cause], float]
) -> dict[int, list[Term]]:
    """By label, the terms that pass. `margin` says by how much one would as the very first.

    A first link has to be beyond doubt. The more there are, the likelier is one more, so the n-th
    may fall short by 2 ln n.
    """
    ranked = np.sort([margin(cause) for each in causes.values() for cause in each])[::-1]
    least = ranked[ranked >= -2 * np.log(np.arange(1, len(ranked) + 1))].min(initial=math.inf)
    kept = {label: [c.term for c in each if margin(c) >= least] for label, each in causes.items()}
    return {label: terms for label, terms in kept.items() if terms}


def _for_each(
    labels: Sequence[int], work: Callable[[int], Value | None], stage: str, threads: int, job: Job
) -> dict[int, Value]:
    """What the work gives for each label, unless that is None."""
    done: dict[int, Value | None] = {}

    def handle(label: int) -> tuple[()]:
        done[label] = work(label)
        return ()

    job.report(stage, 0)
    work_through(labels, handle, threads, job, lambda: job.report(stage, len(done) / len(labels)))
    job.check()
    return {label: value for label in labels if (value := done[label]) is not None}
