"""The Summary tab, by clicks."""

import threading
import time

import numpy as np
import pytest
from PySide6.QtTest import QTest

from episode_studio.events.generator import Model, generate
from episode_studio.gui.state import mining_jobs
from episode_studio.gui.state.listed import Listed
from episode_studio.gui.tabs.summary.rows import EPISODES, motif_chips
from episode_studio.gui.tabs.summary.tab import SummaryTab
from episode_studio.job import Job
from episode_studio.run.project import Project
from episode_studio.run.running import run
from tests.gui.driving import LEFT, PLAIN, Key, click_row, column
from tests.gui.hands import shown
from tests.logs import log_of_rows
from tests.planted.noise import noise_log

MOTIF = "{A, B} → C (75%) → D"


def machines():
    """Two machines; the second also has some X that nothing explains."""
    rng, rows = np.random.default_rng(0), []
    for number, start in enumerate(np.cumsum(rng.integers(2000, 90_000, 80))):
        case = f"m{number % 2}"
        rows += [("A", start, case), ("B", start, case), ("D", start + 200, case)]
        rows += [("C", start + 50, case)] * (number % 4 > 0)
    return log_of_rows(rows + [("X", time, "m1") for time in rng.integers(0, 3_000_000, 20)])


@pytest.fixture
def tab_of(qtbot, with_log, settle):
    def open_tab(log):
        tab = shown(qtbot, SummaryTab(with_log(log)), 700, 360)
        settle()
        return tab

    return open_tab


def test_a_new_log_opens_on_its_first_motif(new_user, tmp_path):
    generate().source.files[0].table.write_csv(tmp_path / "example.csv")
    user = new_user()
    user.open(tmp_path / "example.csv")
    tab = user.views["summary"]
    assert tab.isVisible()
    assert tab.headline.text() == "2 motifs explain 44% of the events."
    assert user.state.selection.first.name == "E → F → G → H"
    assert not tab.grid.horizontalScrollBar().isVisible()
    overlay = user.state.overlay.current
    assert np.bincount(overlay.groups + 1)[1:].tolist() == tab.findings.values("events").tolist()
    assert "".join(overlay.lane_order[:7]) == "EFGHLMN"

    arrow = tab.grid.model().index(1, tab.grid.rows.names.index(EPISODES))
    QTest.mouseClick(tab.grid.viewport(), LEFT, PLAIN, tab.grid.visualRect(arrow).center())
    user.settle()
    assert user.views["episodes"].isVisible()
    assert "L → M → N" in user.rows
    assert "E → F" not in user.rows


def test_a_row_draws_its_delays_and_optional_labels(tab_of):
    tab = tab_of(machines())
    assert column(tab.grid) == [MOTIF]
    chips = motif_chips(tab.findings.motifs[0])
    assert " ".join(chip.text + chip.suffix for chip in chips) == "{ A B } →50 C (75%) →150 D"
    assert "outlined: optional" in tab.notices.text()
    assert "repeats" not in tab.notices.text()
    assert [chip.text for chip in chips if chip.is_faint] == ["C"]


def test_rows_sort_and_take_stars_and_names(tab_of, settle):
    tab = tab_of(generate())
    tab.grid.sort_by("count")
    settle()
    assert column(tab.grid) == ["L → M → N", "E → F → G → H"]
    click_row(tab.grid, "L → M → N")
    QTest.keyClick(tab.grid, Key.Key_S)
    (starred,) = tab.state.project.marks.stars
    tab.state.work.write("names", starred, "Short chain")
    settle()
    assert (starred.kind, str(starred)) == ("motif", "L → M → N")
    assert tab.grid.rows.chips(int(tab.grid.ids[0]))[0].text == "Short chain:"


