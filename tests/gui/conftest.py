"""Fixtures of every window test: a clean home, no leaked thread, and states to look at."""

import gc
import threading
from importlib.util import find_spec
from pathlib import Path
from unittest.mock import patch

import pytest
from PySide6.QtCore import QEvent, QSettings, QTimer
from PySide6.QtGui import QFont, QFontDatabase
from PySide6.QtWidgets import QApplication
from shiboken6 import getCppPointer

from episode_studio.events.generator import generate
from episode_studio.gui import theme, worker
from episode_studio.gui.state import State
from episode_studio.model.settings import Search
from episode_studio.run.project import Project
from episode_studio.wording import spoken_by
from tests.gui import user as users


@pytest.fixture(scope="session", autouse=True)
def _dressed(qapp):
    qapp.setOrganizationName("episode-studio")
    qapp.setApplicationName("episode-studio")
    QSettings.setDefaultFormat(QSettings.Format.IniFormat)
    # The same font everywhere, since tests measure whether text fits.
    fonts = Path(find_spec("matplotlib").origin).parent / "mpl-data" / "fonts" / "ttf"
    for name in ("DejaVuSans.ttf", "DejaVuSans-Bold.ttf"):
        QFontDatabase.addApplicationFont(str(fonts / name))
    qapp.setFont(QFont("DejaVu Sans", 9))
    theme.apply("light")


@pytest.fixture(autouse=True)
def _clean_home(tmp_path_factory):
    """`QSettings()`, and the recovery files beside it, go to a temporary folder."""
    home = str(tmp_path_factory.mktemp("home"))
    QSettings.setPath(QSettings.Format.IniFormat, QSettings.Scope.UserScope, home)
    with spoken_by("window"):
        yield
    if theme.is_dark():
        theme.apply("light")


@pytest.fixture(autouse=True)
def _no_leaked_thread(qapp):
    before = set(threading.enumerate())
    gc.disable()  # as in the application: Qt's objects must die on the GUI thread
    yield
    worker.join_all()
    gc.collect(1)
    gc.enable()
    leaked = [thread for thread in set(threading.enumerate()) - before if not thread.daemon]
    assert not leaked


@pytest.fixture(autouse=True)
def _no_leaked_widget_or_timer(qapp):
    """A window that has closed leaves nothing behind, and nothing goes on ticking."""
    before = set(map(getCppPointer, qapp.topLevelWidgets()))
    yield
    worker.join_all()
    qapp.sendPostedEvents(None, QEvent.Type.DeferredDelete)
    left = [each for each in qapp.topLevelWidgets() if getCppPointer(each) not in before]
    assert [each for each in left if each.isVisible()] == []
    timers = [timer for each in (qapp, *left) for timer in each.findChildren(QTimer)]
    assert [timer for timer in timers if timer.isActive() and not timer.isSingleShot()] == []


@pytest.fixture
def settle(qapp):
    """`settle()` returns once every worker has handed over its value."""
    return users.settle


@pytest.fixture
def state(qapp):
    """An empty state. `with_log` and `with_result` fill this same one."""
    return State()


@pytest.fixture
def with_log(state):
    """`with_log(log)` gives the state with that log, by default the generated example."""

    def fill(log=None):
        state.open(Project(generate() if log is None else log), mines=False)
        return state

    return fill


@pytest.fixture
def with_result(with_log, settle):
    """`with_result(log, k="2", min_fr=1)` gives the state with that log mined, without chance
    unless `chance=True`. With no arguments it is the example at k = 0.02 and min_fr = 20."""

    def fill(log=None, **search):
        state = with_log(log)
        if log is None:
            search = {"k": "0.02", "min_fr": 20} | search
        state.work.fill_in(search=Search(**search))
        with patch("episode_studio.run.running._QUICK_CHANCE_EVENTS", 0):
            state.episodes.mine()
            settle()
        return state

    return fill


@pytest.fixture
def new_user(qtbot):
    """`new_user()` starts another whole window, and gives the person at it."""
    everyone, before = [], set(map(getCppPointer, QApplication.allWidgets()))

    def start():
        everyone.append(users.User())
        return everyone[-1]

    yield start
    for each in everyone:
        each.leave()
    gc.collect(1)
    QApplication.sendPostedEvents(None, QEvent.Type.DeferredDelete)
    left = [each for each in QApplication.allWidgets() if getCppPointer(each) not in before]
    assert left == [], "these outlived their window"


@pytest.fixture
def user(new_user):
    return new_user()


@pytest.fixture
def at_example(user):
    """The user, with the example mined at k = 20 ms and min_fr = 20."""
    user.click("Two chains in noise")
    user.mine(k="20ms", min_fr="20")
    return user


@pytest.fixture
def shown(qtbot, state, settle):
    """`shown(View)` gives that view of the state on screen, as large as in a small window."""

    views = []  # qtbot's own references are weak

    def show(view_class, width=620, height=330):
        view = view_class(state)
        qtbot.addWidget(view)
        views.append(view)
        view.resize(width, height)
        view.show()
        view.activateWindow()
        settle()
        return view

    return show
