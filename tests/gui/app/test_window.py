"""The window as a whole: its look, its reach by keyboard, and its start and end."""

import os
import subprocess
import sys
import threading
from pathlib import Path

import pytest
from PySide6.QtCore import Qt
from PySide6.QtGui import QIcon, QKeySequence, QPainter
from PySide6.QtWidgets import (
    QAbstractButton,
    QAbstractItemView,
    QAbstractSpinBox,
    QApplication,
    QComboBox,
    QDialog,
    QHeaderView,
    QLineEdit,
    QPlainTextEdit,
    QSlider,
    QTabBar,
    QWidget,
)

from episode_studio.gui import app, theme, worker
from episode_studio.gui.app.commands import COMMANDS
from episode_studio.gui.state import kernel_loading as warming
from episode_studio.gui.state import mining_jobs
from episode_studio.gui.tabs import VIEWS
from episode_studio.gui.widgets import push_button, stamp
from episode_studio.resource_files import RESOURCES
from tests.gui.monkey import run_monkey
from tests.gui.user import User, wait_until

ROOT = Path(__file__).parents[3]
CONTROLS = (
    QAbstractButton | QAbstractItemView | QAbstractSpinBox | QComboBox | QLineEdit | QSlider
) | QPlainTextEdit


def controls_of(top):
    """The visible controls, less the inner parts of each."""
    for widget in top.findChildren(QWidget):
        is_part = isinstance(widget, QHeaderView) or isinstance(widget.parent(), CONTROLS | QTabBar)
        is_own = widget.window() is top and not widget.objectName().startswith("qt_")
        if isinstance(widget, CONTROLS) and widget.isVisible() and is_own and not is_part:
            yield widget


def screens(user):
    """The welcome page, then each tab and inspector page with a rule selected."""
    yield
    user.click("Pump alarms")
    user.click("More options")
    user.press("Ctrl+3")
    user.pick("Oil low ⇒ Vibration", user.views["rules"].list)
    for index in range(user.views.inspector.tabs.count()):
        user.views.inspector.tabs.setCurrentIndex(index)
        user.settle()
        yield
    for view in VIEWS:
        user.press(view.keys)
        yield


def test_every_control_has_a_name_a_tooltip_and_a_way_in_by_keyboard(user):
    lacking = set()
    for _ in screens(user):
        for control in controls_of(user.window):
            in_group = isinstance(control, QAbstractButton) and (
                control.group() or control.autoExclusive()  # the arrow keys lead to it
            )
            by_keyboard = in_group or control.focusPolicy() & Qt.FocusPolicy.TabFocus
            if not (control.accessibleName() and control.toolTip() and by_keyboard):
                lacking.add(
                    f"{type(control.parent()).__name__}: {control.accessibleName()} {control}"
                )
    assert lacking == set()


def test_the_tab_key_goes_round_the_whole_window(at_example):
    user, reached = at_example, []
    user.views.mining.mine.setFocus()
    for _ in range(120):
        user.press("Tab", wait=False)
        reached.append(QApplication.focusWidget())
    views = user.views
    stops = [views.event_types.table, views.timeline.canvas, views["episodes"].grid]
    stops += [views.mining.fields["k"].number, views.mining.fields["min_fr"], views.mining.mine]
    assert sorted(stops, key=reached.index) == stops


def test_nothing_is_clipped_on_a_small_screen(user):
    for _ in screens(user):
        assert user.window.minimumSizeHint().width() <= 1280
        assert user.window.minimumSizeHint().height() <= 720 - 60  # a title bar and a task bar
        assert user.views.sidebar.horizontalScrollBar().maximum() == 0
        for button in controls_of(user.window):
            if isinstance(button, QAbstractButton) and button.text():
                assert button.width() >= button.minimumSizeHint().width(), button.text()


def test_an_icon_follows_the_theme_and_is_grey_when_disabled(user):
    icon = theme.icon("square", "accent")
    for choice in ("dark", "light"):
        theme.apply(choice)
        for mode, role in ((QIcon.Mode.Normal, "accent"), (QIcon.Mode.Disabled, "disabled")):
            assert icon.pixmap(32, 32, mode).toImage().pixelColor(16, 16) == theme.colour(role)


