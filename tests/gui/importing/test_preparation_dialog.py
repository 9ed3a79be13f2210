import polars as pl
import pytest
from PySide6.QtCore import Qt
from PySide6.QtWidgets import QDialog

from episode_studio.events.preparing import Preparation
from episode_studio.gui.importing import PreparationDialog
from episode_studio.reading.load import load

ALARMS = pl.DataFrame(
    {
        "time": [1, 2, 3, 4, 5, 6],
        "event": ["A", "A", "B", "C", "A", "B"],
        "machine": ["m1", "m1", "m1", "m1", "m2", "m2"],
        "state": ["on", "on", "on", "on", "off", "on"],
    }
)
EVERY_STEP = Preparation((("state", "on"),), ("C",), "1", "5", ("m1",), (("B", "Z"),), "1")


@pytest.fixture
def show(qtbot, settle):
    def show(preparation):
        dialog = PreparationDialog(load([ALARMS]).log, preparation)
        qtbot.addWidget(dialog)
        dialog.show()
        settle()
        return dialog

    return show


def tick(qtbot, checklist, row):
    checklist.table.setCurrentIndex(checklist.model.index(row, 0))
    qtbot.keyClick(checklist.table, Qt.Key.Key_Space)


def test_every_step_can_be_set(show, qtbot, settle):
    dialog = show(Preparation())
    assert dialog.column.currentText() == "state"
    tick(qtbot, dialog.values, 0)
    tick(qtbot, dialog.cases, 0)
    dialog.labels.model.setData(dialog.labels.model.index(1, 2), " Z ")
    qtbot.keyClicks(dialog.labels.search, "c")
    tick(qtbot, dialog.labels, 0)
    for field, text in (
        (dialog.steps.fields["start"], "1"),
        (dialog.steps.fields["end"], "5"),
        (dialog.steps.fields["collapse"], "1"),
    ):
        qtbot.keyClicks(field, text)
    qtbot.keyClick(dialog.steps.fields["collapse"], Qt.Key.Key_Return)
    settle()
    assert dialog.summary.counts.text() == "2 events · 2 types · 1 case (4 dropped)"
    assert (dialog.result(), dialog.preparation) == (QDialog.DialogCode.Accepted, EVERY_STEP)


@pytest.mark.parametrize("clears", [False, True])
def test_a_preparation_comes_back_unchanged_or_cleared(clears, show, qtbot, settle):
    dialog = show(EVERY_STEP)
    if clears:
        qtbot.mouseClick(dialog.clear_button, Qt.MouseButton.LeftButton)
    qtbot.mouseClick(dialog.apply_button, Qt.MouseButton.LeftButton)
    settle()
    assert dialog.result() == QDialog.DialogCode.Accepted
    assert dialog.preparation == (Preparation() if clears else EVERY_STEP)


def test_a_mistake_is_shown_and_cannot_be_applied(show, qtbot, settle):
    dialog = show(Preparation())
    qtbot.keyClicks(dialog.steps.fields["start"], "99")
    qtbot.keyClick(dialog.steps.fields["start"], Qt.Key.Key_Return)
    settle()
    assert "leaves no events" in dialog.banner.message.text()
    assert dialog.isVisible()
    assert not dialog.apply_button.isEnabled()


def test_cases_are_split_and_chosen_by_what_happens_in_them(show, qtbot, settle):
    dialog = show(Preparation())
    assert not dialog.steps.switches["ends_as_events"].isEnabled()
    qtbot.keyClicks(dialog.steps.fields["split_at"], "5")
    qtbot.keyClicks(dialog.steps.patterns["leave_out_cases_with"], "B -> C")
    qtbot.mouseClick(dialog.apply_button, Qt.MouseButton.LeftButton)
    settle()
    assert dialog.summary.counts.text() == "2 events · 2 types · 1 case (4 dropped)"
    assert dialog.preparation == Preparation(split_at="5", leave_out_cases_with=("B -> C",))
