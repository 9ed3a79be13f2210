from dataclasses import replace
from xml.etree import ElementTree

import numpy as np
import pytest

from episode_studio.drawing import charts as report_figures
from episode_studio.events.clock import Clock
from episode_studio.events.generator import generate
from episode_studio.job import Job
from episode_studio.mining.queries.sentences import sentence
from episode_studio.model.pattern import Pattern
from episode_studio.model.settings import Heading, Search
from episode_studio.run.project import Project
from episode_studio.run.running import run
from episode_studio.saving import report
from episode_studio.saving.export import write_export
from tests.logs import log_of, log_of_columns
from tests.planted.noise import noise_log
from tests.saving.examples import AWKWARD
from tests.saving.test_export import awkward_export, export_of


@pytest.fixture
def page(tmp_path):
    def body(export):
        write_export(export, tmp_path / "report.html")
        html = (tmp_path / "report.html").read_text(encoding="utf-8")
        assert "default-src 'none'" in html and "url(" not in html
        return ElementTree.fromstring(
            html[html.index("<body>") : html.index("</html>")].replace("\x1b", "ESC")
        )

    return body


def text(element):
    return "".join(element.itertext())


def test_a_pattern_has_its_sentence_figures_and_note(page):
    pattern = Pattern.of("serial", "AB")
    export = export_of(patterns=[pattern], stars={pattern}, notes={pattern: "Ask the night shift"})
    body = page(export)
    (article,) = body.iter("article")
    result = export.findings.result
    values = result.values(result.find(pattern))
    assert text(article.find("h3")) == "1★ A → B"
    assert text(article.find("p")) == sentence(result, pattern, values, Job())
    assert text(article.find("blockquote")) == "Ask the night shift"
    assert len(article.findall(".//svg")) == 3
    assert len(article.findall(".//circle")) == 2 * 3
    facts = {text(a): text(b) for a, b in zip(body.iter("dt"), body.iter("dd"), strict=True)}
    assert facts.items() >= {"Events": "11", "Cases": "3", "Largest gap, k": "1"}.items()


@pytest.mark.parametrize(
    ("kind", "rules", "title"),
    [("parallel", False, "{A, B}"), ("sequences", False, "A → {B, C}"), ("serial", True, "A ⇒ B")],
)
def test_every_kind_is_drawn(page, kind, rules, title):
    articles = page(export_of(kind=kind, rules=rules)).iter("article")
    (article,) = (each for each in articles if text(each.find("h3")).lstrip("0123456789") == title)
    assert article.findall(".//circle")


def test_labels_and_notes_are_text_and_nothing_is_loaded(page):
    body = page(awkward_export())
    notes = [text(each).replace("ESC", "\x1b") for each in body.iter("blockquote")]
    assert notes == sorted(AWKWARD)
    assert not {"script", "r", "img", "link", "iframe", "a"} & {each.tag for each in body.iter()}


def test_a_long_list_is_shortened_aloud_and_keeps_the_marked(page, monkeypatch):
    monkeypatch.setattr(report, "MOST_DETAILED", 2)
    body = page(export_of(notes={Pattern.of("serial", "D"): "last"}))
    assert [text(each) for each in body.iter("h3")] == ["1A → B", "6D"]
    assert "Of 6 episodes, the report shows 2 in detail" in text(body)


def test_axes_show_real_dates_and_units(page):
    clock = Clock(origin=1769817600, unit="s", is_date=True)
    log = log_of_columns([0, 600, 4 * 86400, 4 * 86400 + 900], list("ABAB"), clock=clock)
    labels = {
        text(each) for each in page(export_of(log, search=Search(k="1h", min_fr=2))).iter("text")
    }
    assert {"1 Feb", "Gap (min)", "k"} <= labels


def test_bars_count_every_time_once():
    figure = report_figures.over_time(log_of("A0 A3"), np.array([0, 0, 3]), "Events")
    bars = ElementTree.fromstring(figure).find("path").get("d").split("M")[1:]
    first, last = (
        float(bar.split()[1].split("V")[0]) - float(bar.split("V")[1].split("H")[0]) for bar in bars
    )
    assert first == pytest.approx(2 * last)


def test_the_findings_come_first_and_the_settings_last(page):
    run = export_of()
    heading = Heading("Line <3>", "Change the filter.\nSoon.")
    body = page(replace(run, project=replace(run.project, heading=heading)))
    assert text(body.find("header/h1")) == heading.title
    assert text(body.find("p")) == heading.conclusion
    titles = [text(each) for each in body.iter("h2")]
    assert titles == ["Episodes", "Episodes in detail", "How the data was read", "Settings"]
    assert text(body.find("section/ol/li")).startswith("A was followed by B")


