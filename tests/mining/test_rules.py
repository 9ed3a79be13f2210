"""Conditions on rules, their lift, their tree, and what is said when none is left."""

from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from episode_studio.errors import InputError
from episode_studio.job import Job
from episode_studio.mining import rules as rules_module
from episode_studio.mining.filters.quality import select
from episode_studio.mining.mine import mine
from episode_studio.mining.queries.empty_lists import why_no_patterns, why_no_rules
from episode_studio.mining.queries.rule_tree import Question, grow, outline, rule_at
from episode_studio.mining.rules import find_rules
from episode_studio.model.pattern import Pattern
from episode_studio.model.settings import Quality, Search, Shape
from tests.logs import log_of, log_of_columns
from tests.mining.support import mined, rows

CONDITIONS = {
    "conf > 0.6": lambda row: row["conf"] > 0.6,
    "not conf > 0.6 and size = 3": lambda row: row["conf"] <= 0.6 and row["size"] == 3,
    "lift > 1 or fr >= 3": lambda row: row["lift"] > 1 or row["sup"] >= 3,
    "size < 3": lambda row: row["size"] < 3,
}
CASES = rows(most=16, cases="abcd", latest=5)


def sequences(rows, **options):
    return mined(rows, kind="sequences", min_sup="1", max_size=3, **options)[0]


def rows_by_rule(rules):
    table = rules.frame().to_dicts()
    return {rules.rule(i): row | {"size": len(rules.rule(i).whole)} for i, row in enumerate(table)}


@given(CASES, st.sampled_from(sorted(CONDITIONS)), st.none() | st.just(2))
def test_a_condition_reads_the_rules_own_columns(monkeypatch, rows, where, k):
    monkeypatch.setattr(rules_module, "_RULES_AT_ONCE", 20)
    result = sequences(rows, k=k)
    every = rows_by_rule(find_rules(result, Quality()))
    expected = {rule: row for rule, row in every.items() if CONDITIONS[where](row)}
    assert rows_by_rule(find_rules(result, Quality(where=where))) == expected


def test_rules_that_fail_the_condition_do_not_use_up_the_limit():
    result = mine(log_of("A1 B2 C3 D4 A9"), Search(k="1", min_fr=1, limit=10))
    rules = find_rules(result, Quality(where="conf < 1"))
    assert (len(rules), rules.complete) == (3, True)


def test_only_the_rules_of_sequences_have_a_lift():
    with pytest.raises(InputError, match="only rules have a lift"):
        select(sequences([("A", 1, "a")]), Quality(where="lift > 1"))


@pytest.mark.parametrize("bounds", [{"k": "1"}, {"k": "4", "min_gap": "2"}, {"max_span": "3"}])
def test_under_a_bound_independent_labels_have_a_lift_of_one(bounds):
    random = np.random.default_rng(0)
    labels = random.choice(list("ABCDEFGH"), (4000, 12))
    labels[:, 1:][(labels[:, :-1] == "A") & (random.random((4000, 11)) < 0.5)] = "B"
    times, cases = np.meshgrid(range(12), range(4000))
    log = log_of_columns(times.ravel(), labels.ravel(), cases.ravel())
    search = Search(kind="sequences", min_sup="20", max_size=3, **bounds)
    lifts = {
        str(r): row["lift"]
        for r, row in rows_by_rule(find_rules(mine(log, search), Quality())).items()
    }
    for sides in (2, 3):
        free = [v for r, v in lifts.items() if len(r) == 4 * sides - 3 and not {"A", "B"} & set(r)]
        assert np.median(free) == pytest.approx(1, abs=0.1)
    assert "min_gap" in bounds or lifts["A ⇒ B"] > 1.3


