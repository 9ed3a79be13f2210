"""A seeded random user: no exception, no stale result shown as fresh, and no leaked thread."""

import random
import threading
import traceback
from collections import deque
from functools import partial
from unittest.mock import patch

from PySide6.QtCore import QPoint
from PySide6.QtTest import QTest
from PySide6.QtWidgets import (
    QAbstractButton,
    QApplication,
    QComboBox,
    QFileDialog,
    QLineEdit,
    QMessageBox,
    QWidget,
)

from episode_studio.events.generator import Model, generate
from episode_studio.gui import worker
from episode_studio.gui.tabs import VIEWS
from episode_studio.gui.tabs.analysis_tab import AnalysisTab
from episode_studio.model.settings import Search
from episode_studio.run.running import run
from tests.gui.driving import CONTROL, LEFT, PLAIN, SHIFT, Key
from tests.gui.hands import drag, turn_wheel
from tests.gui.user import User

LIMIT = 5_000  # of results, so that a silly threshold costs a moment
TEXTS = ["", "0", "1", "2", "5", "20", "0.02", "30ms", "10min", "50%", "A", "E F", "L -> M", "<b>"]
TEXTS += ["Oil low", "size > 2", "p < 0.1", "nonsense"]
KEYS = ["Ctrl+Z", "Ctrl+Z", "Ctrl+Y", "Ctrl+D", "Ctrl+C", "Ctrl+A", "F3", "Shift+F3", "Ctrl+9"]
KEYS += ["F5", "F5", "Ctrl+.", "Ctrl+Shift+Return", "Ctrl+E", "Ctrl+S", "Ctrl+P", "Ctrl+Shift+C"]
KEYS += ["Down", "Down", "Right", "Left", "Return", "Space", "Tab", "Escape", "R", "M", "]", "S"]
KEYS += ["Ctrl+0", "Ctrl+T", "F11", *(view.keys for view in VIEWS * 2)]


