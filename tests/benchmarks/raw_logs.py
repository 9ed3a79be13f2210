"""Times the loading of raw logs against polars reading their lines, and scores the templates.

python -m tests.benchmarks.raw_logs [LINES]

Both sides are timed in two ways. A *first read*, which is what a user gets, has a new process that
has only read a short file. A *repeated read* reuses the memory of the one before, which saves
polars more than half of its time.
"""

import gzip
import os
import string
import sys
import tempfile
from concurrent.futures import ProcessPoolExecutor
from multiprocessing import get_context
from pathlib import Path

import numpy as np
import polars as pl

from episode_studio.reading.load import load
from tests.benchmarks.clock import best_of
from tests.benchmarks.reading import preview

STYLES = {
    "log4j": ("%F %T,%3f", "{time} INFO [pool-{n}] org.shop.Cart: {word} blk_{id} from 10.0.{n}.7"),
    "syslog": ("%b %e %T", "{time} box sshd[{n}]: {word} for job {id} from 10.0.{n}.7 port {n}"),
    "web server": (
        "%d/%b/%Y:%T +0000",
        '10.0.{n}.7 - - [{time}] "GET /{word}/{id} HTTP/1.1" 200 {n} "-" "Toy/2.0 (Desk; model 2)"',
    ),
    "log4j, hex ids": (
        "%F %T,%3f",
        "{time} INFO [pool-{n}] org.shop.Cart: {word} request {hex} ok",
    ),
    "ids of any letters": ("%FT%T.%3fZ", "{time} INFO {word} payment ch_{key} in {n} ms"),
}


def written(stamp, line, count):
    random = np.random.default_rng(0)
    ids = random.integers(10**12, size=count)
    columns = {
        "time": pl.Series(1_700_000_000_000 + 700 * np.arange(count))
        .cast(pl.Datetime("ms"))
        .dt.to_string(stamp),
        "n": random.integers(256, size=count),
        "id": ids,
        "word": pl.Series(
            [f"{a}{b}ed" for a in "bcdfg" for b in ("ash", "ott", "ill", "unk")]
        ).gather(ids % 20),
    }
    if "{hex}" in line:
        columns["hex"] = [f"{each * 7919:016x}" for each in ids.tolist()]
    if "{key}" in line:
        letters = np.frombuffer((string.ascii_letters + string.digits).encode(), np.uint8)
        columns["key"] = pl.Series(random.choice(letters, (count, 24)).view("S24")[:, 0]).cast(str)
    return pl.DataFrame(columns).select(pl.format(line)).to_series().str.join("\n")[0]


def texts(count, public_logs):
    for name, style in STYLES.items():
        yield name, written(*style, count).encode()
    for log in public_logs:  # repeated until they are as long
        text = gzip.decompress(log.read_bytes()).rstrip() + b"\n"
        yield log.name, text * (count // text.count(b"\n"))


def ours(path):
    return load([path])


def theirs(path):
    return pl.read_csv(path, has_header=False, separator="\x1f", quote_char=None)


def first_and_repeated(read, path):
    read(path.with_stem("short"))
    return best_of(1, lambda: read(path))[0], best_of(3, lambda: read(path))[0]


def in_new_processes(read, path):
    with ProcessPoolExecutor(1, get_context("spawn"), max_tasks_per_child=1) as pool:
        return np.min(list(pool.map(first_and_repeated, [read] * 3, [path] * 3)), axis=0)


def speed(path, count, public_logs):
    print(f"{count:,} lines: seconds for a first / a repeated read")
    for name, text in texts(count, public_logs):
        path.write_bytes(text)
        path.with_stem("short").write_bytes(text[: text.index(b"\n", 20_000)])
        loading, reading = in_new_processes(ours, path), in_new_processes(theirs, path)
        showing = best_of(1, lambda: preview(path))[0]
        print(
            f"  {name:18} load {loading[0]:.3f} / {loading[1]:.3f}   "
            f"polars {reading[0]:.3f} / {reading[1]:.3f}   "
            f"ratio {loading[0] / reading[0]:4.1f} / {loading[1] / reading[1]:4.1f}   "
            f"preview {showing:4.2f}"
        )


def grouping_accuracy(path):
    """The share of lines whose label holds exactly the lines of their true kind."""
    kinds = path.with_name(path.name.replace(".log.gz", ".kinds.txt")).read_text().split()
    frame = load([path]).log.source.files[0].table.with_columns(kind=pl.Series(kinds))
    sizes = [pl.len().over(by) for by in ("kind", "template", ["kind", "template"])]
    return frame.select(((sizes[0] == sizes[2]) & (sizes[1] == sizes[2])).mean()).item()


if __name__ == "__main__":
    logs = sorted(Path(os.environ.get("EPISODE_STUDIO_DATA", "")).glob("raw/*.log.gz"))
    with tempfile.TemporaryDirectory() as folder:
        speed(Path(folder) / "app.log", int(sys.argv[1]) if len(sys.argv) > 1 else 1_000_000, logs)
    for log in logs:
        print(f"  {log.name:18} grouping accuracy {grouping_accuracy(log):.3f}")