@given(
    CASES,
    st.booleans(),
    st.sampled_from([None, *sorted(CONDITIONS)]),
    st.sampled_from([None, 0.5]),
    st.sampled_from([0, 0.4, 1]),
    st.sampled_from(["", "A", "b, C"]),
)
def test_the_open_tree_holds_the_rules_and_the_way_to_them(
    rows, backward, where, min_conf, least, search
):
    result, quality = sequences(rows), Quality(min_conf=min_conf, where=where)
    question = Question(result, quality, search, backward)
    expected = set()
    for rule, row in rows_by_rule(find_rules(result, quality)).items():
        top, steps = rule.post if backward else rule.pre, rule.whole.steps
        reaches = row["sup"] / result.values(result.find(top))["sup"] >= least
        if reaches and set(search.upper()) - set(", ") <= set(rule.whole.labels):
            sizes = range(len(top.steps) + 1, len(steps) + 1)
            expected |= {(top.steps, steps[-n:] if backward else steps[:n]) for n in sizes}

    branches, opened = grow(question, Job()), {}
    for _ in range(4):
        shown = outline(branches, least, opened, Job())
        opened |= {shown.place(row): True for row in np.flatnonzero(shown.can_open)}
    rules = [rule_at(question, shown.place(row)) for row in np.flatnonzero(shown.depth)]
    assert {((r.post if backward else r.pre).steps, r.whole.steps) for r in rules} == expected
    assert {result.pattern(top).steps for top in shown.top} == {top for top, _ in expected}


VISITS = mine(
    log_of("A1 B2 Rare3 | A1 B2 | A1 | Lone1 | Lone1"), Search(kind="sequences", min_sup="2")
)
TOO_RARE = "Rare has sup 1, and a pattern needs 2. Mine again with a lower min_sup."


@pytest.mark.parametrize(
    ("quality", "search", "reason"),
    [
        (Quality(), "A", ""),
        (Quality(min_conf=0.9), "rare", TOO_RARE),
        (Quality(), "Rarr", "The log has no event 'Rarr'. Did you mean 'Rare'?"),
        (
            Quality(),
            "Lone",
            "No pattern of two steps that fits the search was found. "
            "Mine again with a lower min_sup.",
        ),
        (Quality(min_conf=0.9, maximal=True), "", "No rule passes. Loosen or clear min_conf."),
        (
            Quality(min_conf=0.9, where="sup > 5"),
            "B",
            "No rule that fits the search passes. Loosen or clear min_conf and where.",
        ),
    ],
)
def test_an_empty_list_of_rules_names_its_cause(quality, search, reason):
    assert why_no_rules(VISITS, quality, search).replace("`", "") == reason


@pytest.mark.parametrize(
    ("quality", "shape", "reason"),
    [
        (Quality(), Shape(), ""),
        (Quality(), Shape(contains=("Rare",)), TOO_RARE),
        (
            Quality(maximal=True),
            Shape(min_size=3, no_repeats=True),
            "No pattern that was found fits the filters. Loosen or clear show_min_size.",
        ),
        (
            Quality(maximal=True),
            Shape(ends_with="A"),
            "No pattern that fits the filters passes. Loosen or clear maximal.",
        ),
    ],
)
def test_an_empty_list_of_patterns_names_its_cause(quality, shape, reason):
    assert why_no_patterns(VISITS, quality, shape).replace("`", "") == reason


def test_the_tree_puts_rules_at_chance_level_last():
    result = mine(log_of("A1 B2 | A1 B2 | A1 B2 | A1 C2 | C1 B2"), Search(k="1", min_fr=1))
    weak = [result.find(Pattern.of("serial", "AB"))]

    def shown():
        p = np.isin(np.arange(len(result.tree)), weak).astype(float)
        tested = replace(result, columns=result.columns | {"p": p})
        rows = outline(grow(Question(tested, Quality()), Job()), 0, {}, Job())
        return ["".join(result.pattern(node).labels) for node in rows.node]

    assert shown() == ["A", "AC", "AB", "C", "CB"]
    weak.append(result.find(Pattern.of("serial", "AC")))
    assert shown() == ["C", "CB", "A", "AB", "AC"]
