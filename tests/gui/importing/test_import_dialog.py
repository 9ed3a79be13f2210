import pytest
from PySide6.QtCore import Qt
from PySide6.QtWidgets import QDialog

from episode_studio.gui.importing import ImportDialog, import_dialog

LOG = "time,event,machine,state\n2,A,m1,on\n1,B,m1,off\n1,A,m2,off\n"
LONG_START = "time,event\n" + "01/02/2026 10:00,A\n" * 20_000


@pytest.fixture
def show(qtbot, settle, tmp_path):
    """Opens the dialog on files with the given contents. `dialog.results` collects its logs."""

    def show(*contents, wait=True):
        paths = [tmp_path / f"log{index}.csv" for index in range(len(contents))]
        for path, content in zip(paths, contents, strict=True):
            path.write_bytes(content.encode() if isinstance(content, str) else content)
        dialog = ImportDialog(paths)
        qtbot.addWidget(dialog)
        dialog.results = []
        dialog.loaded.connect(dialog.results.append)
        dialog.show()
        if wait:
            settle()
        return dialog

    return show


@pytest.fixture
def enter(qtbot, settle):
    """Presses Enter, and returns what was loaded, if anything."""

    def enter(dialog):
        qtbot.keyClick(dialog, Qt.Key.Key_Return)
        settle()
        assert (dialog.result() == QDialog.DialogCode.Accepted) == bool(dialog.results)
        return dialog.results[0] if dialog.results else None

    return enter


@pytest.fixture
def choose(settle):
    def choose(box, text):
        index = box.findText(text)
        assert index >= 0
        box.setCurrentIndex(index)
        box.activated.emit(index)
        settle()

    return choose


def column(view, index):
    model = view.model()
    return [model.index(row, index).data() for row in range(model.rowCount())]


def test_enter_is_enough_even_before_the_preview(show, enter):
    assert len(enter(show(LOG, wait=False)).log) == 3


def test_the_preview(show):
    dialog = show("when;what\n25.01.2026 10:00;A\n26.01.2026 10:00;<b>B\n")
    assert column(dialog.tables.raw_rows, 0) == ["25.01.2026 10:00", "26.01.2026 10:00"]
    assert column(dialog.tables.events, 0) == ["2026-01-25 10:00:00", "2026-01-26 10:00:00"]
    assert dialog.summary.counts.text() == "2 events · 2 types · 1 case"
    assert dialog.summary.span.text() == "From 2026-01-25 10:00:00 to 2026-01-26 10:00:00 (24 h)"
    assert dialog.form.delimiter.currentText() == "Semicolon"
    assert "&lt;b&gt;B" in dialog.tables.events.model().index(1, 1).data(
        Qt.ItemDataRole.ToolTipRole
    )


def test_every_role_can_be_changed(show, choose, enter, qtbot):
    dialog = show(LOG)
    roles = dialog.form.roles
    qtbot.mouseClick(roles["event"].more, Qt.MouseButton.LeftButton)
    choose(roles["event"].boxes[1], "state")
    assert column(dialog.tables.events, 1) == ["A on", "B off", "A off"]
    assert dialog.summary.counts.text() == "3 events · 3 types · 2 cases"
    choose(roles["case"].boxes[0], "None: one stream")
    choose(dialog.form.time_unit, "Minutes")
    choose(dialog.form.ties, "Row order")
    log = enter(dialog).log
    assert (log.case_count, log.clock.unit, log.ties) == (1, "min", "row-order")


def test_the_layout_can_be_changed(show, choose, settle, qtbot, enter):
    dialog = show("time:event\n1:č\n2:B\n".encode("cp1250"))
    choose(dialog.form.encoding, "Windows-1250")
    dialog.form.delimiter.lineEdit().selectAll()
    qtbot.keyClicks(dialog.form.delimiter.lineEdit(), ":")
    dialog.form.delimiter.lineEdit().editingFinished.emit()
    settle()
    assert column(dialog.tables.events, 1) == ["č", "B"]
    dialog.form.header_row.setValue(2)
    settle()
    assert len(enter(dialog).log) == 1


