"""One run under all fronts: which settings are in force, and the order of the rows."""

from dataclasses import replace

import pytest

import episode_studio as es
from episode_studio.job import Job
from episode_studio.model.marks import Marks
from episode_studio.model.pattern import Pattern
from episode_studio.model.settings import Quality, Search, Shape
from episode_studio.saving.project_file import save_project
from episode_studio.wording import spoken_by

SEARCH = {"k": "20ms", "min_fr": 20}


@pytest.fixture(scope="module")
def log():
    return es.generate()


@pytest.fixture
def saved(log, tmp_path):
    def save(**settings):
        save_project(replace(log.project, **settings), path := tmp_path / "work.episodes")
        return es.open_project(path)

    return save


def test_settings_that_do_not_apply_wait_for_a_search_that_has_them(log, saved):
    project = saved(
        search=Search("parallel", "20ms", 20, max_size=3, chance=True, min_gap="1ms"),
        quality=Quality(min_conf=0.8, min_coh=0.8, where="conf_b > 0.5"),
        shape=Shape(starts_with="E"),
        rules=True,
    )
    parallel = es.mine(log, parallel=True, max_size=3, **SEARCH)
    assert project.mine().to_frame().equals(parallel.to_frame())
    again = project.mine(parallel=False, rules=False, min_gap=None).to_frame()
    wanted = {"min_conf": 0.8, "min_coh": 0.8, "where": "conf_b > 0.5", "show_starts_with": "E"}
    assert len(again) and again.equals(
        es.mine(log, max_size=3, chance=True, **wanted, **SEARCH).to_frame()
    )


def test_starred_rules_are_rules(saved):
    stars = frozenset({Pattern.of("serial", "LMN")})
    project = saved(search=Search(**SEARCH), marks=Marks(stars))
    for found in (project.mine(rules=True, starred=True), project.mine(rules=True).starred()):
        rows = found.to_frame().select("pre", "post").rows()
        assert sorted(rows) == [(["L"], ["M", "N"]), (["L", "M"], ["N"])]


def test_a_condition_reads_the_columns_of_the_rules(log):
    rules = es.mine(log, rules=True, where="conf > 0.9", **SEARCH).to_frame()
    assert len(rules) and rules["conf"].min() > 0.9
    cases = es.load([["A", "B"], ["A", "B"], ["C"], ["B", "C"]])
    rules = es.mine_sequences(cases, 1, rules=True, where="lift > 1").to_frame()
    assert rules.select("pre", "post").rows() == [([["A"]], [["B"]])]


@pytest.mark.parametrize("rules", [False, True])
def test_each_order(log, rules):
    def listed(sort):
        return es.mine(log, sort=sort, rules=rules, **SEARCH).to_frame()

    assert listed("frequency")["fr"].is_sorted(descending=True)
    assert listed("fr:asc")["fr"].is_sorted()
    conf = listed("conf")["conf"]
    assert conf.drop_nulls().is_sorted(descending=True) and conf[0] is not None
    assert listed("pattern")["pre" if rules else "events"].to_list() == sorted(
        listed(None)["pre" if rules else "events"].to_list()
    )
    with pytest.raises(es.InputError, match="`sort` must be one of frequency, strength"):
        listed("luck")


def test_the_strongest_come_first_and_single_events_last(log):
    events = es.mine(log, sort="strength", **SEARCH).to_frame()["events"].to_list()
    assert events[0] == list("EFGH") and len(events[-1]) == 1


def test_a_sweep_says_which_threshold_it_chose(log):
    table = es.sweep(log, k=["10ms", "20ms"])
    chosen = table["min_fr"][0]
    assert table["frequent"][1] == len(es.mine(log, k="20ms", min_fr=chosen))


@pytest.mark.parametrize(
    ("front", "name"), [("python", "`min_conf`"), ("command", "--min-conf"), ("window", "conf")]
)
def test_a_message_names_a_setting_as_its_reader_knows_it(log, front, name):
    with spoken_by(front), pytest.raises(es.InputError) as refusal:
        es.mine(log, parallel=True, min_conf=0.5)
    assert f"with {name}." in str(refusal.value)


def test_exceptions_the_backward_tree_and_why_a_pattern_is_missing():
    log = es.load([list("ABC"), list("ABC"), list("AB"), list("DBC")])
    found = es.mine(log, k=1, min_fr=2, min_conf=0.7)
    assert found.exceptions("A B C")["row"].to_list() == [7, 8]
    assert "below" in found.why_missing("A B C") and found.why_missing("A B") is None
    before_c = es.mine(log, k=1, min_fr=1).rule_tree(backward=True).filter(outcome="C")
    assert before_c.select("pattern", "depth", "share").rows() == [
        ("B → C", 1, 1.0),
        ("A → B → C", 2, 2 / 3),
        ("D → B → C", 2, 1 / 3),
    ]
    rules = es.mine(log, k=1, min_fr=2, rules=True, where="size = 2 and conf < 1")
    assert rules.table("exceptions").select("pattern", "row").rows() == [("B ⇒ C", 8)]


def test_features_count_each_pattern_in_each_case():
    log = es.load([list("ABAB"), list("BA"), list("case")])
    table = es.mine(log, k=1, min_fr=2, min_size=2).features()
    assert table.drop("case").to_dict(as_series=False) == {"A → B": [2, 0, 0], "B → A": [1, 1, 0]}


def test_a_saved_order_by_an_absent_column_waits_and_a_given_one_is_refused(log, saved):
    project = saved(search=Search("parallel", **SEARCH), analyses={"episodes": {"sort": "coh"}})
    strongest = es.mine(log, parallel=True, sort="strength", **SEARCH)
    assert project.mine().to_frame().equals(strongest.to_frame())
    with pytest.raises(es.InputError, match="must be one of"):
        project.mine(sort="coh")
    assert es.mine(log, sort="p", **SEARCH).to_frame()["p"].drop_nulls().is_sorted()


def test_a_small_run_is_tested_against_chance_for_its_readers():
    found = es.mine(es.generate(), "20ms", 20, show_min_size=2)
    tested = found.run.with_quick_chance(Job())
    asked = es.mine(es.generate(), "20ms", 20, show_min_size=2, chance=True)
    assert tested.table().equals(asked.to_frame()) and tested.headline() == asked.headline
    parallel = es.mine(es.generate(), "20ms", 20, parallel=True).run
    assert parallel.with_quick_chance(Job()) is parallel
