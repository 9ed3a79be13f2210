import pytest

from episode_studio.mining.filters.quality import select
from episode_studio.mining.queries.occurrences import count
from episode_studio.mining.rules import find_rules
from episode_studio.model.pattern import Pattern
from episode_studio.model.settings import Quality, Search
from tests.logs import log_of
from tests.mining.support import mined, vectors

TRAPS = [
    ("A1 A2 B3 B4", 2, "serial", "AB", 2),
    ("A1 A2 A3 A4 A5", 1, "serial", "AA", 2),
    ("A1 B2 B4 C7", 3, "serial", "ABC", 1),
    ("A1 B2 C3 B5 D8 C9", 4, "serial", "ABCD", 0),
    ("A1 B2 C3", 1, "serial", "ABC", 1),
    ("A1 B2 C3", 1, "serial", "AC", 0),
    ("A1 B1", 1, "serial", "AB", 0),
    ("A1 B1", 1, "parallel", "AB", 1),
    ("A1 B4 A5 B7 A9 A10 C14 C15", 5, "serial", "ABAC", 1),
    ("A1 A2 B4 A5 B6 A8 B9 A11 A13", 5, "serial", "ABA", 2),
    ("A1 B2 B4 C6", 2, "parallel", "ABC", 0),
    ("A1 C2 B3 B4 D6", 2, "parallel", "ABCD", 1),
    ("A1 B2 C3 B11 C12 A13 C21 A22 B23", 1, "parallel", "ABC", 3),
    *[("A1 B2 C3 B11 C12 A13 C21 A22 B23", 1, "parallel", pair, 2) for pair in ("AB", "AC", "BC")],
    ("B1 A2 B4 A5 B7 C8 C10", 4, "serial", "ABC", 2),
    ("B1 A2 B4 A5 B7 C8 C10", 4, "parallel", "ABC", 1),
]


def rows_of(text):
    return [(word[0], int(word[1:]), "") for word in text.split()]


@pytest.mark.parametrize(("text", "k", "kind", "labels", "fr"), TRAPS)
def test_traps_when_counted_and_when_mined(text, k, kind, labels, fr):
    pattern = Pattern.of(kind, labels)
    assert len(count(log_of(text), Search(kind=kind, k=str(k)), pattern)) == fr
    result, _ = mined(rows_of(text), kind=kind, k=k, min_fr=max(fr, 1))
    node = result.find(pattern)
    assert (0 if node is None else result.tree.count[node]) == fr


def test_cohesion_never_exceeds_one():
    result, _ = mined(rows_of("B1 A2 B4 A5 B7 C8 C10"), k=4, min_fr=1)
    assert result.values(result.find(Pattern.of("serial", "ABC")))["coh"] == 1


def column(result, quality, key):
    return sorted(result.frame(select(result, quality))[key].to_list())


def rule_sides(result):
    frame = find_rules(result, Quality(min_conf=0.6)).frame()
    return sorted(list(sides) for sides in frame.select("pre", "post").rows())


@pytest.mark.parametrize("case", vectors("episodes.jsonl"))
def test_episode_vectors(case):
    options = {name: case[name] for name in ("k", "min_fr", "max_size")}
    result, _ = mined(case["log"], **options)
    assert result.frame(result.nodes).to_dicts() == case["serial"]
    assert column(result, Quality(maximal=True), "events") == sorted(case["maximal"])
    papers = Quality(min_conf=0.8, min_coh=0.8, min_conf_b=0.5, maximal=True)
    assert column(result, papers, "events") == sorted(case["patterns_0.8_0.8_0.5"])
    assert rule_sides(result) == sorted(case["rules_0.6"])
    result, _ = mined(case["log"], kind="parallel", **options)
    assert result.frame(result.nodes).select("events", "fr").to_dicts() == case["parallel"]


@pytest.mark.parametrize("k", [None, 10**9])
@pytest.mark.parametrize("case", vectors("sequences.jsonl"))
def test_sequence_vectors(case, k):
    result, _ = mined(case["log"], kind="sequences", k=k, min_sup=str(case["min_sup"]))
    found = result.frame(result.nodes).select("itemsets", "sup").rows()
    assert sorted(found) == sorted((each["itemsets"], each["sup"]) for each in case["patterns"])
    assert rule_sides(result) == sorted(case["rules_0.6"])
