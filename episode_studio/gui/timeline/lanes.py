"""Which lanes are on show, and in what order."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import Literal

import numpy as np
import polars as pl

from episode_studio.events.arrays import Bools, Ints
from episode_studio.events.log import EventLog
from episode_studio.gui.timeline.lane_index import LaneIndex

Sort = Literal["motif", "count", "name", "first"]


@dataclass(frozen=True)
class LaneChoice:
    """What the user asked of the lanes. It names labels, so it outlives a change of log."""

    search: str = ""
    sort: Sort = "motif"  # which is by count where the overlay gives no order
    pinned: tuple[str, ...] = ()
    hidden: frozenset[str] = frozenset()
    compact: bool | None = None  # None: only if that shows a whole selection


def natural_order(names: pl.Series) -> Ints:
    """Numbers are padded to one length, so that alarm 2 comes before alarm 10."""
    padded = names.str.replace_all(r"([0-9]+)", "0" * 20 + "${1}")
    return padded.str.replace_all(r"0*([0-9]{20,})", "${1}").arg_sort().to_numpy().astype(np.int32)


@dataclass(frozen=True, eq=False)
class LaneNames:
    """A log's labels, ready for searching and sorting."""

    lowered: pl.Series
    natural_order: Ints

    @staticmethod
    def of(log: EventLog) -> "LaneNames":
        lowered = pl.Series(log.label_names, dtype=pl.String).str.to_lowercase()
        return LaneNames(lowered, natural_order(lowered))

    def matching(self, search: str) -> Bools:
        return self.lowered.str.contains(search.strip().lower(), literal=True).to_numpy()


@dataclass(frozen=True, eq=False)
class Lanes:
    """Labels from top to bottom: `pinned` of them, then the selection's up to `leading`."""

    labels: Ints
    pinned: int
    leading: int


def arrange(
    log: EventLog,
    names: LaneNames,
    index: LaneIndex,
    choice: LaneChoice,
    selected: list[int],
    by_motif: Ints,
) -> Lanes:
    """Pinned and `selected` lanes always show; the rest if they match and have events."""
    pinned = label_indexes(log, choice.pinned)
    leading = list(dict.fromkeys(pinned + selected))
    counts = index.counts
    wanted = names.matching(choice.search) & (counts > 0)
    wanted[leading + label_indexes(log, choice.hidden)] = False
    firsts = by_motif[wanted[by_motif]] if choice.sort == "motif" else by_motif[:0]
    wanted[firsts] = False
    rest = names.natural_order[wanted[names.natural_order]]
    if choice.sort != "name":
        keys = index.times[index.starts[rest]] if choice.sort == "first" else -counts[rest]
        rest = rest[np.argsort(keys, kind="stable")]
    labels = np.concatenate([np.array(leading, np.int32), firsts, rest])
    return Lanes(labels, len(pinned), len(leading))


def label_indexes(log: EventLog, names: Iterable[str]) -> list[int]:
    """Of those that the log has, each once."""
    return [index for name in dict.fromkeys(names) if (index := log.label_index(name)) is not None]
