"""The events of a partner label that lie in its band of delays around given anchors."""

import numpy as np

from episode_studio.analyses.summary.partners import Partner
from episode_studio.analyses.summary.stream import Lanes
from episode_studio.analyses.summary.template import ABSENT, FITTED_OCCURRENCES, thinned
from episode_studio.events.arrays import Ints

_LAGS = 5
_AS_OFTEN = 0.6


def first_in_band(lanes: Lanes, anchors: Ints, partner: Partner, lag: float = 0) -> Ints:
    """By anchor, a place or ABSENT. An event that several anchors share goes to the nearest."""
    first, end = lanes.starts[partner.label : partner.label + 2]
    times = lanes.times[anchors] + lag
    places = first + np.searchsorted(lanes.times[first : end - 1], times + partner.earliest)
    delays = lanes.times[places] - times
    fits = (anchors != ABSENT) & (lanes.cases[places] == lanes.cases[anchors])
    fits &= (partner.earliest <= delays) & (delays <= partner.latest)
    nearest_first = np.flatnonzero(fits)[np.argsort(np.abs(delays[fits]), kind="stable")]
    rows = nearest_first[np.unique(places[nearest_first], return_index=True)[1]]
    found = np.full(len(anchors), ABSENT, np.int32)
    found[rows] = places[rows]
    return found


def only_shares_a_clock(lanes: Lanes, anchors: Ints, partner: Partner) -> bool:
    """Whether both labels come on some turns of one clock, each without regard to the other.

    Then the partner is as often in the band when that is moved on by the time between two
    meetings. A job that runs on every turn is too, but there it is the same anchors that have it.
    """
    anchors = thinned(anchors, FITTED_OCCURRENCES)
    has_it = first_in_band(lanes, anchors, partner) != ABSENT
    met = anchors[has_it]
    lags = np.diff(lanes.times[met])[np.diff(lanes.cases[met]) == 0]
    if len(lags) < 2 * _LAGS:
        return False
    shifted = [
        first_in_band(lanes, anchors, partner, lag) != ABSENT for lag in thinned(lags, _LAGS)
    ]
    still = np.mean(shifted, axis=0)
    return bool(still.mean() >= _AS_OFTEN * has_it.mean() and still[has_it].mean() < 0.5)