def test_any_part_takes_the_whole_window_with_one_key(at_example):
    user, views = at_example, at_example.views
    user.press("Ctrl+Shift+A")
    assert not views.inspector.isVisible()
    user.pick("L → M → N")
    parts = {views.timeline: views.timeline, views.inspector: views.inspector.aligned.plot}
    for part, control in (parts | {views.tabs.pages: user.table}).items():
        size = part.size()
        control.setFocus()
        user.press("F11")
        assert part.width() == views.width() and part.height() > 0.85 * views.height()
        user.press("F11")
        assert part.size() == size


def test_ten_rows_of_sepsis_fit_on_a_laptop_and_no_label_is_cut(user, data, monkeypatch):
    user.window.resize(1366, 705)  # less a title bar and a task bar
    user.open(data / "logs" / "sepsis.csv")
    user.pick(user.rows[0])
    assert user.table.rowAt(user.table.viewport().height()) >= 10
    user.press("Ctrl+3")
    user.click("List")
    drawn = []
    monkeypatch.setattr(stamp, "_picture", stamp._picture.__wrapped__)  # so that each is drawn
    monkeypatch.setattr(QPainter, "drawText", lambda *given: drawn.append(given[-1]))
    user.views["rules"].list.viewport().grab()
    assert "Leucocytes" in drawn and not [text for text in drawn if "…" in text]


def test_tooltips_write_keys_as_the_desktop_does(monkeypatch):
    def as_on_a_mac(keys, _=None, write=QKeySequence.toString):
        return write(keys).replace("Ctrl+", "⌘")

    monkeypatch.setattr(QKeySequence, "toString", as_on_a_mac)
    button = push_button("Go", "Ctrl adds; write it (Ctrl+E)")
    assert button.accessibleDescription() == "⌘ adds; write it (⌘E)"


def test_the_theme_and_the_layout_are_remembered(at_example, new_user):
    user = at_example
    user.menu("theme", "Dark")
    assert user.window.grab().toImage().pixelColor(3, 300).lightness() < 60
    user.click("Event types")
    user.views.timeline.parent().setSizes([200, 470])
    height = user.views.timeline.height()
    user.state.work.undo_stack.setClean()
    user.press("Ctrl+Q")
    theme.apply("light")

    again = new_user()
    again.click("Two chains in noise")
    assert theme.is_dark()
    assert not again.views.event_types.isVisible()
    assert again.views.timeline.height() == height
    again.window.menus.actions["reset_layout"].trigger()
    assert again.views.event_types.isVisible()


@pytest.mark.parametrize("shade", ["light", "dark"])
def test_text_is_readable_on_every_background(shade):
    def luminance(role):
        parts = theme.colour(role).getRgbF()[:3]
        linear = [c / 12.92 if c <= 0.04045 else ((c + 0.055) / 1.055) ** 2.4 for c in parts]
        return 0.05 + 0.2126 * linear[0] + 0.7152 * linear[1] + 0.0722 * linear[2]

    theme.apply(shade)
    inks = ("text", "muted", "accent", "warning", "danger")
    pairs = [(ink, paper) for ink in inks for paper in ("window", "base")]
    for pair in [*pairs, ("on_accent", "accent"), ("text", "selection"), ("text", "warning_base")]:
        darker, lighter = sorted(map(luminance, pair))
        assert lighter / darker >= 4.5, pair


def test_every_key_is_unique_and_is_on_the_sheet_and_in_the_manual(user):
    user.press("Ctrl+/")
    sheet = next(d for d in user.window.findChildren(QDialog) if d.isVisible()).text.toPlainText()
    manual = (ROOT / "docs" / "window.md").read_text(encoding="utf-8")
    rows = [row for rows in user.window.menus.keys().values() for row in rows]
    keys = [key for row in rows for key in row[0]]
    assert len(keys) == len(set(keys)) > sum(bool(each.keys) for each in COMMANDS.values())
    assert [key for key in keys if key not in sheet] == []
    of_menus = [key for command in COMMANDS.values() for key in command.keys.split()]
    assert [key for key in of_menus if f"`{key}`" not in manual] == []


def test_help_opens_inside_the_program(user):
    user.press("F1")
    page = next(each for each in user.window.findChildren(QDialog) if each.isVisible())
    assert "Serial episode" in page.text.toPlainText()


