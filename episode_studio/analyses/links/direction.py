"""Whether an effect comes after its cause, and not just around it."""

import numpy as np

from episode_studio.analyses.links.delays import count_up_to
from episode_studio.analyses.links.terms import Term
from episode_studio.compiling import kernel
from episode_studio.events.arrays import Floats, Longs

_CLEAR, _BEYOND_DOUBT = 2.0, 12.0  # leads
_TAIL = 4  # a term runs on to this many times the delay at which its direction is clearest


def directed_part(causes: Longs, effects: Longs, term: Term, other_rates: Floats) -> Term | None:
    """The term as far as it has a direction, or None if it has none.

    It has to fit the effects better than its mirror image does. Labels that set off each other
    fail that, so a term may instead beat, and by far, its own shape centred on the cause.
    """

    def clearest(part: Term) -> tuple[float, int]:
        leads = _leads(causes, effects, part, part.mirrored(), other_rates)
        return leads.max(), _TAIL * int(part.highs[leads.argmax()])

    lead, reach = clearest(term)
    if lead < _CLEAR:
        lead = _leads(causes, effects, term, term.centred(), other_rates)[-1]
        return term if lead >= _BEYOND_DOUBT else None
    while reach <= term.lows[-1]:  # a second peak, much later, needs a direction of its own
        lead, further = clearest(term.only(term.lows >= reach))
        if lead < _BEYOND_DOUBT:
            break
        reach = further
    return term.only(term.lows < reach)


def _leads(causes: Longs, effects: Longs, term: Term, rival: Term, other_rates: Floats) -> Floats:
    """For the bins up to each: how clearly the term explains more effects than its rival.

    Each block of time has at most one vote, so a burst is no more evidence than a single event. A
    lead is the squared z-score of the votes, less the logarithm of their number, as in the BIC.
    """
    tally = np.zeros((len(term.lows), 4))
    _vote(causes, effects, term, rival, other_rates, np.zeros(len(tally), np.int64), tally)
    total, squares = tally[:, 0], tally[:, 1] + 1  # so that faint votes alone prove nothing
    leads: Floats = total * abs(total) / squares - np.log(squares)
    return leads


@kernel
def _vote(
    causes: Longs, effects: Longs, term: Term, rival: Term, other_rates: Floats, block_ends: Longs, tally: Floats
) -> None:
    """Row k of `tally`, for the bins up to k: the votes' sum and squares, and the open block's."""
    lows, highs, heights = term.lows, term.highs, term.heights
    latest, reach = 0, highs[-1]
    for row, time in enumerate(effects):
        left = right = latest = count_up_to(causes, time, latest)
        if (latest == 0 or time - causes[latest - 1] >= reach) and (
            latest == len(causes) or causes[latest] - time >= reach
        ):
            continue
        own, rivals = 0.0, 0.0
        for each in range(len(lows)):
            inside = count_up_to(causes, time - lows[each], left)
            left = count_up_to(causes, time - highs[each], inside)
            own += (inside - left) * heights[each]
            inside = count_up_to(causes, time - rival.lows[each], right)
            right = count_up_to(causes, time - rival.highs[each], inside)
            rivals += (inside - right) * heights[each]
            if own == rivals:
                continue
            if time >= block_ends[each]:
                block_ends[each] = (time // (2 * highs[each]) + 1) * 2 * highs[each]
                tally[each, 2] = tally[each, 3] = 0
            tally[each, 2] += (own - rivals) / (own + rivals + other_rates[row])
            vote = min(max(tally[each, 2], -1.0), 1.0)
            tally[each, 0] += vote - tally[each, 3]
            tally[each, 1] += vote**2 - tally[each, 3] ** 2
            tally[each, 3] = vote
