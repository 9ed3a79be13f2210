import math
from dataclasses import replace
from fractions import Fraction

import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from episode_studio.events.occurrences import Occurrences
from episode_studio.gui.state.overlay import NO_OVERLAY
from episode_studio.gui.timeline.lane_index import LaneIndex
from episode_studio.gui.timeline.scene import Highlight, bare_scene, revised
from episode_studio.gui.timeline.viewport import Viewport
from episode_studio.job import Job
from tests.logs import log_of_rows

ROWS = st.lists(
    st.tuples(st.sampled_from("ABC"), st.integers(0, 60), st.sampled_from("xy")),
    min_size=2,
    max_size=40,
)
SHIFTS = st.sampled_from([0, 1_700_000_000 * 10**9, 2**63 - 62])
STARTS = st.integers(-80, 280).map(lambda quarters: Fraction(quarters, 4))
SPANS = st.sampled_from([4.0, 10.0, 64.0, 100.0])


def shifted(rows, shift):
    return log_of_rows([(label, time + shift, case) for label, time, case in rows])


@given(ROWS, SHIFTS, STARTS, SPANS)
def test_density_counts_each_event_in_its_column(rows, shift, start, span):
    log = shifted(rows, shift)
    expected = np.zeros((len(log.label_names), 16), int)
    for label, time, _ in rows:
        if 0 <= (column := math.floor((time - start) / Fraction(span) * 16)) < 16:
            expected[log.label_index(label), column] += 1
    index = LaneIndex.of(log, np.arange(len(log), dtype=np.int32))
    edges = Viewport(start + shift, span).column_edges(16, index.last)
    found = np.diff([index.before(label, edges) for label in range(len(expected))])
    assert found.tolist() == expected.tolist()


@given(ROWS, SHIFTS, STARTS)
def test_nearest_finds_all_events_at_the_closest_time(rows, shift, start):
    log = shifted(rows, shift)
    index = LaneIndex.of(log, np.arange(len(log), dtype=np.int32))
    found = index.nearest(0, Viewport(start + shift, 16.0), 0.5, 0.25)
    lane = [time for label, time, _ in rows if label == log.label_names[0]]
    best = min(lane, key=lambda time: (abs(time - start - 8), time))
    expected = [best + shift] * lane.count(best) if abs(best - start - 8) <= 4 else []
    assert log.times[found].tolist() == expected


@given(ROWS, SHIFTS, STARTS, SPANS)
def test_chains_in_view_are_those_that_touch_it(rows, shift, start, span):
    log = shifted(rows, shift)
    pairs = [
        (first, min(first + 1 + first % 5, log.case_starts[case + 1] - 1))
        for first, case in enumerate(log.cases_of(np.arange(len(log))))
    ]
    highlight = Highlight("", (), Occurrences.of_rows(np.array(pairs)), 0)
    chains = revised(bare_scene(log), None, [highlight], NO_OVERLAY, Job()).chains[0]
    seen = chains.occurrences.events.reshape(-1, 2)[chains.seen_in(Viewport(start + shift, span))]
    times = (log.times - shift).tolist()
    expected = [(a, b) for a, b in pairs if times[a] <= start + span and times[b] >= start]
    assert sorted(map(tuple, seen.tolist())) == expected


@given(ROWS, STARTS, SPANS)
def test_a_column_is_spanned_if_an_event_lasts_right_through_it(rows, start, span):
    log = shifted(rows, 0)
    log = replace(log, ends=log.times + np.arange(len(log)) ** 2 % 23)
    index = LaneIndex.of(log, np.arange(len(log), dtype=np.int32))
    edges = Viewport(start, span).column_edges(16, index.last)
    for label in range(len(log.label_names)):
        found = index.lasting(label, index.before(label, edges), edges)
        for column, place in enumerate(found):
            left, right = (start + Fraction(span) * n / 16 for n in (column, column + 1))
            lasting = [
                event
                for event in np.flatnonzero(log.labels == label)
                if log.times[event] < left and log.ends[event] >= right
            ]
            assert index.events[place] in lasting if lasting else place == -1
