"""The kernels that work in blocks and frames, on logs that are several of those long."""

from itertools import combinations_with_replacement, pairwise

import numpy as np
import pytest

from episode_studio.job import Job
from episode_studio.mining.indexed_log import IndexedLog
from episode_studio.mining.measures.cohesion import parallel_counts
from episode_studio.mining.mine import mine
from episode_studio.mining.resolved_search import resolve_search
from episode_studio.model.settings import Search
from tests.logs import log_of_columns
from tests.mining.support import counts_by_labels, counts_by_steps, mined
from tests.reference import naive


def random_rows(seed, events, labels, cases):
    """With ties, and with stretches of very different density."""
    random = np.random.default_rng(seed)
    mean_gaps = random.choice([0.3, 1, 3], events // 20 + 1).repeat(20)[:events]
    times = np.cumsum(random.poisson(mean_gaps))
    names = random.choice(list(labels), events)
    owners = np.sort(random.integers(0, cases, events)).astype(str)
    return list(zip(names.tolist(), times.tolist(), owners.tolist(), strict=True))


@pytest.mark.parametrize("gap", [0, 1, 4, 15, 1000])
@pytest.mark.parametrize("cases", [1, 5, 100])
def test_the_first_event_beyond_a_gap(gap, cases):
    result, _ = mined(random_rows(gap, 300, "AB", cases), k=1, min_fr=1, max_size=1)
    times, starts = result.log.times, result.log.case_starts
    expected = [
        start + np.searchsorted(times[start:end], time + gap, "right")
        for start, end in pairwise(starts)
        for time in times[start:end]
    ]
    assert result.indexed.beyond(gap).tolist() == expected


@pytest.mark.parametrize("seed", range(6))
def test_parallel_counts_across_frames(seed):
    result, twin = mined(random_rows(seed, 150, "ABCDEF", 2), k=1 + seed % 2, min_fr=1, max_size=1)
    multisets = [m for size in (2, 3, 4) for m in combinations_with_replacement((0, 1, 2), size)]
    rows = np.array([[*each, -1, -1][:4] for each in multisets], np.int32)
    expected = [len(naive.parallel(twin, tuple("ABC"[n] for n in each))) for each in multisets]
    assert parallel_counts(result.indexed, rows, Job()).tolist() == expected


@pytest.mark.parametrize("k", [1, 2, 3, 5])
def test_cohesion_counts_as_the_search_for_parallel_episodes_does(k):
    """That search uses no bit masks."""
    labels, times, cases = zip(*random_rows(k, 8_000, "AAABBCDE", 3), strict=True)
    log = log_of_columns(times, labels, cases)
    search = Search(kind="parallel", k=str(k), min_fr=1, min_size=2, max_size=5)
    expected = counts_by_labels(mine(log, search))
    rows = np.array([[*map(log.label_index, each), *[-1] * 3][:5] for each in expected], np.int32)
    counts = parallel_counts(IndexedLog(log, resolve_search(log, search)), rows, Job())
    assert counts.tolist() == list(expected.values())


@pytest.mark.parametrize("span", [3, 8, 20])
@pytest.mark.parametrize("k", [None, 5])
def test_head_frequency_in_wide_windows(span, k):
    options = {"counting": "head", "k": k, "max_span": span, "min_fr": 4, "max_size": 3}
    result, twin = mined(random_rows(span, 60, "ABC", 2), **options)
    assert counts_by_labels(result) == naive.serial_episodes(twin, 4, 3, "head")


@pytest.mark.parametrize("seed", range(3))
def test_sequences_of_long_cases(seed):
    rows = random_rows(seed, 130, "AAABBCDEFG", 4)
    rows += [(label, time, f"{case} again") for label, time, case in rows[:70]]
    result, twin = mined(rows, kind="sequences", min_sup="3", max_size=3)
    assert counts_by_steps(result) == naive.sequences(twin, 3, 3)


@pytest.mark.parametrize("seed", range(8))
def test_projection_merges_only_cases_that_are_the_same_to_their_ends(seed):
    """Against the search that a bound on time takes, which projects nothing."""
    random = np.random.default_rng(seed)
    stem = random.integers(0, 2, random.integers(14, 40))
    cases = [[*stem[random.integers(2) :], *random.integers(0, 5, 3)] for _ in range(30)]
    times = [np.arange(len(case)) // (1 + seed % 2) for case in cases]
    owners = np.repeat(np.arange(len(cases)), [len(case) for case in cases])
    log = log_of_columns(np.concatenate(times), np.concatenate(cases), owners)
    projected, listed = (
        counts_by_steps(mine(log, Search("sequences", k, min_sup="2", max_size=5)))
        for k in (None, "100")
    )
    assert projected == listed
    assert len(set(projected.values())) > 5


@pytest.mark.parametrize("seed", range(4))
def test_occurrences_that_lie_apart_and_close_together(seed):
    """A and Z are labels 0 and 64, which share a bit where a pattern is checked for repeats."""
    rows = random_rows(seed, 400, "AAZ", 2)
    rows += [(f"B{n}", 10_000 + 9 * n, "0") for n in range(63)]
    result, twin = mined(rows, k=2, min_fr=3, max_size=4)
    assert counts_by_labels(result) == naive.serial_episodes(twin, 3, 4)


@pytest.mark.parametrize("size", [12, 13, 14, 15])
def test_parallel_counts_of_many_labels(size):
    names = "ABCDEFGHIJKLMNO"[:size]
    runs = (names, names[::-1] + "A", "B" + names, names[1:] + "B")
    rows = [
        (name, 100 * n + time, "") for n, run in enumerate(runs) for time, name in enumerate(run)
    ]
    result, _ = mined(rows, k=1, min_fr=1, max_size=1)
    multisets = np.array([[*range(size), -1], [0, *range(size)]], np.int32)
    assert parallel_counts(result.indexed, multisets, Job()).tolist() == [3, 1]
