"""The whole `mine` command with no settings, on each awkward shape."""

import subprocess
import sys
import tempfile
from functools import partial
from pathlib import Path

import numpy as np
import polars as pl

from episode_studio.run.warmup import compile_kernels
from tests.benchmarks.clock import best_of
from tests.planted.streams import SHAPES

EVENTS = 1_000_000


def main():
    compile_kernels()
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "log.csv")
        for name, shape in SHAPES.items():
            log = shape(EVENTS)
            cases = log.cases_of(np.arange(EVENTS))
            pl.DataFrame({"time": log.times, "event": log.labels, "case": cases}).write_csv(path)
            line = [sys.executable, "-m", "episode_studio", "mine", path]
            serial, parallel = (
                best_of(1, partial(subprocess.run, line + flags, check=True, capture_output=True))
                for flags in ([], ["--parallel"])
            )
            print(f"{name}: {serial[0]:.1f} s; with --parallel {parallel[0]:.1f} s", flush=True)


if __name__ == "__main__":
    main()
