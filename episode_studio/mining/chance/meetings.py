"""How many of a pair's occurrences come from one meeting of two bursts, or of two timers.

Dividing the counts by that is the correction of Rao and Scott (Biometrics 48, 1992) for data in
clusters. Five meetings with 1, 1, 1, 1 and 30 occurrences have a size of 904 / 34, about 27, so
the 34 occurrences weigh little more than one.
"""

import numpy as np

from episode_studio.compiling import kernel
from episode_studio.events.arrays import Bytes, Floats, Ints, Longs
from episode_studio.job import Job
from episode_studio.mining.chance.rhythms import Rhythms
from episode_studio.mining.track import Track


def meeting_sizes(track: Track, leaders: Ints, followers: Ints, job: Job) -> Floats:
    """For each pair of labels, the occurrences in the meeting of its average occurrence."""
    sizes = np.ones(len(leaders))
    if len(leaders) == 0:
        return sizes
    rhythms = Rhythms(track.log, job)
    events = rhythms.by_label
    runs = np.cumsum(rhythms.opens_run(track.plan.reach)[events], dtype=np.int32)
    first, last = track.steps.first[events], np.minimum(track.within_k, track.within_span)[events]
    starts = np.append(0, np.cumsum(track.log.label_counts))
    serves_once = track.plan.counting != "head"
    _measure(
        leaders, followers, starts, events, runs, first, last, serves_once, sizes, job.stop_flag
    )
    job.check()
    return sizes


@kernel
def _measure(
    leaders: Ints,
    followers: Ints,
    starts: Longs,
    events: Ints,
    runs: Ints,
    first: Ints,
    last: Ints,
    serves_once: bool,
    sizes: Floats,
    stop: Bytes,
) -> None:
    """`events` and the three arrays after it are in the order of label, cut at `starts`."""
    for pair in range(len(leaders)):
        if stop[0]:
            return
        follower, end = starts[followers[pair]], starts[followers[pair] + 1]
        count = squares = size = 0
        leading_run = following_run = served = -1
        for leader in range(starts[leaders[pair]], starts[leaders[pair] + 1]):
            while follower < end and events[follower] < first[leader]:
                follower += 1
            if follower < end and events[follower] < last[leader]:
                goes_on = runs[leader] == leading_run and runs[follower] == following_run
                if not goes_on and follower != served:
                    size = 0
                leading_run, following_run, served = runs[leader], runs[follower], follower
                squares += 2 * size + 1
                size += 1
                count += 1
                follower += serves_once
        sizes[pair] = max(squares, 1) / max(count, 1)
