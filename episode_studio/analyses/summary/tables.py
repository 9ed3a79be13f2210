"""Further tables: about the labels of a motif, and about the residue."""

from collections.abc import Sequence

import numpy as np
import polars as pl

from episode_studio.analyses.summary.motif import Motif
from episode_studio.events.arrays import Ints, Longs
from episode_studio.events.log import EventLog

_LABELS = {
    "motif": pl.String,
    "step": pl.Int64,
    "event": pl.String,
    "present": pl.Float64,
    "first": pl.Float64,
    "repeats": pl.Float64,
    "taken": pl.Float64,
}


def labels(motifs: Sequence[Motif]) -> pl.DataFrame:
    """A row for each label of each motif. `first` is the share of the occurrences in which no
    other label is earlier, and `taken` the share of the label's events that the motif holds."""
    rows = [
        (str(motif.pattern), *cells)
        for motif in motifs
        for cells in zip(
            (motif.steps + 1).tolist(),
            motif.names,
            motif.shares.tolist(),
            motif.first_shares.tolist(),
            motif.repeats.tolist(),
            motif.taken.tolist(),
            strict=True,
        )
    ]
    return pl.DataFrame(rows, _LABELS, orient="row")


def by_label(log: EventLog, residue: Ints) -> pl.DataFrame:
    left = np.bincount(log.labels[residue], minlength=len(log.label_names))
    return _residue(pl.Series("event", log.label_names, pl.String), left, log.label_counts)


def by_case(log: EventLog, residue: Ints) -> pl.DataFrame:
    left = np.diff(np.searchsorted(residue, log.case_starts))
    return _residue(log.case_names.alias("case"), left, np.diff(log.case_starts))


def _residue(names: pl.Series, left: Longs, events: Longs) -> pl.DataFrame:
    table = names.to_frame().with_columns(residue=left, events=events).filter(left > 0)
    table = table.with_columns(share=pl.col("residue") / pl.col("events"))
    return table.sort("residue", descending=True, maintain_order=True)
