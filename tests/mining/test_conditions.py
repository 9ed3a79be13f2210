import random
import re

import numpy as np
import pytest

from episode_studio.errors import InputError
from episode_studio.mining.filters.conditions import MAX_LENGTH, MAX_NESTING, parse_condition

COLUMNS = {
    "size": np.array([1, 2, 2, 3], np.int32),
    "fr": np.array([100, 55, 20, 10]),
    "conf": np.array([np.nan, 55 / 100, 0.2, 1.0]),
    "coh": np.array([np.nan, 0.9, 0.1, 0.5]),
}


def rows(text):
    return np.flatnonzero(parse_condition(text).holds(COLUMNS)).tolist()


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("conf >= 0.55", [1, 3]),
        ("CONF≥.55", [1, 3]),
        ("0.55 < conf", [3]),
        ("size = 2", [1, 2]),
        ("fr > 5e1", [0, 1]),
        ("conf > coh", [2, 3]),
        ("10 < fr <= 55", [1, 2]),
        ("size == 1 or size == 2 and fr < 50", [0, 2]),
        ("(size == 1 or size == 2) and fr < 50", [2]),
        ("not size == 1 and fr > 15", [1, 2]),
        ("conf > 0.9 or fr > 90", [0, 3]),
    ],
)
def test_a_condition_picks_its_rows(text, expected):
    assert rows(text) == expected


@pytest.mark.parametrize(
    "text", ["conf != 5", "not conf > 5", "not not conf < 5", "not (conf > 5 or fr < 0)"]
)
def test_a_missing_value_fails_negated_or_not(text):
    assert rows(text) == [1, 2, 3]


def test_names_are_the_columns_used():
    assert parse_condition("p < 0.05 and (lift > 2 or p < conf_b)").names == {"p", "lift", "conf_b"}


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (" ", "is empty"),
        ("conf", "needs one of <, <=, =, !=, >= and > after “conf”."),
        ("conf => 1", "not “=>”"),
        ("conf >", "after “>”."),
        ("confidence > 1", "at its start, not “confidence”"),
        ("conf > 0,8", "with a point"),
        ("conf > 80%", "with a point"),
        ("conf > nan", "not “nan”"),
        ("(fr > 1", "closing bracket"),
        ("fr > 1 size > 1", "“and” or “or” after “1”"),
        ("1 < 2", "two numbers"),
        ("fr.real > 1", "not “.”"),
        ("lift > 1", "uses lift, which this run does not have. It has size, fr, conf, coh."),
        ("fr > 1" + " " * MAX_LENGTH, "longer than"),
        ("(" * 400 + "fr > 1" + ")" * 400, "nested"),
        ("not " * 200 + "fr > 1", "nested"),
    ],
)
def test_a_fault_is_named(text, message):
    with pytest.raises(InputError, match=re.escape(message)):
        rows(text)


def test_the_limits_themselves_are_allowed():
    assert rows("(" * MAX_NESTING + "fr > 99" + ")" * MAX_NESTING) == [0]
    assert rows(" or ".join(["fr>99"] * (MAX_LENGTH // 9))) == [0]


def random_condition(rng, depth):
    """The text, and its truth for each row: 1, 0, or 0.5 for unknown."""
    if depth == 0:
        name, bound = rng.choice(list(COLUMNS)), rng.choice([0.2, 0.5, 2, 20])
        return f"{name} >= {bound}", [0.5 if np.isnan(v) else v >= bound for v in COLUMNS[name]]
    (a, left), (b, right) = (random_condition(rng, rng.randrange(depth)) for _ in range(2))
    return rng.choice(
        [
            (f"not ({a})", [1 - truth for truth in left]),
            (f"({a}) and ({b})", list(map(min, left, right))),
            (f"({a}) or ({b})", list(map(max, left, right))),
        ]
    )


def test_random_conditions_follow_three_valued_logic():
    rng = random.Random(0)
    for _ in range(300):
        text, truths = random_condition(rng, 4)
        assert rows(text) == [row for row, truth in enumerate(truths) if truth == 1], text


def test_random_text_is_a_condition_or_an_input_error():
    rng = random.Random(0)
    pieces = ["fr", "p", "and", "or", "not", ">=", "!=", ".5", "1e999", *"()<1-e,'é٣İ \0"]
    understood = 0
    for _ in range(3000):
        tokens = re.findall(r"[()]|[^() ]+", random_condition(rng, 2)[0])
        tokens[rng.randrange(len(tokens))] = rng.choice(pieces)
        try:
            mask = parse_condition(rng.choice([" ", ""]).join(tokens)).holds(COLUMNS)
        except InputError:
            continue
        understood += 1
        assert (mask.dtype, mask.shape) == (bool, (4,))
    assert understood > 50
