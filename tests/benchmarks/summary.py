"""The summary: its scores on planted logs and noise, and its speed, memory and time to cancel.

python -m tests.benchmarks.summary [scores|speed|largest]...
"""

import sys
import threading
import time
from contextlib import suppress

import numpy as np

from episode_studio.analyses.summary.summarize import summarize
from episode_studio.errors import Cancelled
from episode_studio.job import Job
from tests.benchmarks.clock import best_of, peak_megabytes, reset_peak_memory
from tests.logs import log_of_columns
from tests.planted import motifs as planted
from tests.planted import noise, streams
from tests.reference import papers_plan

SEEDS = range(1000, 1005)
NOISE_SEEDS = range(1000, 1040)


def forty_motifs(events):
    """500 labels, and 40 chains that hold about a third of the events."""
    rng, length = np.random.default_rng(0), events * 2600
    unused, times, labels, true = list(rng.permutation(500)), [], [], []
    for _ in range(40):
        chain = [unused.pop() for _ in range(rng.integers(3, 7))]
        count = rng.integers(events // 2000, events // 330)
        waits = rng.uniform(10_000, 30_000, len(chain)) * rng.lognormal(0, 0.3, (count, len(chain)))
        times.append((rng.uniform(0, length, (count, 1)) + waits.cumsum(axis=1)).ravel())
        labels.append(np.tile(chain, count))
        true.append([[str(label)] for label in chain])
    rest, weights = events - sum(map(len, times)), 1 / np.arange(10, 510)
    times.append(rng.uniform(0, length, rest))
    labels.append(rng.choice(500, rest, p=weights / weights.sum()))
    return log_of_columns(np.concatenate(times), np.concatenate(labels)), true


def score_of(true, motifs):
    return planted.score(true, [motif.pattern.steps for motif in motifs])


def scores():
    means = []
    for name, family in planted.FAMILIES.items():
        logs = (planted.planted_log(family, seed) for seed in SEEDS)
        each = [score_of(true, summarize(log, Job())) for log, true in logs]
        means.append(np.mean(each))
        print(f"{name}: mean {means[-1]:.3f}, least {min(each):.3f}", flush=True)
    print(f"All families: {np.mean(means):.3f}")
    for name in noise.FAMILIES:
        found = (summarize(noise.noise_log(name, seed), Job()) for seed in NOISE_SEEDS)
        fooled = sum(any(not motif.is_burst for motif in motifs) for motifs in found)
        print(f"{name}: a motif of two labels in {fooled} of {len(NOISE_SEEDS)}", flush=True)


def timed(events, runs):
    log, true = forty_motifs(events)
    reset_peak_memory()
    seconds, motifs = best_of(runs, lambda: summarize(log, Job()))
    peak = f"process peak {peak_megabytes():,.0f} MB"
    print(f"{events:,} events: {seconds:.2f} s, score {score_of(true, motifs):.3f}, {peak}")
    return log, seconds


def slowest_cancel(log, seconds):
    waits = []
    for share in (0.01, 0.03, 0.06, 0.1, 0.15, 0.3, 0.6):
        job = Job()
        timer = threading.Timer(share * seconds, job.cancel)
        began = time.perf_counter()
        timer.start()
        with suppress(Cancelled):
            summarize(log, job)
        waits.append(time.perf_counter() - began - share * seconds)
    print(f"  the slowest of {len(waits)} cancels took {max(waits):.2f} s", flush=True)


def speed():
    log, ours = timed(1_000_000, 2)
    slowest_cancel(log, ours)
    papers_plan.mine(streams.usual(10_000), 3000, 10, 3)
    usual = streams.usual(1_000_000)
    theirs, _ = best_of(1, lambda: papers_plan.mine(usual, 3000, 1000, 6))
    print(f"  {ours / theirs:.2f} of the {theirs:.1f} s of the paper's plan on the usual stream")
    for name, shape in streams.SHAPES.items():
        log = shape(1_000_000)
        seconds, motifs = best_of(1, lambda log=log: summarize(log, Job()))
        print(f"{name}: {seconds:.2f} s, {len(motifs)} motifs", flush=True)


def largest():
    _, small = timed(1_000_000, 2)
    log, large = timed(10_000_000, 1)
    print(f"  {large / small:.1f} times as long")
    slowest_cancel(log, large)


if __name__ == "__main__":
    summarize(planted.chains_log(["ABC"]), Job())
    for part in (scores, speed, largest):
        if part.__name__ in (sys.argv[1:] or [part.__name__]):
            part()
