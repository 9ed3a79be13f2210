from math import prod

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from episode_studio.mining.filters.quality import narrow, passing, select
from episode_studio.mining.mine import mine
from episode_studio.mining.queries.asking import ask
from episode_studio.mining.queries.membership import patterns_at
from episode_studio.mining.queries.occurrences import find_occurrences
from episode_studio.mining.queries.recounting import counts_on, recount
from episode_studio.mining.queries.rule_exceptions import find_exceptions
from episode_studio.mining.rules import find_rules
from episode_studio.mining.search import depth_first
from episode_studio.mining.search import end_lists as lists
from episode_studio.model.pattern import Pattern, Rule
from episode_studio.model.settings import Quality, Shape
from tests.mining.support import (
    any_search,
    as_tuples,
    countings,
    counts_by_labels,
    counts_by_steps,
    gaps,
    mined,
    rows,
    sequence_bounds,
    stepped_episodes,
    steps_of,
)
from tests.reference import naive

thresholds = st.integers(1, 3)
episodes = st.text("ABCD", min_size=1, max_size=5).map(tuple)
shares = st.none() | st.sampled_from([0.3, 0.5, 0.75, 1.0])


@pytest.fixture(params=["large batches", "tiny batches"])
def batches(request, monkeypatch):
    """Small logs then also take the paths on which work is split and handed between threads."""
    if request.param == "tiny batches":
        monkeypatch.setattr(depth_first, "_TASK_WORK", 16)
        monkeypatch.setattr(lists, "_FIRST_ROOM", 12)


@given(rows(), st.booleans(), countings(), thresholds, st.integers(1, 3))
def test_serial_episodes_under_each_counting(batches, rows, row_order, options, min_fr, threads):
    result, twin = mined(rows, row_order, min_fr=min_fr, max_size=4, threads=threads, **options)
    assert counts_by_labels(result) == naive.serial_episodes(twin, min_fr, 4, options["counting"])
    assert result.complete


@given(rows(most=16), st.booleans(), gaps, thresholds)
def test_indexes(rows, row_order, k, min_fr):
    result, twin = mined(rows, row_order, k=k, min_fr=min_fr, max_size=4)
    counts = naive.serial_episodes(twin, min_fr, 4)
    for events, fr, *indexes in result.frame(result.nodes).rows():
        labels = tuple(events)
        if len(labels) == 1:
            assert indexes == [None, None, None]
        else:
            coh = naive.cohesion(twin, labels)
            assert indexes == [fr / counts[labels[:-1]], coh, fr / counts[labels[1:]]]


@given(rows(most=16, latest=24), st.booleans(), gaps, thresholds, st.integers(1, 5))
def test_parallel_episodes(batches, rows, row_order, k, min_fr, max_size):
    result, twin = mined(rows, row_order, kind="parallel", k=k, min_fr=min_fr, max_size=max_size)
    assert counts_by_labels(result) == naive.parallel_episodes(twin, min_fr, max_size)
    maximal = steps_of(result, select(result, Quality(maximal=True)))
    assert maximal == naive.maximal(counts_by_steps(result))


@settings(max_examples=300)
@given(rows(), st.booleans(), countings(), episodes)
def test_occurrences_of_any_serial_episode(rows, row_order, options, labels):
    result, twin = mined(rows, row_order, min_fr=1, max_size=1, **options)
    found = find_occurrences(result, Pattern.of("serial", labels))
    assert as_tuples(found) == naive.COUNTINGS[options["counting"]](twin, labels)


@settings(max_examples=400)
@given(rows(most=20, latest=30), st.booleans(), gaps, episodes)
def test_occurrences_of_any_parallel_episode(rows, row_order, k, labels):
    result, twin = mined(rows, row_order, kind="parallel", k=k, min_fr=1, max_size=1)
    found = find_occurrences(result, Pattern.of("parallel", labels))
    assert as_tuples(found) == naive.parallel(twin, labels)


@given(rows(), gaps, thresholds, shares, shares, shares, st.booleans())
def test_maximal_comes_after_quality(rows, k, min_fr, conf, coh, conf_b, any_of):
    result, _ = mined(rows, k=k, min_fr=min_fr, max_size=5)
    wanted = {"conf": conf, "coh": coh, "conf_b": conf_b}
    wanted = {name: value for name, value in wanted.items() if value is not None}
    passed = {
        result.pattern(node).steps
        for node in result.nodes
        if not wanted
        or (any if any_of else all)(result.values(node)[n] >= wanted[n] for n in wanted)
    }
    quality = Quality(conf, coh, conf_b, any=any_of, maximal=True)
    assert steps_of(result, passing(result, quality).nonzero()[0]) == passed
    assert steps_of(result, select(result, quality)) == naive.maximal(passed)


