"""Which motif accounts for each frequent episode."""

from collections.abc import Sequence

import numpy as np

from episode_studio.analyses.summary.motif import Motif
from episode_studio.events.arrays import Ints
from episode_studio.job import Job
from episode_studio.mining.queries.recounting import counts_on
from episode_studio.mining.result import Result

NO_MOTIF = -1


def motifs_of_episodes(motifs: Sequence[Motif], result: Result, job: Job) -> Ints:
    """By node of the result, the row of a motif or `NO_MOTIF`.

    An episode is a motif's if at least half of its count is left when each motif's events are
    counted by themselves, and that motif's give the most.
    """
    tree = result.tree
    rows = np.full(len(tree), NO_MOTIF, np.int32)
    most, total = np.zeros(len(tree), np.int32), np.zeros(len(tree), np.int64)
    is_frequent = np.bincount(tree.label, minlength=len(result.log.label_names)) > 0
    for row, motif in enumerate(motifs):
        job.report("Sorting the episodes by motif", row / len(motifs))
        if is_frequent[motif.labels].any():
            held = np.zeros(len(result.log), np.bool_)
            held[motif.occurrences.events] = True
            counts = counts_on(result, result.log.subset(held), job)
            rows[counts > most] = row
            most, total = np.maximum(most, counts), total + counts
    return np.where(2 * total >= tree.count, rows, NO_MOTIF).astype(np.int32)
