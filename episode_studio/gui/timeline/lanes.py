"""Which lanes are on show, and in what order."""

from dataclasses import dataclass
from typing import Literal

import numpy as np
import polars as pl

from episode_studio.events.arrays import Bools, Ints
from episode_studio.events.log import EventLog
from episode_studio.gui.timeline.lane_index import LaneIndex

Sort = Literal["name", "count", "first"]


@dataclass(frozen=True)
class LaneChoice:
    """What the user asked of the lanes. It names labels, so it outlives a change of log."""

    search: str = ""
    sort: Sort = "name"
    pinned: tuple[str, ...] = ()
    hidden: frozenset[str] = frozenset()
    compact: bool = False


@dataclass(frozen=True, eq=False)
class LaneNames:
    """A log's labels, ready for searching and sorting."""

    lowered: pl.Series
    natural_order: Ints

    @staticmethod
    def of(log: EventLog) -> "LaneNames":
        lowered = pl.Series(log.label_names, dtype=pl.String).str.to_lowercase()
        # Numbers are padded to one length, so that alarm 2 comes before alarm 10.
        padded = lowered.str.replace_all(r"([0-9]+)", "0" * 20 + "${1}")
        keys = padded.str.replace_all(r"0*([0-9]{20,})", "${1}")
        return LaneNames(lowered, keys.arg_sort().to_numpy().astype(np.int32))

    def matching(self, search: str) -> Bools:
        return self.lowered.str.contains(search.strip().lower(), literal=True).to_numpy()


@dataclass(frozen=True, eq=False)
class Lanes:
    """Labels from top to bottom: `pinned` of them, then the selection's up to `leading`."""

    labels: Ints
    pinned: int
    leading: int


def arrange(
    log: EventLog, names: LaneNames, index: LaneIndex, choice: LaneChoice, selected: list[int]
) -> Lanes:
    """Pinned and `selected` lanes always show; the rest if they match and have events."""
    pinned = _indexes(log, choice.pinned)
    leading = list(dict.fromkeys(pinned + selected))
    counts = index.counts
    wanted = names.matching(choice.search) & (counts > 0)
    wanted[leading + _indexes(log, tuple(choice.hidden))] = False
    rest = names.natural_order[wanted[names.natural_order]]
    if choice.sort != "name":
        keys = -counts[rest] if choice.sort == "count" else index.times[index.starts[rest]]
        rest = rest[np.argsort(keys, kind="stable")]
    return Lanes(np.concatenate([np.array(leading, np.int32), rest]), len(pinned), len(leading))


def _indexes(log: EventLog, names: tuple[str, ...]) -> list[int]:
    return [index for name in names if (index := log.label_index(name)) is not None]
