import pytest
from PySide6.QtCore import QPoint, Qt
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QLineEdit

from episode_studio.events.preparing import Preparation
from episode_studio.gui import theme
from tests.gui.driving import CONTROL, LEFT, PLAIN, Key, press, retype
from tests.gui.hands import drag


def listed(user, column=0):
    model = user.views.event_types.model
    return [model.index(row, column).data() for row in range(model.rowCount())]


def click_type(user, name, x=90, modifier=PLAIN):
    table = user.views.event_types.table
    index = table.model().index(listed(user).index(name), 0)
    table.scrollTo(index)
    point = QPoint(x, table.visualRect(index).center().y())
    QTest.mouseClick(table.viewport(), LEFT, modifier, point)
    user.settle()


def test_types_are_listed_by_count_and_can_be_found(user):
    user.click("Pump alarms")
    counts = [int(text.replace(",", "")) for text in listed(user, 1)]
    assert counts == sorted(user.state.log.label_counts, reverse=True)
    user.type("Find an event type", "LOW")
    user.settle()
    assert sorted(listed(user)) == ["Flow low", "Oil low"]


def test_leaving_out_mines_again_keeps_the_colours_and_can_be_undone(at_example):
    user = at_example

    def colour_of_n():
        return theme.label_colour(user.state.log, user.state.log.label_index("N"))

    colour = colour_of_n()
    click_type(user, "M", x=9)
    assert not any("M" in row for row in user.rows)
    assert user.views.event_types.summary.text() == "Prepared: 1 left out."
    assert colour_of_n() == colour
    user.press("Ctrl+Z")
    assert "L → M → N" in user.rows


def test_renaming_and_merging(at_example):
    user, table = at_example, at_example.views.event_types.table
    click_type(user, "L")
    press(table, Key.Key_F2)
    retype(table.findChild(QLineEdit), "<b>start</b>")
    user.settle()
    assert "<b>start</b> → M → N" in user.rows
    tip = table.currentIndex().data(Qt.ItemDataRole.ToolTipRole)
    assert "&lt;b&gt;start" in tip

    counts = dict(zip(listed(user), listed(user, 1), strict=True))
    click_type(user, "A")
    click_type(user, "B", modifier=CONTROL)
    user.click("Rename or merge")
    retype(user.dialog.findChild(QLineEdit), "noise")
    user.settle()
    log = user.state.log
    assert log.label_counts[log.label_index("noise")] == int(counts["A"]) + int(counts["B"])
    user.click("Use the whole log")
    assert user.state.log is user.state.work.loaded


def test_a_preparation_that_leaves_nothing_is_explained(at_example):
    user = at_example
    user.state.work.set_preparation(Preparation(leave_out=user.state.log.label_names))
    user.settle()
    assert "leaves no events" in user.notice
    assert user.state.episodes.is_stale
    user.press("Ctrl+Z")
    assert not user.state.episodes.is_stale
    assert "leaves no events" not in user.notice


def test_the_preparation_dialog_changes_the_log(user):
    user.click("Pump alarms")
    whole = len(user.state.log)
    user.click("Prepare…")
    user.type("Collapse repeats within", "1d")
    user.settle()
    user.click("Apply")
    assert len(user.state.episodes.result.log) < whole
    assert user.views.event_types.summary.text() == "Prepared: repeats collapsed."


def test_mining_only_a_range_is_a_preparation(user):
    user.click("Two chains in noise")
    whole, min_fr, canvas = (
        len(user.state.log),
        user.state.project.search.min_fr,
        user.views.timeline.canvas,
    )
    canvas.setFocus()
    user.press("R")
    drag(canvas, QPoint(300, 90), QPoint(700, 90))
    user.settle()
    user.click("Mine only this range")
    assert len(user.state.episodes.result.log) < whole * 0.6
    assert user.state.project.search.min_fr < min_fr
    assert f"of {whole} events" in user.window.summary.text.text()
    user.press("Ctrl+Z")
    assert (len(user.state.episodes.result.log), user.state.project.search.min_fr) == (
        whole,
        min_fr,
    )


@pytest.mark.parametrize(
    ("name", "numbers"), [("Hot", "3"), ("Low water pressure in the main network", "3\n30 s")]
)
def test_a_long_name_gets_two_lines_with_its_time_active_below_its_count(
    user, tmp_path, name, numbers
):
    rows = (f"{name},2026-01-01 00:0{n}:00,2026-01-01 00:0{n}:10" for n in range(3))
    (tmp_path / "alarms.csv").write_text("\n".join(["event,start,end", *rows]))
    user.open(tmp_path / "alarms.csv")
    table = user.views.event_types.table
    assert listed(user, 1) == [numbers] and table.isColumnHidden(2) == ("\n" in numbers)
    assert table.isColumnHidden(2) or listed(user, 2) == ["30 s"]
