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


def reset_peak_memory():
    Path("/proc/self/clear_refs").write_text("5")


def peak_megabytes():
    """The process's largest resident size since the last reset (Linux)."""
    lines = Path("/proc/self/status").read_text().splitlines()
    return next(int(line.split()[1]) for line in lines if line.startswith("VmHWM")) / 1024
