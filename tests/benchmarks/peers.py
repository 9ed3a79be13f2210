"""Sequences against pycspade and effspm, and head frequency against Desbordante's AFEM.

Needs EPISODE_STUDIO_DATA and the peers (see docs/performance.md). Every miner runs in its own
process, three times or more, and its best time counts.

The sequence miners can only mine from a file, so both sides are timed in two ways. *With reading*
is from a file that holds only the frequent items, in each miner's own format. *Mining alone* is
ours on the loaded log, and a peer's time less its time at a threshold that only the commonest
item reaches (pycspade fails above that).
"""

import json
import os
import subprocess
import sys
import tempfile
import time
from functools import partial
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
    alone, patterns = best_of(RUNS + 2, lambda: len(es.mine_sequences(log, min_sup=min_sup)))
    whole, _ = best_of(RUNS + 2, lambda: len(es.mine_sequences(es.load(path), min_sup=min_sup)))
    return alone, whole, patterns


def pycspade(path, min_sup, highest, cases):
    from pycspade.helpers import spade

    def mine(least):
        return spade(filename=path, support=(least - 0.5) / cases, parse=False)

    whole, reading = (best_of(RUNS, partial(mine, least))[0] for least in (min_sup, highest))
    return whole - reading, whole


def effspm(path, min_sup, highest):
    from effspm import HTMiner

    def mine(least):
        return HTMiner(path, minsup=least, preproc=True)

    whole, reading = (best_of(RUNS, partial(mine, least))[0] for least in (min_sup, highest))
    return whole - reading, whole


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
    """What the miner returns, and its peak MB, from a process of its own; None if that crashed."""
    command = [sys.executable, "-m", __spec__.name, miner.__name__, json.dumps(arguments)]
    process = subprocess.run(command, capture_output=True, text=True)
    return json.loads(process.stdout.splitlines()[-1]) if process.returncode == 0 else None


def write_frequent_items(path, min_sup, folder):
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
    spade_lines, lines, spmf_lines = [], {}, {}
    for case, step, items in steps.rows():
        spade_lines.append(" ".join(map(str, [case, step + 1, len(items), *items])))
        lines.setdefault(case, []).extend(map(str, [-items[0], *items[1:]]))
        spmf_lines.setdefault(case, []).extend(map(str, [*items, -1]))
    (folder / "spmf.txt").write_text(
        "".join(" ".join(line) + " -2\n" for line in spmf_lines.values())
    )
    (folder / "spade.txt").write_text("\n".join(spade_lines) + "\n")
    (folder / "effspm.txt").write_text("".join(" ".join(line) + "\n" for line in lines.values()))
    supports = steps.explode("item").group_by("item").agg(pl.col("case").n_unique())
    return len(lines), supports["case"].max(), steps["item"].list.len().max() > 1


def whole_process(path, min_sup):
    command = [sys.executable, "-m", "episode_studio", "sequences", path, "--min-sup", str(min_sup)]
    return best_of(2, lambda: subprocess.run(command, capture_output=True, check=True))[0]


def compare_sequences(data, folder):
    print("Seconds for mining alone / with reading")
    print("| Data | min_sup | Patterns | Ours | pycspade | effspm | Ratio | Process | Peak MB |")
    ratios, spade_path = [], str(folder / "spade.txt")
    for name, min_sup in SEQUENCES:
        path = str(data / f"{name}.txt.gz")
        cases, highest, has_itemsets = write_frequent_items(path, min_sup, folder)
        *ours, patterns, megabytes = run(ours_on_sequences, str(folder / "spmf.txt"), min_sup)
        peers = [
            "wrong" if has_itemsets else run(pycspade, spade_path, min_sup, highest, cases),
            run(effspm, str(folder / "effspm.txt"), min_sup, highest),
        ]
        timed = [peer for peer in peers if isinstance(peer, list)]
        ratios.append([min(peer[way] for peer in timed) / ours[way] for way in (0, 1)])
        shown = [
            f"{each[0]:.3f} / {each[1]:.3f}" if isinstance(each, list) else each or "crash"
            for each in (ours, *peers)
        ]
        print(
            f"| {name} | {min_sup} | {patterns:,} | {' | '.join(shown)} "
            f"| {ratios[-1][0]:.1f}x / {ratios[-1][1]:.1f}x "
            f"| {whole_process(path, min_sup):.2f} | {megabytes:.0f} |"
        )
    alone, whole = map(geometric_mean, zip(*ratios, strict=True))
    print(f"Geometric mean: {alone:.1f}x for mining alone, {whole:.1f}x with reading")


def compare_streams(data, folder):
    import gzip

    import numpy as np

    from tests.planted.streams import zipf_labels

    leviathan, skewed, even = (folder / f"{name}.txt" for name in ("leviathan", "skewed", "even"))
    leviathan.write_bytes(gzip.decompress((data / "leviathan_stream.txt.gz").read_bytes()))
    for path, labels in (
        (skewed, zipf_labels(np.random.default_rng(0), 1_000_000, 30)),
        (even, np.random.default_rng(0).integers(0, 30, 1_000_000)),
    ):
        path.write_text("".join(f"{label}|{time}\n" for time, label in enumerate(labels + 1, 1)))
    for path, min_fr, span in ((leviathan, 30, 5), (skewed, 1000, 5), (even, 1000, 11)):
        ours, theirs = (
            run(miner, str(path), min_fr, span + 1) for miner in (ours_on_stream, desbordante)
        )
        assert ours[1] == theirs[1]
        print(
            f"{path.stem}, span {span}, {len(ours[1]):,} episodes, the same from both: "
            f"Desbordante {theirs[0]:.3f} s, Episode Studio {ours[0]:.3f} s: "
            f"{theirs[0] / ours[0]:.1f}x"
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
