"""Small logs for tests, built without the readers."""

import re

import numpy as np
import polars as pl

from episode_studio.events.clock import Clock
from episode_studio.events.ordering import build_log
from episode_studio.events.source import Source, SourceFile


def log_of_columns(times, labels, cases=None, *, ties="simultaneous", clock=None):
    labels = pl.Series("event", labels).cast(pl.String)
    cases = None if cases is None else pl.Series("case", cases).cast(pl.String)
    table = pl.DataFrame([labels] if cases is None else [labels, cases])
    return build_log(
        np.asarray(times, np.int64),
        labels,
        cases,
        rows=np.arange(len(labels), dtype=np.int32),
        clock=clock or Clock(),
        ties=ties,
        source=Source((SourceFile("test", table),)),
    )


def log_of_rows(rows, **options):
    """From rows of (label, time, case)."""
    labels, times, cases = zip(*rows, strict=True)
    return log_of_columns(times, labels, cases, **options)


def log_of(text, **options):
    """From `A1 B3`: A at time 1, then B at time 3. A `|` starts another case."""
    rows = [
        (label, int(time), f"c{case}")
        for case, part in enumerate(text.split("|"))
        for label, time in re.findall(r"([A-Za-z]+)(\d+)", part)
    ]
    return log_of_rows(rows, **options)
