"""Sequences against pycspade and effspm, and head frequency against Desbordante's AFEM.

Needs EPISODE_STUDIO_DATA and the peers (see docs/performance.md). Every miner runs in its own
process, twice or more, and its best time counts.
"""

import json
import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from statistics import geometric_mean

from tests.benchmarks.clock import best_of, peak_megabytes

SEQUENCES = [
    ("SIGN", 146),
    ("SIGN", 58),
    ("BMS1", 37),
    ("kosarak10k", 15),
    ("MSNBC", 477),
    ("OnlineRetailII", 450),
]
RUNS = 3


def ours_on_sequences(path, min_sup):
    import episode_studio as es

    log = es.load(path)
    seconds, result = best_of(RUNS + 2, lambda: es.mine_sequences(log, min_sup=min_sup))
    return seconds, len(result)


def pycspade(path, min_sup, cases):
    from pycspade.helpers import spade

    share = (min_sup - 0.5) / cases
    seconds, found = best_of(RUNS, lambda: spade(filename=path, support=share, parse=False))
    return seconds, found["mined"].count("\n") if "mined" in found else None


def effspm(path, min_sup):
    from effspm import HTMiner

    seconds, found = best_of(RUNS, lambda: HTMiner(path, minsup=min_sup, preproc=True))
    return seconds, len(found["patterns"])


def ours_on_stream(path, min_fr, window):
    import episode_studio as es

    log = es.load(path)
    options = {"counting": "head", "max_span": window - 1, "min_fr": min_fr}
    seconds, result = best_of(RUNS + 2, lambda: es.mine(log, **options))
    return seconds, sorted(result.to_frame().select("events", "fr").rows())


def desbordante(path, min_fr, window):
    from desbordante.fem import AFEM

    times = []
    for _ in range(RUNS):
        miner = AFEM()
        miner.load_data(sequence=path)
        began = time.perf_counter()
        miner.execute(minsup=min_fr, window_size=window, threads=2)
        times.append(time.perf_counter() - began)
    found = miner.get_frequent_episodes()
    return min(times), sorted(([str(step[0]) for step in steps], fr) for steps, fr in found)


def run(miner, *arguments):
    """(seconds, what it found, peak MB) from a process of its own; None if that crashed."""
    command = [sys.executable, "-m", __spec__.name, miner.__name__, json.dumps(arguments)]
    process = subprocess.run(command, capture_output=True, text=True)
    return json.loads(process.stdout.splitlines()[-1]) if process.returncode == 0 else None


def write_for_peers(path, min_sup, folder):
    """Only the frequent items, renumbered from 1, which pycspade needs and which helps both."""
    import polars as pl

    import episode_studio as es

    log = es.load(path).events
    cases = log.cases_of(pl.arange(0, len(log), eager=True).to_numpy())
    steps = (
        pl.DataFrame({"case": cases, "step": log.times, "item": log.labels})
        .unique()
        .filter(pl.col("case").n_unique().over("item") >= min_sup)
        .with_columns(pl.col("case", "item").rank("dense").cast(pl.Int64))
        .group_by("case", "step")
        .agg(pl.col("item").sort())
        .sort("case", "step")
    )
    spade_lines, lines = [], {}
    for case, step, items in steps.rows():
        spade_lines.append(" ".join(map(str, [case, step + 1, len(items), *items])))
        lines.setdefault(case, []).extend(map(str, [-items[0], *items[1:]]))
    (folder / "spade.txt").write_text("\n".join(spade_lines) + "\n")
    (folder / "effspm.txt").write_text("".join(" ".join(line) + "\n" for line in lines.values()))
    return len(lines), steps["item"].list.len().max() > 1


def whole_process(path, min_sup):
    command = [sys.executable, "-m", "episode_studio", "sequences", path, "--min-sup", str(min_sup)]
    return best_of(2, lambda: subprocess.run(command, capture_output=True, check=True))[0]


def compare_sequences(data, folder):
    print("| Data | min_sup | Patterns | Ours | pycspade | effspm | Ratio | Process | Peak MB |")
    ratios = []
    for name, min_sup in SEQUENCES:
        path = str(data / f"{name}.txt.gz")
        cases, has_itemsets = write_for_peers(path, min_sup, folder)
        seconds, patterns, megabytes = run(ours_on_sequences, path, min_sup)
        peers = [
            "wrong" if has_itemsets else run(pycspade, str(folder / "spade.txt"), min_sup, cases),
            run(effspm, str(folder / "effspm.txt"), min_sup),
        ]
        ratios.append(min(peer[0] for peer in peers if isinstance(peer, list)) / seconds)
        shown = [f"{peer[0]:.2f}" if isinstance(peer, list) else peer or "crash" for peer in peers]
        print(
            f"| {name} | {min_sup} | {patterns:,} | {seconds:.3f} | {' | '.join(shown)} "
            f"| {ratios[-1]:.1f}x | {whole_process(path, min_sup):.2f} | {megabytes:.0f} |"
        )
    print(f"Geometric mean: {geometric_mean(ratios):.1f}x")


def compare_streams(data, folder):
    import gzip

    import numpy as np

    from tests.planted.streams import zipf_labels

    leviathan, generated = folder / "leviathan.txt", folder / "generated.txt"
    leviathan.write_bytes(gzip.decompress((data / "leviathan_stream.txt.gz").read_bytes()))
    labels = zipf_labels(np.random.default_rng(0), 1_000_000, 30) + 1
    generated.write_text("".join(f"{label}|{time}\n" for time, label in enumerate(labels, 1)))
    for path, min_fr in ((leviathan, 30), (generated, 1000)):
        ours, theirs = (run(miner, str(path), min_fr, 6) for miner in (ours_on_stream, desbordante))
        assert ours[1] == theirs[1]
        print(
            f"{path.stem}, {len(ours[1]):,} episodes, the same from both: Desbordante "
            f"{theirs[0]:.3f} s, Episode Studio {ours[0]:.3f} s: {theirs[0] / ours[0]:.1f}x"
        )


def main():
    data = Path(os.environ["EPISODE_STUDIO_DATA"], "benchmarks")
    with tempfile.TemporaryDirectory() as folder:
        compare_sequences(data, Path(folder))
        compare_streams(data, Path(folder))


if __name__ == "__main__":
    if len(sys.argv) == 3:
        measured = globals()[sys.argv[1]](*json.loads(sys.argv[2]))
        print("\n" + json.dumps([*measured, peak_megabytes()]))
    else:
        main()
