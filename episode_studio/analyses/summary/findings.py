"""The summary's rows, totals and tables, as every front shows them."""

from collections.abc import Sequence
from dataclasses import replace
from functools import cached_property
from typing import Any

import numpy as np
import polars as pl

from episode_studio.analyses.base import Analysis, Findings, Inputs, Table
from episode_studio.analyses.episodes import NO_OPTIONS, NoParameters
from episode_studio.analyses.summary import tables, texts
from episode_studio.analyses.summary.columns import (
    ACTIVE,
    LABEL_COLUMNS,
    MOTIF_COLUMNS,
    RESIDUE_COLUMNS,
)
from episode_studio.analyses.summary.figure import motif_rows
from episode_studio.analyses.summary.motif import Motif
from episode_studio.analyses.summary.recounting import recount
from episode_studio.analyses.summary.summarize import summarize
from episode_studio.drawing.markup import Markup
from episode_studio.events.arrays import Floats, Ints, Longs
from episode_studio.events.lengths import active_ticks
from episode_studio.events.log import EventLog
from episode_studio.events.occurrences import Occurrences
from episode_studio.job import Job
from episode_studio.model.columns import percent_text
from episode_studio.model.pattern import Pattern
from episode_studio.wording import counted

RESIDUE = -1

_SCHEMA: dict[str, Any] = {
    "steps": pl.List(pl.List(pl.String)),
    "count": pl.Int64,
    "events": pl.Int64,
    "share": pl.Float64,
    "span": pl.Float64,
    "when": pl.Float64,
    "delays": pl.List(pl.Float64),
    "present": pl.List(pl.List(pl.Float64)),
    "repeats": pl.List(pl.List(pl.Float64)),
}


class Summary(Findings):
    noun = "motifs"

    def __init__(self, log: EventLog, motifs: Sequence[Motif]) -> None:
        self.log, self.motifs = log, motifs
        self.columns = MOTIF_COLUMNS if log.ends is None else (*MOTIF_COLUMNS, ACTIVE)

    def __len__(self) -> int:
        return len(self.motifs)

    @cached_property
    def owners(self) -> Ints:
        """By event, the row of its motif, or `RESIDUE`."""
        owners = np.full(len(self.log), RESIDUE, np.int32)
        for row, motif in enumerate(self.motifs):
            owners[motif.occurrences.events] = row
        return owners

    @cached_property
    def residue_size(self) -> int:
        return int(np.count_nonzero(self.owners == RESIDUE))

    @property
    def explained(self) -> float:
        return (len(self.log) - self.residue_size) / max(len(self.log), 1)

    @cached_property
    def lane_order(self) -> Ints:
        """Every label once: by motif and step, then the rest by count. A label of several motifs
        stands with the one that has most of its events, and a burst alone comes last for this."""
        homes: dict[int, tuple[tuple[bool, int], int, int]] = {}
        for row, motif in enumerate(self.motifs):
            for slot, label in enumerate(motif.labels.tolist()):
                home = (motif.is_burst, -int(motif.event_counts[slot])), row, slot
                homes[label] = min(home, homes.get(label, home))
        rest = [label for label in self.log.labels_by_count.tolist() if label not in homes]
        return np.array(sorted(homes, key=lambda label: homes[label][1:]) + rest, np.int32)

    def frame(self, rows: Longs) -> pl.DataFrame:
        return self._table[rows]

    def titles(self, rows: Longs) -> pl.Series:
        return pl.Series([texts.title(self.motifs[row]) for row in rows], dtype=pl.String)

    def sentence(self, row: int, job: Job) -> str:
        return texts.sentence(self.motifs[row])

    def headline(self) -> str:
        if not self.motifs:
            return "Nothing stands out: no motif describes the events better than chance does."
        verb = "explains" if len(self) == 1 else "explain"
        text = f"{counted(len(self), 'motif')} {verb} {percent_text(self.explained)} of the events."
        bursts = sum(motif.is_burst for motif in self.motifs)
        if bursts == len(self):
            return f"{text} Labels come in bursts, but nothing stands out between two labels."
        if bursts:
            what = "is a burst" if bursts == 1 else "are bursts"
            return f"{text} {bursts:,} of the motifs {what} of one label."
        return text

    def totals(self) -> dict[str, Any]:
        return {"explained": self.explained, "residue": self.residue_size}

    def tables(self) -> dict[str, Table]:
        def residue() -> Ints:
            return np.flatnonzero(self.owners == RESIDUE).astype(np.int32)

        return {
            "labels": Table(
                "The labels of each motif",
                lambda rows, _: tables.labels(self._at(rows)),
                columns=LABEL_COLUMNS,
            ),
            "residue-by-label": Table(
                "The residue, by label",
                lambda *_: tables.by_label(self.log, residue()),
                columns=RESIDUE_COLUMNS,
            ),
            "residue-by-case": Table(
                "The residue, by case",
                lambda *_: tables.by_case(self.log, residue()),
                is_short=False,
                columns=RESIDUE_COLUMNS,
            ),
            "residue": Table.of_events("The residue's events", self.log, lambda *_: residue()),
        }

    def pattern(self, row: int) -> Pattern:
        return self.motifs[row].pattern

    def occurrences(self, row: int, job: Job) -> Occurrences:
        return self.motifs[row].occurrences

    def figure(self, rows: Longs, job: Job) -> Markup | None:
        return motif_rows(self._at(rows)) if len(rows) else None

    def _at(self, rows: Longs) -> list[Motif]:
        return [self.motifs[row] for row in rows]

    @cached_property
    def _table(self) -> pl.DataFrame:
        tick, names = float(self.log.clock.tick), self.log.label_names
        rows = [
            {
                "steps": motif.by_step([names[label] for label in motif.labels]),
                "count": len(motif),
                "events": len(motif.occurrences.events),
                "share": len(motif.occurrences.events) / len(self.log),
                "span": motif.typical_span * tick,
                "when": float(np.median(motif.begins).clip(0, 1)),
                "delays": [
                    None if np.isnan(each) else each * tick for each in motif.delays.tolist()
                ],
                "present": motif.by_step(motif.shares.tolist()),
                "repeats": motif.by_step(motif.repeats.tolist()),
            }
            for motif in self.motifs
        ]
        table = pl.DataFrame(rows, _SCHEMA)
        if self.log.ends is None:
            return table
        return table.with_columns(active=self._active_ticks() * tick)

    def _active_ticks(self) -> Floats:
        by_motif = replace(self.log, labels=self.owners + 1, label_names=("",) * (len(self) + 1))
        return active_ticks(by_motif)[1:]


def _find(inputs: Inputs, _: NoParameters, job: Job) -> Summary:
    return Summary(inputs.log, summarize(inputs.log, job))


def _recount(inputs: Inputs, _: NoParameters, patterns: Sequence[Pattern], job: Job) -> Summary:
    wanted = [each for each in patterns if each.kind == "motif"]
    summary = Summary(inputs.log, recount(inputs.log, wanted, inputs.earlier, job))
    found = {motif.pattern for motif in summary.motifs}
    summary.notices = tuple(
        f"The motif {each} was not found." for each in wanted if each not in found
    )
    return summary


ANALYSIS = Analysis(NO_OPTIONS, _find, recount=_recount)
