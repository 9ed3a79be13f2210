"""Occurrences of any kind of finding, as events of a log."""

from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np
import polars as pl

from episode_studio.events.arrays import Ints, Longs
from episode_studio.events.log import EventLog


@dataclass(frozen=True, eq=False)
class Occurrences:
    """Occurrence i is `events[starts[i]:starts[i + 1]]`: one event or more, all of one case."""

    events: Ints  # positions in the log
    starts: Longs
    steps: Ints  # for each of `events`, the step of the pattern that it fills, from 0

    @staticmethod
    def of_rows(rows: Ints) -> "Occurrences":
        """From an array [occurrence, step] of events, with -1 where a step is absent."""
        present = rows >= 0
        starts = np.concatenate([[0], np.cumsum(present.sum(axis=1), dtype=np.int64)])
        steps = np.broadcast_to(np.arange(rows.shape[1], dtype=np.int32), rows.shape)
        return Occurrences(rows[present].astype(np.int32, copy=False), starts, steps[present])

    def __len__(self) -> int:
        return len(self.starts) - 1

    def __getitem__(self, index: int) -> Ints:
        return self.events[self.starts[index] : self.starts[index + 1]]

    @property
    def owners(self) -> Longs:
        """For each of `events`, the index of its occurrence."""
        return np.repeat(np.arange(len(self)), np.diff(self.starts))

    @property
    def firsts(self) -> Ints:
        """The earliest event of each occurrence."""
        return np.minimum.reduceat(self.events, self.starts[:-1])

    @property
    def lasts(self) -> Ints:
        """The latest event of each occurrence."""
        return np.maximum.reduceat(self.events, self.starts[:-1])

    def take(self, indexes: Ints | Longs) -> "Occurrences":
        sizes = np.diff(self.starts)[indexes]
        starts = np.concatenate([[0], np.cumsum(sizes)])
        places = np.arange(starts[-1]) + np.repeat(self.starts[indexes] - starts[:-1], sizes)
        return Occurrences(self.events[places], starts, self.steps[places])


def occurrence_table(log: EventLog, found: list[Occurrences], titles: pl.Series) -> pl.DataFrame:
    """The occurrences of several patterns: a row for each event, and where it came from."""

    def joined(parts: Iterable[Ints | Longs]) -> Longs:
        return np.concatenate([np.empty(0, np.int64), *parts])

    places = {
        "pattern": titles.gather(np.repeat(np.arange(len(found)), [len(f.events) for f in found])),
        "occurrence": joined(each.owners for each in found) + 1,
        "step": joined(each.steps for each in found) + 1,
    }
    return pl.DataFrame(places).hstack(log.describe(joined(each.events for each in found)))