class Monkey:
    def __init__(self, seed, folder):
        self.random, self.folder, self.user = random.Random(seed), folder, User()
        self.saved, self.checked = 0, None
        generate(Model(length=2)).source.files[0].table.write_csv(folder / "log.csv")
        (folder / "cases.txt").write_text("1 2 -1 3 -1 -2\n1 -1 3 -1 2 -1 -2\n2 -1 3 -1 -2\n" * 3)
        (folder / "broken.episodes").write_text("not a project")

    def act(self):
        """Do one thing, and say what it was."""
        if self.user.dialog is not None:
            action = self.answer
        elif self.user.state.log is None:
            action = self.open
        else:
            weights = {self.button: 30, self.key: 28, self.point: 22, self.type: 10, self.choose: 4}
            weights |= {self.open: 2, self.theme: 0.2, self.close: 0.5}
            action = self.random.choices(list(weights), list(weights.values()))[0]
        detail = action()
        QApplication.processEvents()
        if (popup := QApplication.activePopupWidget()) is not None:
            for key in (Key.Key_Down, Key.Key_Down, Key.Key_Return):
                QTest.keyClick(popup, key)
            while (popup := QApplication.activePopupWidget()) is not None:
                popup.close()
        if self.random.random() < 0.6:  # else the next action comes in the middle of a job
            self.user.settle()
            self.check_at_rest()
        self.check()
        return f"{action.__name__} {detail}"

    def any(self, kind):
        top = self.user.dialog or self.user.window
        usable = [each for each in top.findChildren(kind) if each.isVisible() and each.isEnabled()]
        return self.random.choice(usable) if usable else None

    def open(self):
        files = sorted(path for path in self.folder.iterdir() if path.suffix == ".episodes")
        choice = self.random.choice(
            ["Pump alarms", "Two chains in noise", "log.csv", "cases.txt", None]
        )
        if choice is None or "." in choice:
            self.user.drop(self.random.choice(files) if choice is None else self.folder / choice)
        else:
            self.user.menu("examples", choice)
        return choice

    def answer(self):
        dialog = self.user.dialog
        if isinstance(dialog, QFileDialog):
            self.saved += 1
            self.user.name_file(self.folder / f"saved-{self.saved}", wait=False)
        elif isinstance(dialog, QMessageBox):
            self.button()
        else:
            self.random.choice(
                [self.button, self.choose, self.accept, self.accept, dialog.reject]
            )()
        return type(dialog).__name__

    def accept(self):
        self.user.press("Return", wait=False)

    def button(self):
        button = self.any(QAbstractButton)
        name = button.accessibleName() or button.text()
        self.user.click(button, wait=False)
        return name

    def key(self):
        self.user.press(keys := self.random.choice(KEYS), wait=False)
        return keys

    def type(self):
        if (field := self.any(QLineEdit)) is None:
            return None
        name, text = field.accessibleName(), self.random.choice(TEXTS)
        self.user.type(field, text)
        if self.random.random() < 0.6:
            QTest.keyClick(field, Key.Key_Return)
        return name, text

    def choose(self):
        if (box := self.any(QComboBox)) is not None:
            name = box.accessibleName()
            QTest.keyClick(box, self.random.choice([Key.Key_Up, Key.Key_Down]))
            return name
        return None

    def point(self):
        views = self.user.views
        area = self.random.choice(
            [views.tabs.pages] * 3 + [views.timeline, views.inspector, views.sidebar]
        )
        if not area.isVisible():
            return None
        start, end = (
            QPoint(self.random.randrange(area.width()), self.random.randrange(area.height()))
            for _ in range(2)
        )
        target: QWidget = area.childAt(start) or area
        start, end = target.mapFrom(area, start), target.mapFrom(area, end)
        keys = self.random.choice([PLAIN, PLAIN, PLAIN, CONTROL, SHIFT])
        name, how = type(target).__name__, self.random.choice(["click"] * 4 + ["drag", "wheel"])
        if how == "click":
            QTest.mouseClick(target, LEFT, keys, start)
        elif how == "drag":
            drag(target, start, end, keys)
        else:
            turn_wheel(target, start, self.random.choice([-360, 360]))
        return how, name, start

    def theme(self):
        self.user.menu("theme", self.random.choice(["Light", "Dark"]))

    def close(self):
        self.user.press("F5", wait=False)
        self.user.press("Ctrl+Q", wait=False)
        if isinstance(self.user.dialog, QMessageBox):
            discard = self.user.dialog.button(QMessageBox.StandardButton.Discard)
            self.user.click(discard, wait=False)
        if not self.user.window.isVisible():
            assert worker.all_idle(), "a job outlived its window"
            self.user.leave()
            self.user = User()

    def check(self):
        state = self.user.state
        assert state.episodes.result is None or state.episodes.result.log is state.log, (
            "a result of another log"
        )
        if state.episodes.is_stale and not state.episodes.is_working:
            assert "earlier settings" in self.user.notice, "a stale result is not marked"

    def check_at_rest(self):
        """Whatever is shown as fresh is what mining and filtering from scratch would give."""
        state, table = self.user.state, self.user.views["episodes"]
        result = state.episodes.result
        if result is None or state.episodes.is_stale or not result.complete or state.episodes.error:
            return
        project = state.episodes.project
        fresh = run(project, "episodes", state.log)
        assert rows_of(fresh) == rows_of(state.episodes.listed.run), (
            "the rows do not match the settings"
        )
        if table.isVisible() and not table.by_motif.is_on:
            assert list(table.grid.ids) == list(fresh.rows), "the table lags behind"
        view = self.user.views.tabs.current
        if isinstance(view, AnalysisTab) and view.findings is not None:
            assert view.model.is_current or "earlier" in view.headline.text(), "stale, unmarked"
            if view.model.is_current and view.findings is not self.checked:
                self.checked, fresh = (
                    view.findings,
                    run(view.model.project, view.analysis, state.log),
                )
                assert rows_of(fresh) == rows_of(view.grid.rows.run), "a tab lags behind"


def rows_of(listed):
    return listed.findings.titles(listed.rows).to_list()


def run_monkey(actions, seed, folder):
    """The faults, each with the actions that led to it."""
    faults, latest = [], deque(maxlen=8)

    def record(kind, error, trace):
        faults.append("\n".join([*latest, "".join(traceback.format_exception(error))]))

    threads = set(threading.enumerate())
    with (
        patch("sys.excepthook", record),
        patch("episode_studio.gui.app.document.Search", partial(Search, limit=LIMIT)),
    ):
        monkey = Monkey(seed, folder)
        try:
            for number in range(actions):
                try:
                    latest.append(f"{number}: {monkey.act()}")
                except AssertionError as error:
                    record(None, error, None)
        finally:
            monkey.user.leave()
    leaked = [each for each in set(threading.enumerate()) - threads if not each.daemon]
    return faults + [f"leaked {thread}" for thread in leaked]