def test_settings_are_remembered_by_header(show, choose, enter, qtbot, settle):
    first = show(LOG)
    choose(first.form.roles["event"].boxes[0], "state")
    enter(first)
    assert show("time,event\n1,A\n").note.text() == ""
    again = show(LOG + "5,C,m3,stuck\n")
    assert "remembered" in again.note.text()
    assert column(again.tables.events, 1)[-1] == "stuck"
    qtbot.mouseClick(again.reset_button, Qt.MouseButton.LeftButton)
    settle()
    assert enter(again).log.label_names == ("A", "B", "C")
    assert show(LOG).note.text() == ""


@pytest.mark.parametrize("content", ["time,event\n01/02/2026 10:00,A\n", LONG_START], ids=len)
def test_an_ambiguous_file_is_asked_about(content, show, enter, qtbot, settle):
    dialog = show(content)
    assert enter(dialog) is None
    assert dialog.isVisible()
    assert [button.text() for button in dialog.banner.buttons] == [
        "Dates, day first",
        "Dates, month first",
    ]
    assert "1 February 2026" in dialog.banner.buttons[0].accessibleDescription()
    qtbot.mouseClick(dialog.banner.buttons[1], Qt.MouseButton.LeftButton)
    settle()
    assert enter(dialog).log.clock.time_text(0) == "2026-01-02 10:00:00"


def test_nothing_is_asked_if_a_later_row_settles_it(show, enter):
    dialog = show(LONG_START + "13/02/2026 10:00,B\n")
    assert not dialog.banner.isVisible()
    assert column(dialog.tables.events, 0)[0] == "2026-02-01 10:00:00"
    assert enter(dialog).log.clock.time_text(0) == "2026-02-01 10:00:00"


def test_bad_rows_are_skipped_only_once_they_were_shown(show, enter, monkeypatch):
    monkeypatch.setattr(import_dialog, "EAGER_BYTES", 0)
    dialog = show("time,event\n" + "1,A\n" * 100_000 + "soon,B\n")
    assert dialog.summary.counts.text().endswith("in the first rows")
    assert enter(dialog) is None
    assert dialog.banner.details.toPlainText() == "log0.csv, row 100001: unreadable time ('soon')"
    assert dialog.open_button.text() == "Skip 1 row and open"
    loaded = enter(dialog)
    assert (len(loaded.log), loaded.options[0].skip_bad_rows) == (100_000, True)


def test_each_of_several_files_has_its_own_roles(show, choose, enter):
    dialog = show(LOG, "failure,time,machine,part\nF,3,m1,P\n")
    dialog.tabs.setCurrentIndex(1)
    choose(dialog.form.roles["event"].boxes[0], "part")
    assert enter(dialog).log.label_names == ("A", "B", "P")


def test_an_unreadable_file_is_shown_with_its_cause(show, enter):
    dialog = show(LOG, "")
    assert (dialog.tabs.currentIndex(), dialog.banner.message.text()) == (
        1,
        "log1.csv: The file is empty.",
    )
    assert enter(dialog) is None


def test_escape_cancels_a_load(show, qtbot, settle):
    dialog = show(LOG, wait=False)
    qtbot.keyClick(dialog, Qt.Key.Key_Return)
    qtbot.keyClick(dialog, Qt.Key.Key_Escape)
    settle()
    assert dialog.results == []


