"""Compiles every kernel ahead of its first real use, and knows whether that has been done."""

import platform
import sys
import zlib
from collections.abc import Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any, Literal

import numba
import numpy as np

from episode_studio.compiling import kernel_digest
from episode_studio.drawing.case_cells import Layer, Style, fill_cells
from episode_studio.events.generator import Model, generate
from episode_studio.job import Job
from episode_studio.mining.mine import mine
from episode_studio.mining.search import end_lists as lists
from episode_studio.model.settings import Search
from episode_studio.run.project import Project
from episode_studio.run.running import run
from episode_studio.run.settings import with_keywords

# A new log's first screen need not wait for the kernels of the other analyses.
Stage = Literal["summary", "episodes", "other searches", "other analyses", "compare"]
FIRST_SCREEN: tuple[Stage, ...] = ("summary", "episodes")
# For two processes, whose shares take about equally long.
QUEUES: tuple[tuple[Stage, ...], ...] = (
    ("summary", "other analyses"),
    ("episodes", "other searches", "compare"),
)

_FEW_LABELS = Model(rates=(("A", 6), ("L", 12), ("M", 6), ("N", 6)), chains=(("L", "M", "N"),))
_SMALL = {"k": "20ms", "min_fr": 30, "max_size": 3}
_RUNS: dict[Stage, tuple[tuple[str, Mapping[str, Any]], ...]] = {
    "summary": (("summary", {}),),
    "episodes": (("episodes", {"chance": True, "max_size": 3, "sort": "strength"}),),
    "other searches": (
        ("rules", {**_SMALL, "maximal": True}),
        ("episodes", {**_SMALL, "parallel": True, "show_no_repeats": True}),
        ("episodes", {"min_sup": 1, "max_size": 2}),
        ("episodes", {"counting": "head", "max_span": "20ms", "min_fr": 30}),
    ),
    "other analyses": (("links", {}), ("predict", {"target": "N"})),
    "compare": (("compare", {"split": "50%"}),),
}


def not_cached(stages: Sequence[Stage]) -> list[Stage]:
    return [stage for stage in stages if not ((marker := _marker(stage)) and marker.exists())]


def compile_kernels(*stages: Stage, job: Job | None = None) -> None:
    """Load these stages' kernels, or all, from disk, or compile and store them, by using them."""
    job = job or Job()
    log = generate(_FEW_LABELS)
    log = replace(log, times=log.times // 1_000 * 1_000)  # simultaneous events make itemsets
    for stage in stages or _RUNS:
        for index, (name, keywords) in enumerate(_RUNS[stage]):
            part = job.part("Compiling for this computer", index, len(_RUNS[stage]))
            run(with_keywords(Project(log), name, keywords, log), name, log, part).table(flat=True)
        if stage == "compare":
            _draw_one_case()
        if stage == "other searches":
            mine(generate(Model(length=250)), Search(k="20ms", min_fr=1_000), job)  # a long log
        if marker := _marker(stage):
            marker.touch()


def _draw_one_case() -> None:
    pair, first, colours = np.arange(2), np.zeros(1, np.int64), np.ones(1, np.uint8)
    layer = Layer(pair, first, colours, first, first.astype(np.int32))
    fill_cells(np.zeros((1, 1), np.uint8), first, first, pair, layer, Style(1, 0, 0))


def _marker(stage: Stage) -> Path | None:
    """A file beside the compiled code, if that is kept, named after all that it depends on."""
    setting = zlib.crc32(f"{stage} {numba.__version__} {sys.version} {platform.machine()}".encode())
    folder = lists.count_groups.stats.cache_path  # type: ignore[attr-defined]
    name = f"compiled-{kernel_digest()}-{setting:08x}"
    return Path(folder, name) if folder else None