@given(rows(most=18, cases="abcd", latest=5), st.booleans(), sequence_bounds(), thresholds, shares)
def test_sequences(batches, rows, row_order, bounds, min_sup, min_conf):
    options = {"kind": "sequences", "min_sup": str(min_sup), "max_size": 4}
    result, twin = mined(rows, row_order, **options, **bounds)
    counts = naive.sequences(twin, min_sup, 4)
    assert counts_by_steps(result) == counts
    assert steps_of(result, select(result, Quality(maximal=True))) == naive.maximal(counts)
    assert steps_of(result, select(result, Quality(closed=True))) == naive.closed(counts)
    assert result.texts(result.nodes).to_list() == [str(result.pattern(n)) for n in result.nodes]

    rules = find_rules(result, Quality(min_conf=min_conf))
    expected = naive.rules(counts, min_conf or 0)
    assert len(rules) == len(expected)
    for index in range(len(rules)):
        rule = rules.rule(index)
        conf = expected[rule.pre.steps, rule.post.steps]
        assert rules.columns["conf"][index] == conf
        steps = rule.whole.steps
        chance = counts[rule.post.steps] / result.log.case_count
        if set(bounds.values()) != {None}:
            cuts = range(rule.cut, len(steps))
            chance = prod(naive.chance_of_step(twin, steps[:cut], steps[cut]) for cut in cuts)
        assert rules.columns["lift"][index] == pytest.approx(conf / chance)

    for node in result.nodes[-3:]:
        pattern = result.pattern(node)
        events = find_occurrences(result, pattern)
        assert len(set(result.log.cases_of(events[:, 0]))) == len(events) == counts[pattern.steps]
        assert all(tuple(twin.events[e][0] for e in row) == pattern.labels for row in events)
        assert set(as_tuples(events)) <= set(naive.serial_occurrences(twin, pattern.steps))
        assert (np.ptp(result.log.times[events], axis=1) <= twin.max_span).all()


@given(rows(most=16, cases="abc", latest=3), sequence_bounds(), st.integers(1, 2), st.data())
def test_a_sequence_starts_or_ends_with_any_label_of_its_itemset(rows, bounds, min_sup, data):
    ends = st.none() | st.sampled_from(sorted({row[0] for row in rows}))
    shape = {"starts_with": data.draw(ends), "ends_with": data.draw(ends)}
    options = {"kind": "sequences", "min_sup": str(min_sup), "max_size": 4} | bounds
    whole, _ = mined(rows, **options)
    narrowed, _ = mined(rows, **shape, **options)
    nodes = [
        node
        for node in whole.nodes
        if shape["starts_with"] in (None, *whole.pattern(node).steps[0])
        and shape["ends_with"] in (None, *whole.pattern(node).steps[-1])
    ]
    assert narrowed.frame(narrowed.nodes).rows() == whole.frame(nodes).rows()
    assert narrow(whole, whole.nodes, Shape(**shape)).tolist() == nodes


@settings(max_examples=300)
@given(rows(latest=5), countings(), stepped_episodes)
def test_an_episode_with_steps_of_simultaneous_labels(rows, options, steps):
    result, twin = mined(rows, min_fr=1, max_size=1, **options)
    count = naive.COUNTINGS[options["counting"]]
    answer = ask(result, Quality(), Pattern("serial", steps))
    assert as_tuples(answer.occurrences) == count(twin, steps)
    assert answer.values["fr"] == len(count(twin, steps))
    if len(steps) > 1 and answer.values["fr"]:
        assert answer.values["conf"] == len(count(twin, steps)) / len(count(twin, steps[:-1]))


@given(rows(cases="abc", latest=8), any_search(), st.data())
def test_a_recount_on_a_subset_gives_what_mining_it_gives(rows, options, data):
    result, _ = mined(rows, max_size=3, **options)
    kept = np.array(data.draw(st.lists(st.booleans(), min_size=len(rows), max_size=len(rows))))
    again = recount(result, result.log.subset(kept))
    assert counts_on(result, result.log.subset(kept)).tolist() == again.tree.count.tolist()
    occurring = again.nodes[again.tree.count[again.nodes] > 0]
    if kept.any():
        fresh = mine(result.log.keep(kept), result.search)
        fresh_rows = fresh.frame(
            [n for n in fresh.nodes if result.find(fresh.pattern(n)) is not None]
        )
        assert again.frame(occurring).rows() == fresh_rows.rows()
    else:
        assert len(occurring) == 0