def test_the_public_logs(data, qtbot, settle, choose):
    expected = {
        "pcic_18V_Alarm.csv": "34,838 events · 18 types · 55 cases",
        "PdM_errors.csv PdM_failures.csv": "4,680 events · 9 types · 100 cases",
        "sepsis.csv": "15,214 events · 16 types · 1,050 cases",
        "wincc_Alarm_log0.csv": "1,318 events · 34 types · 1 case",
        "songbird_spikes.txt": "3,336 events · 74 types · 1 case",
        "tdminer_sample_stream.csv": "11,272 events · 25 types · 1 case",
        "roadtraffic100traces.xes": "390 events · 10 types · 100 cases",
        "a12f0n00.xes.gz": "6,186 events · 12 types · 1,000 cases",
        "otto_train.jsonl": "862 events · 3 types · 20 cases",
        "marketplace_event_log.xlsx": "19,012 events · 4 types · 1,502 cases",
    }
    for names, counts in expected.items():
        dialog = ImportDialog([data / "logs" / name for name in names.split()])
        qtbot.addWidget(dialog)
        settle()
        if names.startswith("wincc"):
            choose(dialog.form.roles["event"].boxes[0], "MsgNumber")
        assert dialog.summary.counts.text() == counts


def test_candidate_columns_stand_side_by_side(show, enter, qtbot, settle):
    rows = (f"{row},{'abc'[row % 3]},{row % 5}\n" for row in range(60))
    dialog = show("time,zone,number\n" + "".join(rows))
    assert enter(dialog) is None
    buttons = dialog.banner.buttons
    assert len({button.mapTo(dialog, button.rect().topLeft()).y() for button in buttons}) == 1
    assert "15 types in 1 case" in buttons[-1].accessibleDescription()
    qtbot.mouseClick(buttons[-1], Qt.MouseButton.LeftButton)
    settle()
    assert len(enter(dialog).log.label_names) == 15


def test_recordings_are_kept_apart_with_one_click(show, enter, qtbot, settle):
    dialog = show("time,event\n1,A\n5,B\n", "time,event\n2,B\n3,A\n")
    qtbot.mouseClick(dialog.banner.buttons[0], Qt.MouseButton.LeftButton)
    settle()
    assert dialog.form.switches["case_per_file"].isChecked()
    assert enter(dialog).log.case_names.to_list() == ["log0.csv", "log1.csv"]


def test_the_source_of_lengths_can_be_changed(show, choose, enter):
    rows = (f"{row},A,{('on', 'off')[row % 2]},{row + 7}\n" for row in range(12))
    dialog = show("time,event,state,later\n" + "".join(rows))
    assert "from 'on' to 'off': 6 pairs" in dialog.notices.text()
    choose(dialog.form.length, "None")
    assert dialog.summary.counts.text().startswith("12 events")
    choose(dialog.form.length, "Until an end time")
    choose(dialog.form.length_columns.boxes[0], "later")
    log = enter(dialog).log
    assert (log.ends - log.times).tolist() == [7] * 12


def test_a_raw_log_is_read_with_or_without_templates(show, qtbot, settle):
    dialog = show("".join(f"2026-01-25 10:00:{n:02} INFO Sent {n} bytes\n" for n in range(30)))
    box = dialog.form.switches["templates"]
    for types in ("1 type ", "30 types ", "1 type "):
        assert types in dialog.summary.counts.text()
        assert box.isChecked() == (types == "1 type ")
        qtbot.keyClick(box, Qt.Key.Key_Space)
        settle()


def test_an_open_log_comes_back_with_its_columns(show, choose, enter, qtbot, settle):
    first = show(LOG)
    choose(first.form.roles["case"].boxes[0], "None: one stream")
    loaded = enter(first)
    again = ImportDialog(loaded.paths, options=loaded.options)
    qtbot.addWidget(again)
    settle()
    assert (again.windowTitle(), again.note.text()) == ("Change the columns", "")
    assert again.summary.counts.text() == "3 events · 2 types · 1 case"


def test_the_row_numbers_have_room_for_the_last(show):
    rows = show(LONG_START).tables.raw_rows
    last = str(rows.model().rowCount())
    assert rows.verticalHeader().width() > rows.fontMetrics().horizontalAdvance(last)
