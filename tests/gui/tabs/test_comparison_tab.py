import numpy as np
import pytest
from PySide6.QtCore import QRectF
from PySide6.QtGui import QImage, QPainter
from PySide6.QtTest import QTest

from episode_studio.gui.tabs.comparison.view import ComparisonTab
from tests.gui.driving import CONTROL, LEFT, PLAIN, click, column, marked, retype
from tests.gui.tabs.choosing import offered, pick, written
from tests.logs import log_of_rows
from tests.planted.sides import background, chains, machines, pathway

DAY = 86_400


def opened(user, path):
    user.open(path)
    user.press("Ctrl+6")
    return user.views["compare"]


def changes(tab):
    return dict(zip(column(tab.grid), column(tab.grid, "Change"), strict=True))


def test_which_pathways_set_apart_the_patients_who_return(user, tmp_path):
    rng, rows = np.random.default_rng(0), []
    for number in range(300):
        labels, returns = pathway(rng), number % 3 == 0
        labels[2:2] = (
            ["fluids", "drugs"] if returns == (rng.random() < 0.9) else ["drugs", "fluids"]
        )
        labels += ["return"] * returns
        times = number * DAY / 4 + rng.uniform(300, 900, len(labels)).cumsum()
        rows += [
            (str(label), time, f"p{number}") for label, time in zip(labels, times, strict=True)
        ]
    tab = opened(user, written(tmp_path / "patients.csv", rows, "patient"))
    pick(tab.sides, "With return")
    assert changes(tab) == {"fluids → drugs": "more on side 1", "drugs → fluids": "more on side 2"}
    assert "in the cases with return" in user.state.selection.first.sentence
    assert tab.page.isVisible() and tab.page.durations.isVisible()


def test_what_changed_since_last_month(user, tmp_path):
    rng = np.random.default_rng(0)
    rows = background(rng, "m", 2000, 89 * DAY) + chains(rng, "m", ["old"], 80, 58 * DAY)
    rows += chains(rng, "m", ["jam", "stop"], 50, 30 * DAY, start=59 * DAY)
    tab = opened(user, written(tmp_path / "line.csv", rows, "machine"))
    pick(tab.sides, "the last month (from 2026-03-01)")
    assert changes(tab) == {"jam → stop": "new", "old": "gone"}
    assert [each.name for each in user.state.overlay.current.times] == ["Split"]
    retype(tab.split, "2027-01-01")
    user.settle()
    assert "leaves no events after it" in tab.message.text()


def test_why_one_turbine_stops_more_than_the_other(user, tmp_path):
    rng, rows = np.random.default_rng(0), []
    for turbine in ("T1", "T2"):
        rows += background(rng, turbine, 1000, 60 * DAY)
    rows += chains(rng, "T2", ["overheat", "stop"], 42, 60 * DAY)
    tab = opened(user, written(tmp_path / "turbines.csv", rows, "turbine"))
    pick(tab.sides, "turbine: T1 against T2")
    assert changes(tab) == {"overheat → stop": "only on side 2"}
    assert "42 times where turbine is T2, and never" in user.state.selection.first.sentence
    assert [each.sum() for each in tab.page.shown.counts] == [0, 42]
    user.press("Ctrl+Z")
    assert "Choose the two sides" in tab.message.text()


def test_against_another_file(user, tmp_path):
    rng = np.random.default_rng(0)
    ours = background(rng, "m", 1000, 30 * DAY) + chains(rng, "m", ["z"], 60, 30 * DAY)
    theirs = background(rng, "m", 1000, 30 * DAY) + chains(rng, "m", "ab", 60, 30 * DAY)
    tab = opened(user, written(tmp_path / "ours.csv", ours))
    pick(tab.sides, "another file")
    user.name_file(written(tmp_path / "theirs.csv", theirs))
    assert changes(tab) == {"z": "only on side 1", "a → b": "only on side 2"}
    for title, counts in (("z", [60, 0]), ("a → b", [0, 60])):
        user.pick(title, tab.grid)
        assert len(user.state.selection.first.occurrences) == counts[0]
        assert [each.sum() for each in tab.page.shown.counts] == counts


@pytest.fixture
def tab(with_log, shown):
    with_log(machines(np.random.default_rng(0), "AB", "BA", 2))
    return shown(ComparisonTab, 690, 360)


def test_cases_are_chosen_and_a_dot_selects_its_row(tab, settle):
    pick(tab.sides, "Case x0")
    pick(tab.sides, "Case x1", CONTROL)
    tab.sides.popup.hide()
    assert tab.parameters.chosen_cases == ("x0", "x1") and len(tab.findings) == 2
    point, title = tab.plot.point_of(1), column(tab.grid)[1]
    assert tab.plot.tip_at(point).startswith(title)
    QTest.mouseClick(tab.plot.chart.viewport(), LEFT, PLAIN, point.toPoint())
    settle()
    assert marked(tab.grid) == [title]
    assert tab.grid.horizontalScrollBar().maximum() == 0

    picture = QImage(600, 400, QImage.Format.Format_RGB32)
    picture.fill("white")
    with QPainter(picture) as painter:
        tab.paint_figure(painter, QRectF(picture.rect()))
    assert len(np.unique(np.frombuffer(picture.constBits(), np.uint32))) > 10


def test_only_divisions_that_can_work_are_offered(tab):
    click(tab.sides)
    texts = offered(tab.sides)
    assert "group: x against y" in texts
    assert not any(text.startswith(("With ", "event")) for text in texts)


def test_without_a_difference_the_plot_stays(tab):
    pick(tab.sides, "First half")
    assert "No label or pattern differs" in tab.headline.text()
    assert tab.plot.isVisible() and not tab.grid.isVisible()


def test_long_labels_and_small_rates_are_shown_without_scrolling(with_log, shown):
    rare = "Pressure in the main line is far below its set point"
    rows = [("A", time, "") for time in range(0, 1_000_000, 500)]
    with_log(log_of_rows(rows + [(rare, time, "") for time in range(507_001, 1_000_000, 7_919)]))
    tab = shown(ComparisonTab, 690, 360)
    pick(tab.sides, "First half")
    assert rare in column(tab.grid) and tab.grid.horizontalScrollBar().maximum() == 0
    width = tab.grid.fontMetrics().horizontalAdvance
    for name in ("rate_1", "rate_2"):
        room = tab.grid.columnWidth(tab.grid.rows.names.index(name))
        assert max(map(width, column(tab.grid, name))) + 6 <= room
