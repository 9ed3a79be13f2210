"""Exports and projects, through the API and the command line.

python -m tests.benchmarks.saving
"""

import subprocess
import sys
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory

import episode_studio as es
from episode_studio.saving.export import clipboard_text
from tests.benchmarks.clock import best_of, peak_megabytes, reset_peak_memory

EVENTS_A_SECOND = 173  # of the default model
MANY = {"k": "150ms", "min_fr": 10}


def show(name, function, path=None):
    reset_peak_memory()
    seconds, _ = best_of(1, function)
    size = f"{path.stat().st_size / 1e6:8.1f} MB file" if path else ""
    print(f"{name:<58}{seconds:7.2f} s {peak_megabytes():7.0f} MB peak {size}", flush=True)


def show_command(name, *words):
    """A whole process: start-up, reading, mining and writing."""
    line = [sys.executable, "-m", "episode_studio", *map(str, words)]
    seconds, ended = best_of(1, partial(subprocess.run, line, capture_output=True))
    assert ended.returncode in (0, 3), ended.stderr
    print(f"{'command line: ' + name:<58}{seconds:7.2f} s", flush=True)


def show_exports(name, found, folder, suffixes, occurrences=False):
    for suffix in suffixes:
        path = folder / f"out{suffix}"
        export = partial(found.export, path, occurrences=occurrences)
        show(f"{len(found):,} {name} to {suffix}", export, path)


def exports(folder):
    log, tables = es.generate(), (".csv", ".json", ".parquet")
    log.project.log.source.files[0].table.write_csv(source := folder / "example.csv")
    es.mine(log, limit=100, **MANY).export(folder / "warm.xlsx")
    for limit in (100_000, 1_000_000):
        found = es.mine(log, limit=limit, **MANY)
        show_exports("episodes", found, folder, (*tables, ".txt", ".html"))
        show(
            f"{len(found):,} episodes to the clipboard",
            partial(clipboard_text, found.run),
        )
    show_exports("rules", es.mine(log, limit=1_000_000, rules=True, **MANY), folder, tables)
    for k in ("20ms", "35ms"):
        found = es.mine(log, k=k, min_fr=20)
        show_exports("episodes' occurrences", found, folder, (*tables, ".xlsx"), occurrences=True)
    flags = ("-k", MANY["k"], "--min-fr", MANY["min_fr"], "--limit", 1_000_000)
    show_command("1,000,000 episodes to .csv", "mine", source, *flags, "-o", folder / "out.csv")
    show_command("1,000,000 episodes as a table", "mine", source, *flags)


def projects(folder):
    path = folder / "work.episodes"
    for events in (1_000_000, 10_000_000):
        log = es.generate(length=events / EVENTS_A_SECOND)
        found = es.mine(log, k="10ms", min_fr=events // 100, max_size=2)
        show(f"save a project of {len(log):,} events", partial(found.export, path), path)
        del log, found
        show("open it", partial(es.open_project, path))
        show_command("open it and repeat its run", "mine", path)


if __name__ == "__main__":
    with TemporaryDirectory() as name:
        exports(Path(name))
        projects(Path(name))