def test_a_recount_refuses_a_log_whose_labels_were_renumbered():
    result, _ = mined([("A", 1, ""), ("B", 2, "")], k=1, min_fr=1)
    with pytest.raises(ValueError, match="subset"):
        recount(result, result.log.keep(np.array([False, True])))


def has_shape(labels, first, last, no_repeats, min_size):
    return (
        first in (None, labels[0])
        and last in (None, labels[-1])
        and not (no_repeats and len(set(labels)) < len(labels))
        and len(labels) >= min_size
    )


@settings(max_examples=200)
@given(rows(), countings(), thresholds, st.data(), st.booleans(), st.integers(1, 3))
def test_constraints_only_narrow(rows, options, min_fr, data, no_repeats, min_size):
    ends = st.none() | st.sampled_from(sorted({row[0] for row in rows}))
    first, last = data.draw(ends), data.draw(ends)
    shape = {
        "starts_with": first,
        "ends_with": last,
        "no_repeats": no_repeats,
        "min_size": min_size,
    }
    whole, _ = mined(rows, min_fr=min_fr, max_size=4, **options)
    narrowed, _ = mined(rows, min_fr=min_fr, max_size=4, **shape, **options)
    nodes = [
        node
        for node in whole.nodes
        if has_shape(whole.pattern(node).labels, first, last, no_repeats, min_size)
    ]
    assert narrowed.frame(narrowed.nodes).rows() == whole.frame(nodes).rows()
    assert narrow(whole, whole.nodes, Shape(**shape)).tolist() == nodes


@settings(max_examples=200)
@given(rows(), countings(), st.integers(1, 12), st.integers(1, 3))
def test_top_keeps_ties_for_last_place(rows, options, top, min_size):
    result, twin = mined(rows, top=top, min_size=min_size, max_size=4, **options)
    for min_fr in range(len(rows), 0, -1):
        frequent = naive.serial_episodes(twin, min_fr, 4, options["counting"])
        expected = {labels: fr for labels, fr in frequent.items() if len(labels) >= min_size}
        if len(expected) >= top:
            break
    assert counts_by_labels(result) == expected


@given(rows(cases="abc"), st.sampled_from(["serial", "parallel", "sequences"]), st.integers(1, 40))
def test_a_cut_result_is_true_and_holds_the_smallest(batches, rows, kind, limit):
    options = {"kind": kind, "k": None if kind == "sequences" else 5, "max_size": 4}
    options |= {"min_sup": "1"} if kind == "sequences" else {"min_fr": 1}
    whole, _ = mined(rows, **options)
    cut, _ = mined(rows, limit=limit, **options)
    nodes = [whole.find(cut.pattern(node)) for node in cut.nodes]
    assert cut.frame(cut.nodes).rows() == whole.frame(nodes).rows()
    assert len(cut) <= limit
    if cut.complete:
        assert len(cut) == len(whole)
    else:
        assert "Incomplete" in cut.notices[0]
        smaller = whole.tree.size[whole.nodes] < cut.tree.size[cut.nodes].max()
        assert set(whole.nodes[smaller]) <= set(nodes)


@given(rows(), gaps, episodes, episodes)
def test_exceptions(rows, k, pre, post):
    result, twin = mined(rows, k=k, min_fr=1, max_size=1)
    pre, post = pre[:2], post[:2]
    extended = {each[: len(pre)] for each in naive.serial_occurrences(twin, pre + post)}
    found = find_exceptions(result, Rule(Pattern.of("serial", pre + post), len(pre)))
    taken = naive.non_redundant(twin, pre)
    assert as_tuples(found.not_followed) == [each for each in taken if each not in extended]
    assert set(as_tuples(found.already_counted)) <= extended.intersection(taken)


@settings(max_examples=40)
@given(rows(most=14, latest=30), st.sampled_from(["serial", "parallel", "sequences"]), st.data())
def test_patterns_at_an_event(rows, kind, data):
    threshold = {"min_sup": "1"} if kind == "sequences" else {"min_fr": 1}
    result, _ = mined(rows, kind=kind, k=3, max_size=3, **threshold)
    event = data.draw(st.integers(0, len(rows) - 1))
    holding = [n for n in result.nodes if event in find_occurrences(result, result.pattern(n))]
    assert patterns_at(result, result.nodes, event).tolist() == holding
