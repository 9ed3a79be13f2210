"""Each miner and each question, on small and large logs of awkward shapes.

python -m tests.benchmarks.mining [EVENTS...]

A cell is seconds / the peak MB of a process that also made the log.
The threshold grows with the log, so that each size
has about the same patterns. The last rows run the usual search through the other fronts.
"""

import subprocess
import sys
from concurrent.futures import ProcessPoolExecutor
from dataclasses import replace
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import polars as pl

import episode_studio as es
from episode_studio.mining.chance.significance import add_chance
from episode_studio.mining.filters.quality import select
from episode_studio.mining.mine import mine
from episode_studio.mining.queries.occurrences import find_occurrences
from episode_studio.mining.rules import find_rules
from episode_studio.mining.suggestion.suggest import suggest
from episode_studio.mining.sweep import sweep
from episode_studio.model.settings import Quality, Search
from episode_studio.run.warmup import compile_kernels
from tests.benchmarks.clock import best_of, peak_megabytes, reset_peak_memory
from tests.planted.streams import SHAPES


def features(log, folder):
    min_fr = max(len(log) // 1000, 10)
    usual = Search(k="3000", min_fr=min_fr, max_size=6)
    result = mine(log, usual)
    yield "serial, with cohesion", partial(mine, log, usual)
    for name, changes in {
        "non-overlapped": {"counting": "non-overlapped"},
        "head": {"counting": "head", "k": None, "max_span": "5000"},
        "top 100": {"min_fr": None, "top": 100, "min_size": 2},
        "parallel, size 2": {"kind": "parallel", "max_size": 2},
    }.items():
        yield name, partial(mine, log, replace(usual, **changes))
    by_case = Search(kind="sequences", min_sup="1%", max_size=2)
    yield "sequences, size 2", partial(mine, log, by_case)
    yield "maximal", partial(select, result, Quality(maximal=True))
    yield "rules", partial(find_rules, result, Quality())
    yield "occurrences", partial(find_occurrences, result, result.pattern(result.nodes[-1]))
    yield "chance", partial(add_chance, result)
    yield "suggestion", partial(suggest, log, Search())
    yield "sweep of 3 k", partial(sweep, log, usual, ["1000", "2000", "3000"])

    path = folder / "log.csv"
    columns = {"time": log.times, "event": log.labels, "case": log.cases_of(np.arange(len(log)))}
    pl.DataFrame(columns).write_csv(path)
    options = {"time": "time", "event": "event", "case": "case"}
    yield (
        "API, from CSV",
        lambda: es.mine(es.load(path, **options), k=3000, min_fr=min_fr, max_size=6),
    )
    flags = f"--time time --event event --case case -k 3000 --min-fr {min_fr} --max-size 6"
    line = [sys.executable, "-m", "episode_studio", "mine", path, *flags.split()]
    yield "command, from CSV", partial(subprocess.run, line, check=True, capture_output=True)


def measure(shape, events):
    compile_kernels()
    cells = {}
    with TemporaryDirectory() as folder:
        for name, feature in features(SHAPES[shape](events), Path(folder)):
            reset_peak_memory()
            seconds, ended = best_of(1, feature)
            is_command = isinstance(ended, subprocess.CompletedProcess)
            cells[name] = f"{seconds:.2f}" + ("" if is_command else f" / {peak_megabytes():.0f}")
    return cells


def main(sizes):
    with ProcessPoolExecutor(1, max_tasks_per_child=1) as fresh_process:
        for shape in SHAPES:
            columns = list(fresh_process.map(partial(measure, shape), sizes))
            print(f"\n| {shape} | {' | '.join(f'{events:,}' for events in sizes)} |")
            for name in columns[0]:
                print(f"| {name} | {' | '.join(each[name] for each in columns)} |", flush=True)


if __name__ == "__main__":
    main([int(each) for each in sys.argv[1:]] or [10_000, 1_000_000, 10_000_000])
