"""How long each step of a session in the whole window takes, and its longest stall.

python -m tests.benchmarks.window [EVENTS] [session] [shapes] [features]

`session` runs twice in fresh processes, first with nothing compiled. `shapes` opens a log of each
awkward shape, and `features` tries every feature on a small and on a large log.

A stall is the longest gap between the ticks of a 2 ms timer; `at work` is the GUI thread's own
processor time in that gap. For a step that opens a log, the last columns give the seconds from
the end of loading until the first findings are on screen, the final ones, and mined episodes.
"""

import os
import subprocess
import sys
import time
from pathlib import Path
from tempfile import TemporaryDirectory

HEADINGS = f"{'takes':>9}{'stall':>12}{'at work':>12}{'first':>9}{'final':>9}{'mined':>9}"
COMPILE = "from episode_studio.run.warmup import compile_kernels; compile_kernels()"


def session(window, folder):
    """Yields each step's name, having started it."""
    from episode_studio.gui import theme
    from episode_studio.gui.app.origin import Origin

    state, tabs = window.state, window.workspace.tabs
    window.document.open(Origin(example="chains"))
    yield "open the example"
    window.document.open_paths([str(folder / "large.csv")])
    yield "preview a large file"
    press_enter()
    yield "load, suggest and mine it"
    tabs.show_view("episodes")
    yield "show the view episodes"
    state.work.change("search", k="30ms", min_fr=len(state.log) // 500, max_size=5)
    state.episodes.mine()
    yield "mine many episodes"
    print(f"({len(state.log):,} events, {len(state.episodes.shown):,} episodes)")
    shown, sizes = state.episodes.shown, state.episodes.result.columns["size"]
    state.selection.select_nodes(shown[sizes[shown] == 3][:1])
    yield "select one"
    state.work.change("quality", min_conf=0.1, maximal=True)
    yield "filter"
    for name in ("rules", "map", "sweep", "ask", "episodes"):
        tabs.show_view(name)
        yield f"show the view {name}"
    window.workspace.event_types.model.leave_out(["A"], True)
    yield "leave out a label"
    theme.apply("dark")
    yield "change the theme"
    for name in ("links", "predict", "compare", "summary"):
        tabs.show_view(name)
        yield f"show the view {name}"
    theme.apply("light")
    yield "change it back"


def shapes(window, folder):
    for path in sorted(folder.glob("shapes/*.csv")):
        yield from opening(window, path)


def features(window, folder):
    from episode_studio.gui.widgets.pattern_menu import choose_cases
    from episode_studio.model.pattern import Pattern

    state, tabs, modes = window.state, window.workspace.tabs, window.workspace.timeline.modes
    for path in sorted(folder.glob("features/*.csv"), key=os.path.getsize):
        yield from opening(window, path)
        state.work.toggle_stars(state.selection.patterns)
        modes.show_cases(True)
        yield "  a row for each case"
        tabs.show_view("links")
        yield "  links"
        for name, settings in (("predict", {"target": ("2",)}), ("compare", {"split": "50%"})):
            state.work.change_parameters(name, **settings)
            tabs.show_view(name)
            yield f"  {name}"
        for view, content, suffix in (
            ("episodes", "rows", ".xlsx"),
            ("episodes", "features", ".parquet"),
            ("summary", "occurrences", ".csv"),
            ("summary", "rows", ".html"),
        ):
            tabs.show_view(view)
            yield None
            window.exporter.export()
            dialog = modal_dialog()
            dialog.contents[content].click()
            dialog.format.setCurrentIndex(dialog.format.findData(suffix))
            dialog.accept()
            yield None
            name_file(folder / f"{path.stem}{suffix}")
            yield f"  export {content} to {suffix}"
            assert (folder / f"{path.stem}{suffix}").exists()
        choose_cases(state, Pattern.of("serial", "012"), keeps=True)
        yield "  keep the cases of a pattern"
        state.work.undo_stack.setClean()
        window.document.apply_to_new_data()
        yield None
        name_file(path)
        yield "  apply to new data"


def opening(window, path):
    window.state.work.undo_stack.setClean()
    window.document.open_paths([str(path)])
    yield None
    press_enter()
    yield f"open {path.stem}"


def modal_dialog():
    from PySide6.QtWidgets import QApplication

    return QApplication.activeModalWidget()


def press_enter():
    from PySide6.QtCore import Qt
    from PySide6.QtTest import QTest

    QTest.keyClick(modal_dialog(), Qt.Key.Key_Return)


def name_file(path):
    from PySide6.QtWidgets import QLineEdit

    modal_dialog().findChild(QLineEdit, "fileNameEdit").setText(str(path))
    modal_dialog().accept()


class Watch:
    """Takes each step once the window has come to rest, and prints a line for each named one."""

    def __init__(self, window, steps):
        from PySide6.QtCore import Qt, QTimer

        self.window, self.steps, self.name = window, steps, "import, build and compile"
        self.begin(time.perf_counter())
        self.last = self.began, time.thread_time()
        self.open, window.state.open = window.state.open, self.note_loading
        timer = QTimer(window, interval=2, timerType=Qt.TimerType.PreciseTimer)
        timer.timeout.connect(lambda: self.tick())
        timer.start()

    def begin(self, now):
        self.began, self.stall, self.quiet = now, (0, 0), 0
        self.loaded, self.shown = None, {}

    def note_loading(self, project):
        self.loaded = time.perf_counter()
        self.open(project)

    def note_findings(self):
        summary = self.window.state.analyses["summary"]
        is_final = summary.listed is not None
        stages = is_final or summary.first_look, is_final, self.window.state.episodes.result
        for stage, is_there in enumerate(stages):
            if is_there and stage not in self.shown:
                self.window.workspace["summary"].repaint()
                self.shown[stage] = time.perf_counter() - self.loaded

    def tick(self):
        from episode_studio.gui import worker

        if self.loaded is not None:
            self.note_findings()
        now, cpu = time.perf_counter(), time.thread_time()
        self.stall = max(self.stall, (now - self.last[0], cpu - self.last[1]))
        self.last = now, cpu
        self.quiet = self.quiet + 1 if self.window.is_ready and worker.all_idle() else 0
        if self.quiet <= 10:
            return
        if self.name is not None:
            stalls = "".join(f"{each * 1e3:9.0f} ms" for each in self.stall)
            shown = "".join(f"{each:7.2f} s" for _, each in sorted(self.shown.items()))
            print(f"{self.name:<32}{now - self.began:7.2f} s{stalls}{shown}")
        self.begin(now)
        self.name = next(self.steps, "")
        if self.name == "":
            self.name = None
            self.window.state.work.undo_stack.setClean()
            self.window.close()


def child(launched, part, folder):
    from episode_studio.gui.app import run
    from episode_studio.gui.app.window import MainWindow

    def first_paint(window, event):
        if window.property("is_watched"):
            return
        window.setProperty("is_watched", True)
        print(f"{'the window appears':<32}{time.time() - launched:7.2f} s")
        Watch(window, PARTS[part](window, folder))

    MainWindow.paintEvent = first_paint
    return run()


def write_logs(part, events, folder):
    import polars as pl

    from episode_studio.events.generator import Model, generate
    from tests.planted.streams import SHAPES, planted

    if part == "session":
        generate(Model(length=events / 175)).source.files[0].table.write_csv(folder / "large.csv")
        return
    if part == "shapes":
        logs = ((name, make(events)) for name, make in SHAPES.items())
    else:
        logs = ((f"{n:,} events", planted(n, 20, n // 20)) for n in (events // 100, events))
    (folder / part).mkdir()
    for name, log in logs:
        cases = {"case": log.event_cases()} if log.case_count > 1 else {}
        table = pl.DataFrame({"time": log.times, "event": log.labels} | cases)
        table.write_csv(folder / part / f"{name}.csv")


PARTS = {"session": session, "shapes": shapes, "features": features}


def main(words):
    events = next((int(word) for word in words if word.isdigit()), 1_000_000)
    with TemporaryDirectory() as folder:
        for part in [word for word in words if word in PARTS] or PARTS:
            write_logs(part, events, Path(folder))
            for title in ("Nothing compiled", "Warm") if part == "session" else (part.title(),):
                print(f"\n{title:<32}{HEADINGS}", flush=True)
                settings = {"NUMBA_CACHE_DIR": folder, "XDG_CONFIG_HOME": f"{folder}/{title}"}
                if part != "session":
                    subprocess.run([sys.executable, "-c", COMPILE], check=True)
                    del settings["NUMBA_CACHE_DIR"]
                line = [sys.executable, "-um", __spec__.name, "--child", str(time.time())]
                environment = {"QT_QPA_PLATFORM": "offscreen"} | os.environ | settings
                subprocess.run([*line, part, folder], env=environment, check=True)


if __name__ == "__main__":
    if sys.argv[1:2] == ["--child"]:
        sys.exit(child(float(sys.argv[2]), sys.argv[3], Path(sys.argv[4])))
    main(sys.argv[1:])
