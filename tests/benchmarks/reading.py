"""Times each reader, awkward shapes of log, and preparation.

python -m tests.benchmarks.reading [ROWS]
"""

import gzip
import os
import sys
import tempfile
from functools import partial
from pathlib import Path

import numpy as np
import polars as pl

from episode_studio.events.preparing import Preparation, prepare
from episode_studio.job import Job
from episode_studio.reading.load import load
from episode_studio.reading.options import ReadOptions
from episode_studio.reading.preview import Previewer
from tests.benchmarks.clock import best_of


def seconds(function, runs=3):
    return best_of(runs, function)[0]


def preview(path):
    return Previewer().previews([str(path)], [ReadOptions()], Job())


def drawn(rows, labels=100, cases=1000, mean_gap_ms=1000):
    random = np.random.default_rng(0)
    since = np.cumsum(random.exponential(mean_gap_ms, rows)).astype(np.int64)
    return pl.select(
        time=pl.Series(1_700_000_000_000 + since).cast(pl.Datetime("ms")),
        event="alarm " + pl.lit(pl.Series(random.integers(labels, size=rows))).cast(pl.String),
        case="m" + pl.lit(pl.Series(random.integers(cases, size=rows))).cast(pl.String),
    )


def against_polars(path, rows):
    """polars alone reads the same file and parses its times with the pattern given."""
    iso = "%Y-%m-%d %H:%M:%S%.3f"
    log = drawn(rows)
    milliseconds = pl.col("time").dt.epoch("ms")
    decimal_seconds = milliseconds % 10**10 * 0.001
    shapes = {
        "ISO dates": (lambda: log, iso),
        "ISO dates, shuffled": (lambda: log.sample(fraction=1, shuffle=True, seed=0), iso),
        "day-first dates": (lambda: log, "%d/%m/%Y %H:%M:%S"),
        "dates with nanoseconds": (lambda: log, "%Y-%m-%dT%H:%M:%S%.9f"),
        "decimal seconds": (lambda: log.with_columns(decimal_seconds.round(3)), None),
        "floats of 17 digits": (lambda: log.with_columns(decimal_seconds), None),
        "epoch ms": (lambda: log.with_columns(milliseconds), None),
        "epoch ms, no cases": (lambda: log.select(milliseconds, "event"), None),
        "10,000 labels": (lambda: drawn(rows, labels=10_000), iso),
        "500,000 cases": (lambda: drawn(rows, cases=500_000), iso),
        "nearly all simultaneous": (lambda: drawn(rows, cases=2, mean_gap_ms=0.001), iso),
    }
    print(f"CSV of {rows:,} rows: seconds")
    for name, (make, pattern) in shapes.items():
        make().write_csv(path, datetime_format=pattern)

        def alone(pattern=pattern):
            times = pl.read_csv(path, infer_schema=False)["time"]
            return times.str.to_datetime(pattern) if pattern else times.cast(pl.Float64)

        ours, theirs = seconds(lambda: load([path])), seconds(alone)
        print(
            f"  {name:24} load {ours:5.2f}   polars {theirs:5.2f}   ratio {ours / theirs:4.2f}   "
            f"preview {seconds(lambda: preview(path)):4.2f}"
        )


def as_xes(log):
    events = pl.format(
        '<event><string key="concept:name" value="{}"/>'
        '<date key="time:timestamp" value="{}"/></event>\n',
        "event",
        pl.col("time").dt.to_string("%Y-%m-%dT%H:%M:%S%.3f+00:00"),
    )
    traces = log.group_by("case").agg(events.str.join())
    return "<log>{}</log>".format(
        "".join(
            f'<trace><string key="concept:name" value="{case}"/>{events}</trace>'
            for case, events in traces.iter_rows()
        )
    )


def as_spmf(log):
    steps = (pl.col("event").str.strip_prefix("alarm ") + " -1 ").str.join() + "-2\n"
    return "".join(log.group_by("case").agg(steps)["event"])


def each_reader(path, rows):
    log = drawn(rows)
    writers = {
        "CSV": log.write_csv,
        "CSV, gzip": lambda to: to.write_bytes(gzip.compress(log.write_csv().encode(), 1)),
        "CSV, UTF-16": lambda to: to.write_text(log.write_csv(), "utf-16"),
        "aligned text": lambda to: to.write_text(log.write_csv().replace(",", "   ")),
        "Parquet": log.write_parquet,
        "JSON Lines": log.write_ndjson,
        "JSON": log.write_json,
        "sequences": lambda to: to.write_text(
            as_spmf(log).replace(" -1 -2", "").replace(" -1", "")
        ),
        "XES": lambda to: to.write_text(as_xes(log)),
        "SPMF": lambda to: to.write_text(as_spmf(log)),
        "workbook": log.write_excel,
    }
    print(f"Each format, {rows:,} events: seconds")
    for name, write in writers.items():
        write(path)
        loading, showing = seconds(lambda: load([path]), 1), seconds(lambda: preview(path), 1)
        print(f"  {name:24} load {loading:5.2f}   preview {showing:4.2f}")


def public_files(data):
    print("Public files: milliseconds")
    for path in [
        data / "logs/sepsis.csv",
        data / "logs/PdM_errors.csv",
        *data.glob("benchmarks/*"),
    ]:
        print(f"  {path.name:24} {1000 * seconds(partial(load, [path]), 9):5.1f}")


def preparation(rows):
    log = load([drawn(rows)]).log
    steps = {
        "keep rows": Preparation(keep_rows=(("case", "m1"), ("case", "m2"))),
        "leave out": Preparation(leave_out=("alarm 1",)),
        "time range": Preparation(start="2023-11-15"),
        "some cases": Preparation(cases=("m1", "m2")),
        "merge labels": Preparation(rename=(("alarm 1", "alarm 2"),)),
        "collapse repeats": Preparation(collapse="1d"),
    }
    print(f"Preparation, {rows:,} events: seconds")
    for name, step in steps.items():
        print(f"  {name:24} {seconds(partial(prepare, log, step)):5.2f}")


if __name__ == "__main__":
    size = int(sys.argv[1]) if len(sys.argv) > 1 else 5_000_000
    with tempfile.TemporaryDirectory() as folder:
        against_polars(Path(folder) / "log.csv", size)
        each_reader(Path(folder) / "log.xlsx", size // 25)  # the content tells the format
    preparation(size)
    if "EPISODE_STUDIO_DATA" in os.environ:
        public_files(Path(os.environ["EPISODE_STUDIO_DATA"]))