def test_closing_in_the_middle_of_a_job_ends_it(user, monkeypatch):
    started = threading.Event()

    def endless(project, log, may_begin, job):
        started.set()
        while True:
            job.check()

    user.click("Two chains in noise")
    monkeypatch.setattr(mining_jobs, "mine", endless)
    user.press("F5", wait=False)
    assert started.wait(60)
    user.press("Ctrl+Q", wait=False)
    assert not user.window.isVisible()
    assert not [each for each in threading.enumerate() if "worker" in each.name]


def test_random_actions_break_nothing(tmp_path):
    assert run_monkey(actions=150, seed=0, folder=tmp_path) == []


def python(code, **environment):
    kept = {k: v for k, v in os.environ.items() if "DISPLAY" not in k and k != "QT_QPA_PLATFORM"}
    line = [sys.executable, "-c", f"import sys\n{code}"]
    return subprocess.run(
        line, cwd=ROOT, env=kept | environment, capture_output=True, text=True, timeout=120
    )


RUN = "from episode_studio.gui.app import run\nsys.exit(run())"


@pytest.mark.skipif(sys.platform != "linux", reason="other systems always have a display")
@pytest.mark.parametrize(
    ("before", "environment", "cause"),
    [
        ("", {}, "there is no display"),
        ("", {"QT_QPA_PLATFORM": "nonsense"}, "Check QT_QPA_PLATFORM"),
        ("sys.modules['PySide6.QtWidgets'] = None\n", {"QT_QPA_PLATFORM": "offscreen"}, "apt"),
    ],
)
def test_it_says_why_it_cannot_start(before, environment, cause):
    ended = python(before + RUN, **environment)
    assert ended.returncode == 2
    assert cause in ended.stderr
    assert "Traceback" not in ended.stderr


@pytest.mark.skipif(sys.platform != "linux", reason="the plugin is that of X11")
def test_the_loader_names_the_library_that_is_missing(tmp_path, monkeypatch):
    monkeypatch.delenv("QT_QPA_PLATFORM")
    assert "libqxcb.so: cannot open" in app._why_no_platform(tmp_path, ["xcb-cursor0 is needed"])


def test_mining_waits_for_the_compiling_child_and_closing_ends_that(new_user, monkeypatch):
    monkeypatch.setattr("episode_studio.run.warmup.not_cached", list)
    monkeypatch.setattr(warming, "_COMPILE", "import time; time.sleep(600)")
    monkeypatch.setattr(User, "settle", lambda _: None)
    user = new_user()
    user.click("Two chains in noise")
    wait_until(lambda: "only the first start" in user.views.tabs.notices.progress.stage.text())
    user.press("Ctrl+Q")
    assert worker.all_idle()


FAULT = """
from PySide6.QtCore import QTimer
from PySide6.QtWidgets import QApplication
from episode_studio.gui.app.window import MainWindow

def fail(window):
    print("numba" in sys.modules)
    QTimer.singleShot(0, lambda: look(window))
    raise RuntimeError("on purpose")

def look(window):
    window.fault.copy.click()
    print(window.isVisible(), window.fault.isVisible(), "on purpose" in app.clipboard().text())
    window.close()

app = QApplication()
MainWindow._build_on = fail
"""


def test_it_appears_without_the_miner_and_outlives_a_fault(tmp_path):
    ended = python(FAULT + RUN, QT_QPA_PLATFORM="offscreen", XDG_CONFIG_HOME=str(tmp_path))
    assert (ended.returncode, ended.stdout.split()) == (0, ["False", "True", "True", "True"])


def test_figures_without_a_display_have_the_colours_of_the_window():
    css = (RESOURCES / "figure.css").read_text(encoding="utf-8")
    with theme.on_paper():
        for index in range(theme.SERIES_COUNT):
            assert f".c{index} {{ color: {theme.series_colour(index).name()}; }}" in css


def test_a_tab_that_was_never_shown_is_built_when_it_is_wanted(at_example):
    tabs = at_example.views.tabs
    assert "links" not in tabs.views
    at_example.state.tab_wanted.emit("links")
    assert tabs.views["links"].isVisible()
    assert at_example.views.inspector.tabs.indexOf(tabs.views["links"].delays) == 0
