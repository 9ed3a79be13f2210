"""What the mining tests share: random small logs, and results as plain dictionaries."""

import json
from pathlib import Path

from hypothesis import strategies as st

from episode_studio.mining.mine import mine
from episode_studio.model.settings import Search
from tests.logs import log_of_rows
from tests.reference import naive


def vectors(name):
    lines = (Path(__file__).parents[1] / "vectors" / name).read_text().splitlines()
    return [json.loads(line) for line in lines]


@st.composite
def rows(draw, most=22, cases="ab", latest=16):
    labels = "ABCD"[: draw(st.integers(1, 4))]
    case = st.sampled_from(cases[: draw(st.integers(1, len(cases)))])
    row = st.tuples(st.sampled_from(labels), st.integers(0, latest), case)
    return draw(st.lists(row, min_size=draw(st.integers(1, most)), max_size=most))


gaps = st.integers(0, 6)
_steps = st.sets(st.sampled_from("ABC"), min_size=1, max_size=2).map(lambda step: (*sorted(step),))
stepped_episodes = st.lists(_steps, min_size=1, max_size=3).map(tuple)


@st.composite
def countings(draw):
    counting = draw(st.sampled_from(sorted(naive.COUNTINGS)))
    options = {"counting": counting, "k": draw(st.integers(1, 6))}
    options["min_gap"] = draw(st.none() | st.integers(0, options["k"] - 1))
    if counting == "head":
        options |= {
            "max_span": draw(st.integers(0, 8)),
            "k": draw(st.sampled_from([None, options["k"]])),
        }
    return options


@st.composite
def sequence_bounds(draw):
    k = draw(st.none() | gaps)
    min_gap = None if k == 0 else draw(st.none() | st.integers(0, (k or 3) - 1))
    return {"k": k, "min_gap": min_gap, "max_span": draw(st.none() | gaps)}


def any_search():
    """Options for `mined`, of every kind and way of counting, with a threshold of 1."""
    return st.one_of(
        countings().map(lambda options: options | {"min_fr": 1}),
        gaps.map(lambda k: {"kind": "parallel", "k": k, "min_fr": 1}),
        sequence_bounds().map(lambda bounds: bounds | {"kind": "sequences", "min_sup": "1"}),
    )


def mined(rows, row_order=False, *, k=None, min_gap=None, max_span=None, **options):
    """The product's result, and the same log and bounds for the slow twins."""
    bounds = {"k": k, "min_gap": min_gap, "max_span": max_span}
    texts = {name: None if value is None else str(value) for name, value in bounds.items()}
    log = log_of_rows(rows, ties="row-order" if row_order else "simultaneous")
    return mine(log, Search(**texts, **options)), naive.Log.of(rows, row_order, **bounds)


def counts_by_labels(result):
    return {result.pattern(node).labels: result.tree.count[node] for node in result.nodes}


def counts_by_steps(result):
    return {result.pattern(node).steps: result.tree.count[node] for node in result.nodes}


def steps_of(result, nodes):
    return {result.pattern(node).steps for node in nodes}


def as_tuples(occurrences):
    return [tuple(row) for row in occurrences.tolist()]
