import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from episode_studio.events.generator import Model, generate
from episode_studio.events.ordering import in_order
from tests.logs import log_of_rows

NAMES = st.sampled_from(["A", "B", "a", "10", "9", "é", "\uffff", "😀"])
TIMES = st.integers(0, 3) | st.integers(0, 2**63 - 1)


def cases_in_another_order(row):
    return -ord(row[2][0]), row[1], row[0]


@given(
    st.lists(st.tuples(NAMES, TIMES, NAMES), min_size=1, max_size=30),
    st.sampled_from(["simultaneous", "row-order"]),
    st.sampled_from(
        [None, lambda row: row[1], lambda row: (row[2], row[1]), cases_in_another_order]
    ),
)
def test_events_are_ordered_as_a_plain_sort_orders_them(rows, ties, presorted_by):
    if presorted_by:
        rows.sort(key=presorted_by)
    log = log_of_rows(rows, ties=ties)
    by_label = ties == "simultaneous"
    expected = sorted(
        range(len(rows)), key=lambda i: (rows[i][2], rows[i][1], rows[i][0] * by_label)
    )
    assert log.rows.tolist() == expected
    described = log.describe(np.arange(len(log)))
    found = zip(described["event"], log.times.tolist(), described["case"], strict=True)
    assert list(found) == [rows[index] for index in expected]
    assert list(log.label_names) == sorted({label for label, _, _ in rows})


def test_long_keys_of_many_digits():
    random = np.random.default_rng(0)
    keys = [random.integers(0, most, 150_000) for most in (3, 2**62, 5)]
    keys[1][::2] = 7
    assert np.array_equal(in_order(keys), np.lexsort(keys[::-1]))
    assert in_order([np.sort(keys[0]), np.arange(150_000)]) is None


def test_a_log_that_is_sorted_in_halves_and_counted_in_pieces():
    keys = [np.random.default_rng(0).integers(0, most, 300_001) for most in (40, 1000)]
    assert np.array_equal(in_order(keys), np.lexsort(keys[::-1]))
    log = generate(Model(length=1000))
    assert len(log) > 2 * 2**16
    assert np.array_equal(log.label_counts, np.bincount(log.labels))
