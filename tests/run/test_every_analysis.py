"""What follows from the shape of an analysis, checked for each one that there is."""

import inspect
import json
import shlex
from dataclasses import replace
from pathlib import Path
from xml.etree import ElementTree

import polars as pl
import pytest

import episode_studio as es
from episode_studio.analyses import ANALYSES
from episode_studio.cli import main
from episode_studio.errors import Cancelled
from episode_studio.events.preparing import PREPARING
from episode_studio.job import Job
from episode_studio.model.catalogue import GENERATING, options_of_kind
from episode_studio.model.marks import Marks
from episode_studio.model.pattern import Pattern
from episode_studio.model.settings import Quality
from episode_studio.reading.flags import READING
from episode_studio.run.running import run
from episode_studio.run.settings import groups_of
from episode_studio.saving.copy_as import as_command, as_python
from episode_studio.saving.project_file import save_project
from tests.saving.examples import AWKWARD

NEEDED = {"predict": {"target": AWKWARD[2]}, "compare": {"by": "side"}}
TINY = {"time": [1, 2], "event": [AWKWARD[2], "B"], "side": ["x", "y"]}


@pytest.fixture(scope="module")
def log(tmp_path_factory):
    """Labels that other programs like to misread, with a chain that one side has more of."""
    chain, others = AWKWARD[:3], AWKWARD[6:12]
    sides = []
    for seed, (side, rate) in enumerate((("x", 2), ("y", 0.2))):
        rates = {chain[0]: rate} | dict.fromkeys(others, 1)
        frame = es.generate(rates=rates, chains=[chain], length=200, seed=seed).to_frame()
        unit = side + (pl.col("time") // 10).cast(pl.String)
        sides.append(frame.select("time", "event", side=pl.lit(side), unit=unit))
    pl.concat(sides).write_parquet(path := tmp_path_factory.mktemp("log") / "log.parquet")
    return es.load(path, time="time", event="event", case="unit", time_unit="s")


@pytest.fixture(scope="module", params=ANALYSES)
def found(request, log):
    return es.analyse(request.param, log, **NEEDED.get(request.param, {}))


def test_its_rows_have_sentences_and_declared_columns(found):
    frame, findings = found.to_frame(), found.run.findings
    assert len(frame) == len(found) > 0 and found.complete
    assert {column.name for column in findings.columns} - {"size"} <= set(frame.columns)
    assert found.sentence(0).endswith(".") and found.headline.endswith(".")
    assert {"case", "time", "row"} <= set(found.occurrences(0).columns)
    assert found.features().shape == (findings.log.case_count, 1 + len(found))
    assert "<script>" not in found._repr_html_() and findings.noun in repr(found)


def test_every_export_is_written(found, tmp_path):
    for suffix in (".csv", ".json", ".parquet", ".xlsx", ".html", ".svg"):
        found.export(tmp_path / f"out{suffix}")
    document = json.loads((tmp_path / "out.json").read_bytes())
    assert document[found.run.findings.noun] == found.to_frame().to_dicts()
    assert document.items() >= json.loads(json.dumps(found.totals)).items()
    assert pl.read_csv(tmp_path / "out.csv").height == len(found)
    assert ElementTree.parse(tmp_path / "out.svg").find(".//{*}text") is not None
    page = (tmp_path / "out.html").read_text("utf-8")
    assert f"<h2>{ANALYSES[found.run.name].title}</h2>" in page and "<script>" not in page
    for name in found.table_names:
        found.export(tmp_path / "table.csv", table=name)
        written, frame = pl.read_csv(tmp_path / "table.csv", infer_schema=False), found.table(name)
        assert written.height == frame.height and written.width <= frame.width


def test_the_saved_project_and_the_copies_repeat_it(found, tmp_path, capsys):
    name, rows = found.run.name, found.to_frame()
    found.export(path := tmp_path / "work.episodes")
    assert es.open_project(path).analyse(name).to_frame().equals(rows)
    assert main([*shlex.split(as_command(found.project, name))[1:], "--format", "json"]) == 0
    assert json.loads(capsys.readouterr().out)[found.run.findings.noun] == rows.to_dicts()
    exec(as_python(found.project, name), names := {})
    result = names["result"]
    assert (result if isinstance(result, pl.DataFrame) else result.to_frame()).equals(rows)


def test_it_reports_progress_and_can_be_cancelled(found):
    job = Job(lambda *_: job.cancel())
    with pytest.raises(Cancelled):
        run(found.project, found.run.name, found.run.log, job)


@pytest.mark.parametrize("name", ANALYSES)
def test_a_tiny_log_gives_a_result_or_a_message(name, tmp_path):
    log = es.load(pl.DataFrame(TINY), time="time", event="event", case="side")
    try:
        found = es.analyse(name, log, **NEEDED.get(name, {}))
    except es.InputError as error:
        assert str(error).endswith(".")
    else:
        found.export(tmp_path / "out.html")
        found.export(tmp_path / "out.xlsx")
        assert found.to_frame().height == len(found)


def test_a_report_holds_all_that_was_looked_at(log, tmp_path):
    path = tmp_path / "work.episodes"
    es.analyse("sweep", log, k=["20ms"], min_fr=50).export(path)
    es.open_project(path).mine(k="20ms", rules=True).export(tmp_path / "out.html")
    page = Path(tmp_path / "out.html").read_text("utf-8")
    assert page.index("<h2>Rules</h2>") < page.index("<h2>Sweep</h2>") < page.index("<h2>Settings")


def keywords(*groups):
    return {keyword for group in groups for keyword in group.keywords}


MINING = keywords(*groups_of("episodes")) - options_of_kind("serial", "parallel", "sequences")
KEYWORDS = {
    "load": keywords(READING, PREPARING),
    "prepare": keywords(PREPARING),
    "generate": keywords(GENERATING),
    "mine": MINING | options_of_kind("serial", "parallel"),
    "mine_sequences": MINING | options_of_kind("sequences"),
    **{
        each.function: keywords(*groups_of(name))
        for name, each in ANALYSES.items()
        if each.function
    },
}
KEYWORDS["sweep"] -= {"starred", "title", "conclusion"}  # it gives a plain frame


@pytest.mark.parametrize("name", KEYWORDS)
def test_a_public_function_spells_out_and_explains_each_keyword(name):
    function = getattr(es, name)
    parameters = inspect.signature(function).parameters
    assert KEYWORDS[name] <= parameters.keys()
    for parameter in parameters.values():
        assert parameter.annotation is not parameter.empty
        assert f"    {parameter.name}: " in function.__doc__


def test_an_analysis_that_is_named_is_the_one_that_runs(log, tmp_path, capsys):
    es.mine(log, k="20ms", min_fr=50, rules=True).export(path := tmp_path / "work.episodes")
    assert "events" in es.open_project(path).analyse("episodes").to_frame().columns
    assert main(["mine", str(path), "--parallel"]) == 2
    assert "--reset drops them" in capsys.readouterr().err


def test_new_sides_replace_the_saved_ones(log, tmp_path):
    es.compare(log, split="50%").export(path := tmp_path / "work.episodes")
    assert es.open_project(path).analyse("compare", by="side").totals["sides"] == ["x", "y"]


def test_rows_of_several_kinds_all_show_their_marks(log):
    stars = [Pattern.of("serial", AWKWARD[:1]), Pattern.of("sequences", AWKWARD[:2])]
    project = replace(log.project, marks=Marks(frozenset(stars)))
    found = es.predict(replace(log, project=project), AWKWARD[2], starred=True)
    assert found.to_frame()["starred"].to_list() == [True, True]


def test_a_figure_has_a_size_of_its_own(found, tmp_path):
    found.export(tmp_path / "out.svg")
    figure = ElementTree.parse(tmp_path / "out.svg").getroot()
    box = [float(each) for each in figure.get("viewBox").split()[2:]]
    assert [float(figure.get("width")), float(figure.get("height"))] == pytest.approx(box, abs=0.1)


def test_a_half_written_condition_stops_only_the_mining(log, tmp_path):
    save_project(replace(log.project, quality=Quality(where="conf >")), tmp_path / "work.episodes")
    said = es.open_project(tmp_path / "work.episodes").analyse("links").export(tmp_path / "a.html")
    assert "<h2>Links</h2>" in (tmp_path / "a.html").read_text("utf-8") and not said


def test_a_table_of_differences_says_what_changed(log, tmp_path, capsys):
    found = es.compare(log, by="side")
    found.export(path := tmp_path / "work.episodes")
    assert main(["compare", str(path)]) == 0
    assert "more on side 1" in capsys.readouterr().out and "more on side 1" in found._repr_html_()


def test_mining_another_kind_keeps_the_other_analyses(log, tmp_path):
    first, second = tmp_path / "first.episodes", tmp_path / "second.episodes"
    es.compare(log, by="side").export(first)
    assert main(["sequences", str(first), "--max-size", "1", "-o", str(second)]) == 0
    assert es.open_project(second).analyse("compare").totals["sides"] == ["x", "y"]
