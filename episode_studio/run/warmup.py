"""Compiles every kernel ahead of its first real use, and knows whether that has been done."""

import platform
import sys
import zlib
from dataclasses import replace
from pathlib import Path

import numba

from episode_studio.analyses.summary.summarize import summarize
from episode_studio.compiling import kernel_digest
from episode_studio.events.generator import Model, generate
from episode_studio.job import Job
from episode_studio.mining.filters.quality import narrow
from episode_studio.mining.mine import mine
from episode_studio.mining.rules import find_rules
from episode_studio.mining.search import lists
from episode_studio.model.settings import Quality, Search, Shape


def kernels_are_cached() -> bool:
    marker = _marker()
    return marker is not None and marker.exists()


def compile_kernels(job: Job | None = None) -> None:
    """Load the kernels from disk, or compile and store them, by mining a small log each way."""
    job = job or Job()
    log = generate(Model(length=0.5))
    log = replace(log, times=log.times // 10_000 * 10_000)  # simultaneous events make itemsets
    job.report("Compiling for this computer", 0.0)
    summarize(generate(), job)  # first, since the window opens on it
    searches = (
        Search(chance=True, max_size=3),
        Search(kind="parallel", k="20ms", min_fr=5, max_size=3),
        Search(kind="sequences", min_sup="1", max_size=2),
        Search(counting="head", max_span="20ms", min_fr=5),
    )
    for index, search in enumerate(searches):
        job.check()
        job.report("Compiling for this computer", index / len(searches))
        result = mine(log, search)
        narrow(result, result.nodes, Shape(no_repeats=True))
        if result.has_rules:
            find_rules(result, Quality(maximal=True)).texts()
    if marker := _marker():
        marker.touch()


def _marker() -> Path | None:
    """A file beside the compiled code, if that is kept, named after all that it depends on."""
    setting = zlib.crc32(f"{numba.__version__} {sys.version} {platform.machine()}".encode())
    folder = lists.count_groups.stats.cache_path  # type: ignore[attr-defined]
    name = f"compiled-{kernel_digest()}-{setting:08x}"
    return Path(folder, name) if folder else None
