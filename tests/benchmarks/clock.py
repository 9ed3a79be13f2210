"""Timing and memory, as the benchmarks measure them."""

import time
from pathlib import Path


def best_of(runs, function):
    """The shortest time in seconds, and the last value."""
    times = []
    for _ in range(runs):
        began = time.perf_counter()
        value = function()
        times.append(time.perf_counter() - began)
    return min(times), value


def until_shown(action):
    """Milliseconds until all that the action started in the window is shown, and the longest that
    the GUI thread was kept from its events meanwhile."""
    from PySide6.QtWidgets import QApplication

    from episode_studio.gui import worker

    began = last = time.perf_counter()
    action()
    stall, idle_rounds = 0.0, 0
    while idle_rounds < 2:
        QApplication.processEvents()
        stall, last = max(stall, time.perf_counter() - last), time.perf_counter()
        idle_rounds = idle_rounds + 1 if worker.all_idle() else 0
        time.sleep(0.0005)
    return (last - began) * 1000, stall * 1000


def reset_peak_memory():
    Path("/proc/self/clear_refs").write_text("5")


def peak_megabytes():
    """The process's largest resident size since the last reset (Linux)."""
    lines = Path("/proc/self/status").read_text().splitlines()
    return next(int(line.split()[1]) for line in lines if line.startswith("VmHWM")) / 1024
