import random

import pytest

from episode_studio.errors import InputError
from episode_studio.reading.formats import spmf, text_file
from episode_studio.reading.problems import BadRowsError


def test_sequences(events, read):
    content = "# a comment\n1 02 -1 3 -1 -2\r\n\n3  -1\t1 -1 -2 \n"
    assert events(content) == [
        ("1", "1", "1"),
        ("1", "02", "1"),
        ("2", "3", "1"),
        ("1", "3", "2"),
        ("2", "1", "2"),
    ]
    assert read(content).log.clock.is_order


def test_timed_sequences_with_names(events):
    content = "@CONVERTED_FROM_TEXT\n@ITEM=1=red apple\n@ITEM=2=a=b\n<0> 1 3 -1 <15> 2 -1 -2\n"
    assert events(content) == [("0", "red apple", "1"), ("0", "3", "1"), ("15", "a=b", "1")]


def test_a_stream(events):
    assert events("@ITEM=1=x\n1 2|5\n3|7\n") == [("5", "x"), ("5", "2"), ("7", "3")]


def test_the_sequences_of_two_files_stay_apart(read):
    assert read(["1 -1 -2\n", "1 -1 -2\n"]).log.case_count == 2


@pytest.mark.parametrize(
    ("content", "problem"),
    [
        ("1 -1 -2\n1 -1 -2\n2 -1 3", "row 3: .*truncated"),
        ("<1> 1 -1 2 -1 -2\n", "row 2: no time"),
        ("1|1\n2|2\n3\n", "row 3: no time"),
        ("1|1\n2|2\n3|4 5\n", "row 3: no time"),
    ],
)
def test_damage_makes_bad_rows(content, problem, read):
    with pytest.raises(BadRowsError, match=problem):
        read(content)


@pytest.mark.parametrize("seed", range(10))
def test_agrees_with_a_plain_reading(seed, events, monkeypatch):
    monkeypatch.setattr(text_file, "HEAD_BYTES", 300)
    monkeypatch.setattr(spmf, "BLOCK_BYTES", 200)
    draw, is_timed = random.Random(seed), seed % 2
    content, expected = "", []
    for case in range(1, 40):
        for step in range(1, draw.randint(2, 5)):
            items = [str(draw.randint(0, 30)) for _ in range(draw.randint(1, 3))]
            content += f"<{step * 7}> " * is_timed + " ".join(items) + " -1 "
            expected += [(str(step * 7**is_timed), item, str(case)) for item in items]
        content += "-2\n"
    assert events(content) == expected


@pytest.mark.parametrize(
    "content", ["1[1] 2[4] -1 3[10] -1 -2 SUtility:15\n", "1 * 7 -3 1 2 -1 3 -1 -2\n"]
)
def test_utilities_and_dimensions_are_no_items(content, events, read):
    assert events(content) == [("1", "1", "1"), ("1", "2", "1"), ("2", "3", "1")]
    assert "passed over the utilities or dimensions" in read(content).notices[0]


@pytest.mark.parametrize("odd", ["02", "-5", "-", "a-1", "x", "é", "1.5", "1234567890123"])
def test_items_that_are_no_plain_numbers_keep_their_spelling(odd, read, monkeypatch):
    monkeypatch.setattr(text_file, "HEAD_BYTES", 100)
    monkeypatch.setattr(spmf, "BLOCK_BYTES", 100)
    log = read("0 -1 999999999 -1 -2\n" * 20 + f"2 {odd} -1 -2\n-2\n").log
    assert set(log.label_names) == {"0", "999999999", "2", odd}
    assert (log.case_count, log.empty_cases) == (21, 1)


def test_patterns_are_no_log(read):
    with pytest.raises(InputError, match="a list of patterns"):
        read("1 -1 1 2 -1 #SUP: 2\n1 -1 #SUP: 4\n")


def test_numbered_sequences_are_in_the_order_of_their_names(read):
    log = read("".join(f"{n} -1 -2\n" for n in range(1, 1200))).log
    names = [log.label_names[label] for label in log.labels]
    assert log.case_names.to_list() == names == sorted(names)
