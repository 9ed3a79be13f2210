"""Whole commands with no settings on each shape, beside the paper's plan on the usual stream.

python -m tests.benchmarks.first_answer [EVENTS...]
"""

import subprocess
import sys
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory

import polars as pl

from episode_studio.run.warmup import compile_kernels
from tests.benchmarks.clock import best_of
from tests.planted.streams import SHAPES, usual
from tests.reference import papers_plan

COMMANDS = ("mine", "summary", "links")


def seconds_of(command, path, runs):
    line = [sys.executable, "-m", "episode_studio", *command.split(), path]
    return best_of(runs, partial(subprocess.run, line, check=True, capture_output=True))[0]


def main(sizes):
    compile_kernels()
    papers_plan.mine(usual(10_000), 3000, 10, 3)
    plan, _ = best_of(1, partial(papers_plan.mine, usual(1_000_000), 3000, 1000, 6))
    print(f"The paper's plan on 1M events: {plan:.1f} s, a quarter of which is {plan / 4:.2f} s")
    print(f"| Seconds for {' / '.join(f'{each:,}' for each in sizes)} | {' | '.join(COMMANDS)} |")
    with TemporaryDirectory() as folder:
        path = Path(folder, "log.csv")
        for shape, make in SHAPES.items():
            cells = {command: [] for command in COMMANDS}
            for events in sizes:
                log = make(events)
                columns = {"time": log.times, "event": log.labels}
                cases = {"case": log.event_cases()} if log.case_count > 1 else {}
                pl.DataFrame(columns | cases).write_csv(path)
                for command, times in cells.items():
                    times.append(f"{seconds_of(command, path, 1 + (events <= 10**6)):.1f}")
            print(f"| {shape} | {' | '.join(map(' / '.join, cells.values()))} |", flush=True)


if __name__ == "__main__":
    main([int(each) for each in sys.argv[1:]] or [1_000_000, 10_000_000])
