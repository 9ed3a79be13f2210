import json
from dataclasses import replace
from pathlib import Path

import pytest

import episode_studio as es
from episode_studio.cli import main
from episode_studio.job import Job
from episode_studio.model.marks import Marks
from episode_studio.model.pattern import Pattern
from episode_studio.model.settings import Heading
from episode_studio.run.new_data import on_new_data
from episode_studio.saving.project_file import open_project, save_project

TRIP = Pattern.of("serial", ["Hot", "Trip"])


def write(name, month, labels, heading="when;what;other;unit"):
    rows = (
        f"{day:02}/{month:02}/2026;{label};x{day % 2};m1" for day, label in enumerate(labels, 1)
    )
    Path(name).write_text("\n".join([heading, *rows]))


@pytest.fixture(autouse=True)
def january(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    write("jan.csv", 1, ["hot", "Trip", "Test", "hot", "Trip", "Reset"])
    write("feb.csv", 2, ["hot", "Trip", "hot", "Reset", "hot", "Reset", "hot", "hot"])
    roles = {"time": "when", "event": "what", "case": "unit", "time_format": "day-first"}
    log = es.load("jan.csv", **roles, leave_out="Test", rename={"hot": "Hot"}, end="2026-01-31")
    project = es.mine(log, k="1d", min_fr=2, min_size=2).project
    marks = Marks(frozenset({TRIP, Pattern.of("sequences", ["Trip", "Reset"])}), {TRIP: "Costly"})
    save_project(replace(project, marks=marks), "jan.episodes")


def test_the_saved_work_applies_to_a_new_file(capsys):
    before = Path("jan.episodes").read_bytes()
    assert main(["mine", "jan.episodes", "--on", "feb.csv", "--format", "json"]) == 0
    document = json.loads(capsys.readouterr().out)
    assert ["Hot", "Reset"] in [row["events"] for row in document["episodes"]]
    changes = [[row[key] for key in ("pattern", "then", "now")] for row in document["then_and_now"]]
    assert changes == [["Trip → Reset", 1, 1], ["Hot → Trip", 2, 1]]
    assert document["then_and_now"][1]["conf_now"] == 0.2
    assert any("time range" in notice for notice in document["notices"])
    assert main(["mine", "jan.episodes", "--on", "feb.csv", "-o", "jan.episodes"]) == 2
    assert Path("jan.episodes").read_bytes() == before


def test_a_project_of_the_new_data_keeps_the_marks():
    es.open_project("jan.episodes").on("feb.csv").mine().export("feb.episodes")
    project = open_project("feb.episodes")
    assert len(project.log) == 8 and project.marks.notes == {TRIP: "Costly"}


def test_every_column_that_the_new_file_lacks_is_named():
    write("odd.csv", 2, ["hot", "Trip"], "when;alarm;other;machine")
    with pytest.raises(es.InputError, match=r"(?s)what.*unit"):
        es.open_project("jan.episodes").on("odd.csv")


def test_new_files_need_a_project(capsys):
    assert main(["mine", "jan.csv", "--on", "feb.csv"]) == 2
    assert "--on applies a project" in capsys.readouterr().err


def changes_of(saved):
    table = saved.mine().table("then_and_now")
    return {row[0]: row[1:] for row in table.select("pattern", "then", "now", "k").rows()}


def starring(*patterns, **changes):
    project = replace(open_project("jan.episodes"), marks=Marks(frozenset(patterns)), **changes)
    save_project(project, "jan.episodes", since=None)
    return es.open_project("jan.episodes")


def test_a_label_that_is_renamed_in_the_new_data_is_renamed_in_the_old(capsys):
    words = "mine jan.episodes --on feb.csv --rename hot=Warm --table then_and_now --format json"
    assert main(words.split()) == 0
    row = json.loads(capsys.readouterr().out)["then_and_now"][1]
    assert (row["pattern"], row["then"], row["now"]) == ("Warm → Trip", 2, 1)


def test_each_star_is_counted_with_a_gap_that_suits_it():
    saved = starring(Pattern.of("sequences", ["Hot", "Reset"]), TRIP)
    assert changes_of(saved.on("feb.csv")) == {
        "Hot → Reset": (1, 1, None),
        "Hot → Trip": (2, 1, 86_400),
    }


def test_a_slow_link_is_not_counted_as_absent():
    log = es.generate(rates={"A": 1, "C": 20}, chains=[["A", "B"]], length=100)
    log.to_frame().select("time", "event").write_csv("chain.csv")
    project = es.mine("chain.csv", k=0.0001, min_fr=50).project
    marks = Marks(frozenset({Pattern.of("serial", "AB")}))
    save_project(replace(project, marks=marks), "chain.episodes")
    then, now, k = changes_of(es.open_project("chain.episodes").on("chain.csv"))["A → B"]
    assert then == now > 70 and k > 0.001


def test_what_speaks_of_the_old_data_alone_stays_behind():
    steps = replace(open_project("jan.episodes").preparation, leave_out_cases_with=("Trip → Test",))
    old = replace(
        open_project("jan.episodes"),
        preparation=steps,
        heading=Heading("Trips", "They have stopped."),
        analyses={"predict": {"target": ["Trip"], "split": "2026-01-04"}},
    )
    new = on_new_data(old, ["feb.csv"], Job())
    assert new.heading == Heading("Trips") and new.preparation.leave_out_cases_with == ()
    assert new.analyses == {"predict": {"target": ["Trip"]}} and "split" in new.notices[-1]


def test_a_project_is_no_new_data(capsys):
    assert main(["compare", "jan.episodes", "--against", "j*.episodes"]) == 2
    assert "jan.episodes is a project" in capsys.readouterr().err


def test_a_report_opens_with_then_and_now_and_holds_it_once():
    saved = starring(TRIP, analyses={"episodes": {}, "rules": {}})
    saved.on("feb.csv").mine().export("out.html")
    page = Path("out.html").read_text("utf-8")
    assert page.count("Count then</th>") == 1
    assert page.index("Then: jan.csv. Now: feb.csv.") < page.index("<h2>Episodes")
