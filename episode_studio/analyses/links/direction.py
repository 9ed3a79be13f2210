"""Whether an effect comes after its cause, and not just around it."""

import math
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from episode_studio.analyses.links.delays import count_up_to
from episode_studio.analyses.links.screening import BEYOND_DOUBT, CLEAR
from episode_studio.analyses.links.terms import Term
from episode_studio.compiling import kernel
from episode_studio.events.arrays import Floats, Longs

_TAIL = 4  # a term runs on to this many times the delay at which its direction is clearest


class Events(NamedTuple):
    """Of one label."""

    times: Longs
    bursts: Longs  # the number of each one's burst


class Trial(NamedTuple):
    """The events on which a term's direction is judged."""

    causes: Events
    effects: Events
    other_rates: Floats  # at each effect, from all but the term that is being judged


class _Tally(NamedTuple):
    """Item k of each is for the term's bins up to k."""

    votes: Floats  # their sum
    squares: Floats  # the sum of their squares
    block_sums: Floats  # of the block of time that is still open; its vote is this, within ±1
    block_ends: Longs
    meetings: Longs  # the latest meeting of two bursts in that block


def directed_part(trial: Trial, term: Term) -> tuple[Term, float]:
    """The term as far as it has a direction, and its lead: how clear that direction is.

    It has to fit the effects better than its mirror image does. Labels that set off each other
    fail that, so a term may instead beat, and by far, its own shape centred on the cause.
    """
    if term.is_rigid:  # it is judged as a whole
        return term, _leads(trial, term, term.mirrored())[-1]

    def clearest(part: Term) -> tuple[float, int]:
        leads = _leads(trial, part, part.mirrored())
        return leads.max(), _TAIL * int(part.highs[leads.argmax()])

    lead, reach = clearest(term)
    if lead < BEYOND_DOUBT:
        low, high = term.peak()
        near = term.only(term.lows < _TAIL * high)
        over_centre = _leads(trial, near, near.shifted(-(low + high) // 2))[-1] - BEYOND_DOUBT
        if over_centre > lead:
            return near, over_centre
    while lead >= CLEAR and reach <= term.lows[-1]:
        # A second peak, much later, needs a direction of its own.
        later_lead, further = clearest(term.only(term.lows >= reach))
        if later_lead < BEYOND_DOUBT:
            break
        reach = further
    return term.only(term.lows < reach), lead


def lead_over_timers(trial: Trial, term: Term, longest_case: int) -> float:
    """The shift predictor: move the term by the time between two effects that it explains.

    That breaks a real link, while two labels that merely keep the same beat are in step again.
    """
    low, high = term.peak()
    causes, effects = trial.causes.times, trial.effects.times
    in_peak = np.searchsorted(causes, effects - low + 1) > np.searchsorted(
        causes, effects - high + 1
    )
    beats = possible_beats(effects[in_peak], 4 * (high - low), longest_case)
    return min((_leads(trial, term, term.shifted(beat)).max() for beat in beats), default=math.inf)


def possible_beats(times: Longs, slack: int, longest: int) -> Iterator[int]:
    """The usual time from an event to the next few. For a timer, that is a number of periods."""
    for apart in (1, 2, 3):
        gaps = np.sort(times[apart:] - times[:-apart])
        gaps = gaps[(gaps > slack) & (gaps < longest)]
        if len(gaps):
            median = gaps[len(gaps) // 2]
            yield round(gaps[abs(gaps - median) <= min(slack, median // 20)].mean())


def _leads(trial: Trial, term: Term, rival: Term) -> Floats:
    """For the bins up to each: how clearly the term explains more effects than its rival.

    Each block of time has at most one vote, and a meeting of two bursts is never split. A lead
    is the squared z-score of the votes, less the logarithm of their number, as in the BIC.
    """
    bins = len(term.lows)
    tally = _Tally(*np.zeros((3, bins)), *np.full((2, bins), -1))
    _vote(trial, term, rival, tally)
    squares = tally.squares + 1  # so that faint votes alone prove nothing
    leads: Floats = tally.votes * abs(tally.votes) / squares - np.log(squares)
    return leads


@kernel
def _vote(trial: Trial, term: Term, rival: Term, tally: _Tally) -> None:
    causes, lows, highs, heights = trial.causes.times, term.lows, term.highs, term.heights
    latest, reach = 0, max(highs[-1], rival.highs[-1])
    for row, time in enumerate(trial.effects.times):
        left = right = latest = count_up_to(causes, time, latest)
        none_before = latest == 0 or time - causes[latest - 1] >= reach
        if none_before and (latest == len(causes) or causes[latest] - time >= reach):
            continue
        own, rivals = 0.0, 0.0
        # The sum of two ascending numbers changes when either does.
        meeting = trial.effects.bursts[row] + trial.causes.bursts[max(latest - 1, 0)]
        for each in range(len(lows)):
            inside = count_up_to(causes, time - lows[each], left)
            left = count_up_to(causes, time - highs[each], inside)
            own += (inside - left) * heights[each]
            inside = count_up_to(causes, time - rival.lows[each], right)
            right = count_up_to(causes, time - rival.highs[each], inside)
            rivals += (inside - right) * heights[each]
            if own == rivals:
                continue
            if time >= tally.block_ends[each] and meeting != tally.meetings[each]:
                tally.block_ends[each] = (time // (2 * highs[each]) + 1) * 2 * highs[each]
                tally.block_sums[each] = 0
            tally.meetings[each] = meeting
            withdrawn = min(max(tally.block_sums[each], -1.0), 1.0)
            tally.block_sums[each] += (own - rivals) / (own + rivals + trial.other_rates[row])
            vote = min(max(tally.block_sums[each], -1.0), 1.0)
            tally.votes[each] += vote - withdrawn
            tally.squares[each] += vote**2 - withdrawn**2
