"""The largest log that is allowed, from a CSV file through the command line."""

import resource
import subprocess
import sys
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import polars as pl

from tests.benchmarks.clock import best_of
from tests.planted.streams import exponential_times, zipf_labels

PARTS, ROWS_IN_A_PART = 20, 5_000_000


def write(path):
    random, start = np.random.default_rng(0), 1_700_000_000_000
    with path.open("wb") as file:
        for part in range(PARTS):
            times = start + exponential_times(random, ROWS_IN_A_PART)
            start = times[-1]
            pl.select(
                time=pl.Series(times).cast(pl.Datetime("ms")),
                event="alarm "
                + pl.lit(pl.Series(zipf_labels(random, len(times), 100))).cast(pl.String),
                case=pl.lit(f"machine {part}"),
            ).write_csv(file, include_header=part == 0)


def main(path):
    write(path)
    flags = ["-k", "3s", "--min-fr", "100000", "--max-size", "6"]
    line = [sys.executable, "-m", "episode_studio", "mine", path, *flags]
    seconds, ended = best_of(1, lambda: subprocess.run(line, check=True, capture_output=True))
    gigabytes = resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss / 2**20
    episodes = len(ended.stdout.splitlines()) - 2
    print(f"{PARTS * ROWS_IN_A_PART:,} events in {path.stat().st_size / 1e9:.1f} GB of CSV")
    print(f"{episodes:,} episodes in {seconds:.0f} s, with a peak of {gigabytes:.1f} GB")


if __name__ == "__main__":
    with TemporaryDirectory() as folder:
        main(Path(folder, "largest.csv"))