def test_an_axis_names_the_first_event_and_not_its_first_mark(page):
    clock = Clock(origin=1769817600, unit="s", is_date=True)
    log = log_of_columns([3600, 4200, 9 * 86400, 9 * 86400 + 900], list("ABAB"), clock=clock)
    labels = map(text, page(export_of(log, search=Search(k="1h", min_fr=2))).iter("text"))
    assert "Time (UTC), 2026-01-31 01:00:00 to 2026-02-09 00:15:00" in set(labels)


def test_the_earliest_occurrences_are_in_order_of_time(page):
    run = export_of("A7 B8 | A1 B2 | A4 B5", patterns=[Pattern.of("serial", "AB")])
    cases = [text(each.find("tr/td[2]")) for each in page(run).findall(".//details//tbody")]
    assert cases == ["c1", "c2", "c0"]


def test_a_label_has_one_colour_throughout(page):
    colours = {
        (text(each), each[0].get("class"))
        for each in page(export_of()).findall(".//figcaption/span")
    }
    assert len(colours) == len(dict(colours)) == len({colour for _, colour in colours}) == 3


def test_a_few_stray_times_do_not_squeeze_the_rest():
    log = log_of_columns([0, *range(10_000, 10_100)], ["A"] * 101)
    figure = text(ElementTree.fromstring(report_figures.over_time(log, log.times, "Events")))
    assert "not shown: 1 far outside" in figure and "10,020" in figure


def test_the_opening_sets_off_labels_and_shows_marks(page):
    log = log_of_columns([1, 2, 11, 12], ["Door open, was shut", "1"] * 2)
    pattern = Pattern.of("serial", ["Door open, was shut", "1"])
    run = export_of(log, patterns=[pattern], stars={pattern}, notes={pattern: "Oil it"})
    lead = page(run).find("section/ol/li")
    assert [text(each) for each in lead.iter("b")] == ["★", "Door open, was shut"]
    assert text(lead.find("q")) == "Oil it"


def test_events_at_one_time_are_not_aligned(page):
    run = export_of("A1 B1 | A1 B1", kind="parallel", patterns=[Pattern.of("parallel", "AB")])
    assert [text(each) for each in page(run).findall(".//article//figcaption")] == [
        "When it occurs"
    ]


def test_a_cut_is_said_beside_the_findings(page):
    run = export_of(search=Search(k="1", min_fr=1, limit=2))
    assert not run.findings.complete and len(run)
    assert run.findings.notices[0] in text(page(run).find("section"))


def test_the_opening_sentences_differ(page):
    run = export_of("A1 A2 A3 A4 A5 A6 A7 A8 A9 | B1 C2", search=Search(k="1", min_fr=1))
    leads = [text(each) for each in page(run).findall("section/ol/li")]
    assert len(leads) == 2 and leads[1].startswith("B was followed by C")


def test_the_main_figure_leads_with_the_strongest(tmp_path):
    write_export(export_of(), tmp_path / "figure.svg")
    titles = ElementTree.parse(tmp_path / "figure.svg").findall(".//*[@class='start strong']")
    assert titles[0].text == "A → B"


def test_episodes_that_chance_explains_are_dimmed_though_chance_was_not_asked_for(page):
    log = noise_log("steady", 0)
    body = page(run(Project(log, search=Search(max_size=2)), "episodes", log, Job()))
    assert any(row.get("class") == "weak" for row in body.iter("tr"))


def test_it_opens_with_no_episode_that_chance_explains_if_others_beat_it(page):
    log = generate()
    opening = page(run(Project(log, search=Search(max_size=2)), "episodes", log, Job()))
    leads = [text(each) for each in opening.findall("section/ol/li")]
    assert leads and all("; significant" in each for each in leads)
    assert len(opening.findall("section/figure/svg/rect")) < 12


def test_repeats_stand_once_in_tables_headings_and_figures(page):
    log = log_of_columns(range(12), ["A"] * 12)
    project = Project(log, search=Search(k="1", min_fr=2, max_size=4))
    body = page(run(project, "episodes", log, Job()))
    for kind in ("td", "h3", "text"):
        assert any(text(each).endswith("A ×4") for each in body.iter(kind))
    assert not any("A → A → A" in text(each) for each in body.iter("td"))
