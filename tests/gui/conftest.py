"""Fixtures of every window test: a clean home, no leaked thread, and states to look at."""

import gc
import threading
import time

import pytest
from PySide6.QtCore import QSettings

from episode_studio.events.generator import generate
from episode_studio.gui import theme, worker
from episode_studio.mining.settings import Search

PATIENCE_MS = 120_000  # the first job may compile kernels, on a busy machine


@pytest.fixture(scope="session", autouse=True)
def _dressed(qapp):
    qapp.setOrganizationName("episode-studio")
    qapp.setApplicationName("episode-studio")
    QSettings.setDefaultFormat(QSettings.Format.IniFormat)
    theme.apply("light")


@pytest.fixture(autouse=True)
def _clean_home(tmp_path_factory):
    """`QSettings()`, and the recovery files beside it, go to a temporary folder."""
    home = str(tmp_path_factory.mktemp("home"))
    QSettings.setPath(QSettings.Format.IniFormat, QSettings.Scope.UserScope, home)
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
    # The miner's pool of threads lives as long as the process.
    leaked = [
        thread
        for thread in set(threading.enumerate()) - before
        if thread.name == worker.THREAD_NAME or thread.name.startswith("Thread-")
    ]
    assert not leaked


@pytest.fixture
def settle(qapp):
    """`settle()` returns once every worker has handed over its value."""

    def wait():
        deadline = time.monotonic() + PATIENCE_MS / 1000
        qapp.processEvents()
        while not worker.all_idle():
            assert time.monotonic() < deadline, "a worker did not finish"
            time.sleep(0.002)  # unlike Qt's own waits, this lets the workers have the GIL
            qapp.processEvents()
        qapp.processEvents()

    return wait


@pytest.fixture
def state(qapp):
    """An empty state. `with_log` and `with_result` fill this same one."""
    from episode_studio.gui.state import State

    return State()


@pytest.fixture
def with_log(state):
    """`with_log(log)` gives the state with that log, by default the generated example."""
    from episode_studio.reading.load import Loaded

    def fill(log=None):
        state.set_loaded(Loaded(generate() if log is None else log, (), (), ()))
        return state

    return fill


@pytest.fixture
def with_result(with_log, settle):
    """`with_result(log, k="2", min_fr=1)` gives the state with that log mined, without chance
    unless `chance=True`. With no arguments it is the example at k = 0.02 and min_fr = 20."""
    from episode_studio.mining.mine import mine

    def fill(log=None, **search):
        state = with_log(log)
        if log is None:
            search = {"k": "0.02", "min_fr": 20} | search
        state.set_result(mine(state.log, Search(**search)))
        settle()
        return state

    return fill
