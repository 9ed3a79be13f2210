"""The time until the window appears, and the longest stall of its thread in each step of a session.

python -m tests.benchmarks.window [EVENTS]

It runs twice in fresh processes, first with nothing compiled. A stall is the longest gap between
the ticks of a 2 ms timer; `of it at work` is the thread's own processor time in that gap.
"""

import os
import subprocess
import sys
import time
from pathlib import Path
from tempfile import TemporaryDirectory


def session(window, path):
    """Yields each step's name, having started it."""
    from episode_studio.gui import theme
    from episode_studio.gui.app.origin import Origin

    state = window.state
    yield "import, build and compile"
    window.document.open(Origin(example="chains"))
    yield "open the example"
    window.document.open_paths([path])
    yield "preview a large file"
    press_enter()
    yield "load, suggest and mine it"
    state.work.change("search", k="30ms", min_fr=len(state.log) // 500, max_size=5)
    state.episodes.mine()
    yield "mine many episodes"
    print(f"({len(state.log):,} events, {len(state.episodes.shown):,} episodes)")
    shown, sizes = state.episodes.shown, state.episodes.result.columns["size"]
    state.selection.select_nodes(shown[sizes[shown] == 3][:1])
    yield "select one"
    state.work.change("quality", min_conf=0.1, maximal=True)
    yield "filter"
    for name in reversed(window.workspace.tabs.views):
        window.workspace.tabs.show_view(name)
        yield f"show the view {name}"
    window.workspace.event_types.model.leave_out(["A"], True)
    yield "leave out a label"
    theme.apply("dark")
    yield "change the theme"
    state.work.undo_stack.setClean()
    window.close()


def press_enter():
    from PySide6.QtCore import Qt
    from PySide6.QtTest import QTest
    from PySide6.QtWidgets import QApplication

    QTest.keyClick(QApplication.activeModalWidget(), Qt.Key.Key_Return)


def watch(window, path):
    from PySide6.QtCore import Qt, QTimer

    from episode_studio.gui import worker

    steps = session(window, path)
    name, stall, quiet = next(steps), (0, 0), 0
    began = last = time.perf_counter()
    last_cpu = time.thread_time()

    def tick():
        nonlocal name, stall, quiet, began, last, last_cpu
        now, cpu = time.perf_counter(), time.thread_time()
        stall, last, last_cpu = max(stall, (now - last, cpu - last_cpu)), now, cpu
        quiet = quiet + 1 if window.is_ready and worker.all_idle() else 0
        if quiet > 10:
            print(
                f"{name:<28}{now - began:7.2f} s{stall[0] * 1e3:9.0f} ms{stall[1] * 1e3:12.0f} ms"
            )
            stall, quiet, began = (0, 0), 0, now
            name = next(steps, None)

    timer = QTimer(window, interval=2, timerType=Qt.TimerType.PreciseTimer)
    timer.timeout.connect(tick)
    timer.start()


def child(launched, path):
    from episode_studio.gui.app import run
    from episode_studio.gui.app.window import MainWindow

    def first_paint(window, event):
        if window.property("is_watched"):
            return
        window.setProperty("is_watched", True)
        print(f"{'the window appears':<28}{time.time() - launched:7.2f} s")
        watch(window, path)

    MainWindow.paintEvent = first_paint
    return run()


def main(events=1_000_000):
    from episode_studio.events.generator import Model, generate

    with TemporaryDirectory() as folder:
        path = Path(folder, "large.csv")
        generate(Model(length=events / 175)).source.files[0].table.write_csv(path)
        for title in ("Nothing compiled", "Warm"):
            print(f"\n{title:<28}{'takes':>9}{'stall':>12}{'of it at work':>15}", flush=True)
            settings = {"NUMBA_CACHE_DIR": folder, "XDG_CONFIG_HOME": f"{folder}/{title}"}
            line = [sys.executable, "-um", __spec__.name, "--child", str(time.time()), str(path)]
            environment = {"QT_QPA_PLATFORM": "offscreen"} | os.environ | settings
            subprocess.run(line, env=environment, check=True)


if __name__ == "__main__":
    if sys.argv[1:2] == ["--child"]:
        sys.exit(child(float(sys.argv[2]), sys.argv[3]))
    main(*map(int, sys.argv[1:]))