def test_the_motif_page_leads_to_variants_and_worst_fits(tab_of, qtbot, settle):
    tab = tab_of(machines())
    page, motif = shown(qtbot, tab.page, 400, 300), tab.findings.motifs[0]
    settle()
    assert column(page.grid) == list("ABCD")
    assert column(page.grid, "present") == ["100%", "100%", "75%", "100%"]
    assert column(page.grid, "first") == ["100%", "100%", "0%", "0%"]
    page.switch.buttons["variants"].click()
    settle()
    assert column(page.grid) == ["Every label", "without C"]
    assert column(page.grid, "count") == ["60", "20"]
    visited = set()
    for _ in range(3):
        click_row(page.grid, "without C")
        visited.add(tab.state.selection.current)
    assert [len(motif.occurrences[index]) for index in visited] == [3, 3, 3]
    page.switch.buttons["worst"].click()
    settle()
    page.grid.pick(0)
    assert column(page.grid)[0].endswith("without C")
    assert motif.scores[tab.state.selection.current] == motif.scores.min()


def test_the_residue_is_browsed_and_mined_alone(tab_of, settle):
    tab = tab_of(machines())
    tab.switch.buttons["residue"].click()
    settle()
    assert (column(tab.residue.grid), column(tab.residue.grid, "residue")) == (["X"], ["20"])
    tab.residue.switch.buttons["case"].click()
    settle()
    click_row(tab.residue.grid, "m1")
    settle()
    item = tab.state.selection.first
    assert (item.labels, len(item.occurrences)) == (("X",), 20)
    tab.residue.mine.click()
    settle()
    assert len(tab.state.log) == 20
    assert tab.state.episodes.result.log is tab.state.log


def test_it_says_so_when_nothing_stands_out(tab_of):
    tab = tab_of(noise_log("steady", 0))
    assert tab.message.text().startswith("Nothing stands out")
    assert not tab.switch.isVisible()


def test_a_large_log_shows_what_a_part_gives_until_the_whole_is_done(
    qtbot, with_log, settle, monkeypatch
):
    state = with_log(log := generate(Model(length=700)))
    tab, model, said = SummaryTab(state), state.analyses["summary"], []
    model.changed.connect(lambda: said.append((tab.message.text(), model.listed)))
    has_looked, listed_of = threading.Event(), Listed.of  # or the whole might win the race
    model.changed.connect(lambda: model.first_look and has_looked.set())
    monkeypatch.setattr(Listed, "of", lambda found: has_looked.wait(60) and listed_of(found))
    shown(qtbot, tab, 700, 360)
    settle()
    lines = [text for text, listed in said if listed is None][-1].splitlines()
    start = log.keep(np.arange(len(log)) < 15_000)
    part = run(Project(start), "summary", start)
    assert lines[:2] == [f"So far, in 15,000 of the {len(log):,} events:", part.headline()]
    assert lines[2:] == [*part.findings.titles(np.arange(2)), "", "Working…"]
    assert tab.findings.log is log and not tab.message.isVisible()


def test_mining_waits_while_the_summary_has_nothing_to_show(with_log, settle, monkeypatch):
    state, order = with_log(generate()), []
    monkeypatch.setattr("episode_studio.gui.state.mining_jobs._LONGEST_WAIT_SECONDS", 60)
    listed_of = Listed.of
    monkeypatch.setattr(Listed, "of", lambda found: time.sleep(0.1) or listed_of(found))
    state.episodes.miner.progress.connect(lambda *_: order.append(summary.listed is not None))
    (summary := state.analyses["summary"]).update()
    state.episodes.mine()
    settle()
    assert order
    assert all(order)


def test_mining_beside_the_summary_gives_the_same_result():
    project, is_free = Project(log := generate()), threading.Event()
    beside = mining_jobs.mine(project, log, is_free, Job())
    is_free.set()
    alone = mining_jobs.mine(project, log, is_free, Job())
    assert (beside.search, beside.indexed.resolved) == (alone.search, alone.indexed.resolved)
    assert beside.columns.keys() == alone.columns.keys() >= {"fr", "p"}
    for name, values in beside.columns.items():
        np.testing.assert_array_equal(values, alone.columns[name])
