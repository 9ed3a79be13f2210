"""Links: scores on planted logs, noise and published graphs; speed; and gcastle's THP beside it.

python -m tests.benchmarks.links [scores|noise|speed|largest|thp]...

`thp` runs only if THP_PYTHON names an interpreter that has gcastle, torch and pandas 2.
"""

import json
import os
import subprocess
import sys
import threading
import time
from contextlib import suppress
from pathlib import Path

import numpy as np

from episode_studio.analyses.base import Inputs
from episode_studio.analyses.links import find_links
from episode_studio.analyses.links.findings import LinkParameters
from episode_studio.errors import Cancelled
from episode_studio.job import Job
from tests.benchmarks.clock import best_of, peak_megabytes, reset_peak_memory
from tests.planted import links as planted
from tests.planted import noise as unrelated
from tests.planted import streams
from tests.reference import papers_plan

SEEDS = range(1000, 1005)
NOISE_SEEDS = range(1000, 1060)

THP = """
import json, sys, time
import numpy, pandas
from castle.algorithms import TTPM
events = pandas.DataFrame(json.load(sys.stdin) | {"node": 0})
thp = TTPM(numpy.zeros((1, 1)), delta=0.01, max_hop=0, max_iter=100)
began = time.perf_counter()
thp.learn(events)
seconds, names = time.perf_counter() - began, list(thp.causal_matrix.index)
links = [(names[a], names[b]) for a, b in numpy.argwhere(thp.causal_matrix) if a != b]
print(json.dumps([seconds, links]))
"""


def links_of(log, job=None):
    found = find_links(Inputs(log), LinkParameters(), job or Job())
    return [found.pattern(row).labels for row in range(len(found))]


def scores():
    means = []
    for name, family in planted.FAMILIES.items():
        logs = (planted.planted_log(family, seed) for seed in SEEDS)
        each = [planted.score(true, links_of(log)) for log, true in logs]
        means.append(np.mean(each))
        print(f"{name}: mean F1 {means[-1]:.3f}, least {min(each):.3f}", flush=True)
    print(f"All families: {np.mean(means):.3f}")
    if folder := os.environ.get("EPISODE_STUDIO_DATA"):
        each = []
        for path in sorted(Path(folder, "graphs").glob("*.links.json")):
            name = path.name.removesuffix(".links.json")
            log, true = planted.published_log(Path(folder), name)
            seconds, found = best_of(1, lambda log=log: links_of(log))
            each.append(planted.score(true, found))
            right = len(set(true) & set(found))
            print(f"{name}: F1 {each[-1]:.3f}, {right} of {len(found)} right, {seconds:.2f} s")
        print(f"All published graphs: {np.mean(each):.3f}")


def noise():
    for name in unrelated.FAMILIES:
        fooled = sum(bool(links_of(unrelated.noise_log(name, seed))) for seed in NOISE_SEEDS)
        print(f"{name}: a link in {fooled} of {len(NOISE_SEEDS)}", flush=True)


def timed(millions, runs):
    """500 labels and 750 links, which set off about half of the events."""
    family = planted.Family(500, 750, spontaneous=470_000 * millions, days=90 * millions)
    log, true = planted.planted_log(family, 1)
    reset_peak_memory()
    began = time.process_time()
    seconds, found = best_of(runs, lambda: links_of(log))
    cpu, peak = (time.process_time() - began) / runs, peak_megabytes()
    print(
        f"{len(log):,} events: {seconds:.2f} s ({cpu:.2f} s of CPU), "
        f"F1 {planted.score(true, found):.3f}, process peak {peak:,.0f} MB"
    )
    waits = []
    for share in (0.02, 0.1, 0.3, 0.8):
        job = Job()
        threading.Timer(share * seconds, job.cancel).start()
        began = time.perf_counter()
        with suppress(Cancelled):
            links_of(log, job)
        waits.append(time.perf_counter() - began - share * seconds)
    print(f"  the slowest of {len(waits)} cancels took {max(waits):.2f} s", flush=True)
    return seconds


def speed():
    ours = timed(1, 2)
    papers_plan.mine(streams.usual(10_000), 3000, 10, 3)
    usual = streams.usual(1_000_000)
    theirs, _ = best_of(1, lambda: papers_plan.mine(usual, 3000, 1000, 6))
    print(f"  {ours / theirs:.2f} of the {theirs:.1f} s of the paper's plan on the usual stream")
    for name, shape in streams.SHAPES.items():
        log = shape(1_000_000)
        seconds, found = best_of(1, lambda log=log: links_of(log))
        print(f"{name}: {seconds:.2f} s, {len(found)} links", flush=True)


def largest():
    timed(5, 1)


def thp():
    if not (python := os.environ.get("THP_PYTHON")):
        print("THP: skipped, as THP_PYTHON is not set")
        return
    log, true = planted.planted_log(planted.Family(10, 12, spontaneous=4000, decimals=0), 1)
    events = {"event": [log.label_names[n] for n in log.labels], "timestamp": log.times.tolist()}
    run = subprocess.run(
        [python, "-c", THP], input=json.dumps(events), capture_output=True, text=True, check=True
    )
    theirs, their_links = json.loads(run.stdout.splitlines()[-1])
    ours, our_links = best_of(3, lambda: links_of(log))
    print(
        f"{len(log):,} events: {ours:.3f} s and F1 {planted.score(true, our_links):.2f}; "
        f"THP {theirs:.1f} s and F1 {planted.score(true, list(map(tuple, their_links))):.2f}; "
        f"{theirs / ours:,.0f} times as fast"
    )


if __name__ == "__main__":
    links_of(planted.planted_log(planted.Family(), 0)[0])
    for part in (scores, noise, speed, largest, thp):
        if part.__name__ in (sys.argv[1:] or [part.__name__]):
            part()
