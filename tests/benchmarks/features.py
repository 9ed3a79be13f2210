"""Each feature with no settings, as a whole command and as a call on a loaded log.

python -m tests.benchmarks.features [EVENTS...]

The log is a shop's: visits of uneven length from two sites, with durations and a few pathways.
"""

import os
import subprocess
import sys
from contextlib import chdir
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import polars as pl

import episode_studio as es
from episode_studio.run.warmup import compile_kernels
from tests.benchmarks.clock import best_of
from tests.planted.streams import zipf_labels

FEATURES = {
    "info LOG": lambda log: es.load("log.csv"),
    "info LOG --ends-as-events": partial(es.prepare, ends_as_events=True),
    "info LOG --split-at 10min": partial(es.prepare, split_at="10min"),
    "info LOG --keep-cases-with cart->pay": partial(es.prepare, keep_cases_with="cart->pay"),
    "info LOG --residue": partial(es.prepare, residue=True),
    "summary LOG": es.summarize,
    "summary LOG -o out.html": lambda log: es.summarize(log).export("out.html"),
    "summary LOG -o out.svg": lambda log: es.summarize(log).export("out.svg"),
    "summary LOG --table residue -o out.csv": lambda log: es.summarize(log).table("residue"),
    "summary LOG --features -o out.csv": lambda log: es.summarize(log).features(),
    "summary LOG -o saved.episodes": lambda log: es.summarize(log).export("saved.episodes"),
    "summary saved.episodes --on log.csv": (
        lambda log: es.open_project("saved.episodes").on("log.csv").analyse("summary")
    ),
    "links LOG": es.find_links,
    "links LOG -o out.html": lambda log: es.find_links(log).export("out.html"),
    "predict LOG --target pay": partial(es.predict, target="pay"),
    "predict LOG --target pay --table alerts": (
        lambda log: es.predict(log, target="pay").table("alerts")
    ),
    "compare LOG --by site": partial(es.compare, by="site"),
    "compare LOG --split 50%": partial(es.compare, split="50%"),
    "compare LOG --cases-with pay": partial(es.compare, cases_with="pay"),
    "compare LOG --against log.csv": partial(es.compare, against="log.csv"),
    "mine LOG": es.mine,
    "mine LOG --parallel": partial(es.mine, parallel=True),
    "mine LOG --significant": partial(es.mine, significant=True),
    "mine LOG -o out.html": lambda log: es.mine(log).export("out.html"),
    "mine LOG --features -o out.csv": lambda log: es.mine(log).features(),
    "mine LOG --rules": lambda log: es.mine(log, rules=True).to_frame(),
    "mine LOG --rules --table exceptions -o out.csv": (
        lambda log: es.mine(log, rules=True).table("exceptions")
    ),
    "sequences LOG": es.mine_sequences,
}


def shop(events):
    random = np.random.default_rng(7)
    visits = np.cumsum(random.random(events) < random.choice([0.01, 0.08], events))
    pages = np.array([f"page {n}" for n in range(150)], object)[zipf_labels(random, events, 150)]
    for path, share in ((("search", "item", "cart", "pay"), 0.01), (("help", "chat"), 0.02)):
        starts = np.flatnonzero(random.random(events - len(path)) < share)
        for step, name in enumerate(path):
            starts = starts[random.random(len(starts)) < 0.9]
            pages[starts + step] = name
    milliseconds = 1_700_000_000_000 + np.cumsum(random.lognormal(9, 1.5, events)).astype(np.int64)
    return pl.DataFrame(
        {
            "time": milliseconds.astype("datetime64[ms]"),
            "event": pages.tolist(),
            "case": visits,
            "site": np.where(visits % 3, "north", "south"),
            "duration_s": random.exponential(5, events).round(2),
        }
    )


def main(sizes):
    compile_kernels()
    os.environ["PYTHONPATH"] = str(Path(__file__).parents[2])
    cells = {line: [] for line in FEATURES}
    for events in sizes:
        with TemporaryDirectory() as folder, chdir(folder):
            shop(events).write_csv("log.csv")
            log = es.load("log.csv")
            for line, call in FEATURES.items():
                words = [sys.executable, "-m", "episode_studio", *line.split()]
                words = ["log.csv" if word == "LOG" else word for word in words]
                command = partial(subprocess.run, words, check=True, capture_output=True)
                times = (best_of(1, each)[0] for each in (command, partial(call, log)))
                cells[line].append(" / ".join(f"{each:.2f}" for each in times))
    print(f"| Seconds, command / API | {' | '.join(f'{each:,} events' for each in sizes)} |")
    for line, times in cells.items():
        print(f"| {line} | {' | '.join(times)} |")


if __name__ == "__main__":
    main([int(each) for each in sys.argv[1:]] or [5_000, 2_000_000])
