"""The columns of a result: the count, and those indexes that exist for the way of counting."""

import numpy as np

from episode_studio.events.arrays import Bools, Floats, Ints
from episode_studio.job import Job
from episode_studio.mining.counting import COUNTINGS
from episode_studio.mining.measures.cohesion import cohesion
from episode_studio.mining.plan import Plan
from episode_studio.mining.result import Columns
from episode_studio.mining.track import Track
from episode_studio.mining.tree import Tree


def index_names(plan: Plan) -> tuple[str, ...]:
    if plan.kind == "parallel":
        return ()
    names = COUNTINGS[plan.counting].indexes
    return names if plan.min_gap is None else tuple(name for name in names if name != "coh")


def columns_of(track: Track, tree: Tree, wanted: Bools, job: Job) -> Columns:
    columns: Columns = {
        "size": tree.size,
        "sup" if track.plan.kind == "sequences" else "fr": tree.count,
    }
    for name in index_names(track.plan):
        if name == "coh":
            columns[name] = cohesion(track, tree, np.flatnonzero(wanted).astype(np.int32), job)
        else:
            columns[name] = share_of(tree, tree.prefix if name == "conf" else tree.suffix)
    return columns


def share_of(tree: Tree, parts: Ints) -> Floats:
    """Each count over that of a part of its pattern; NaN for a part that is ROOT or MISSING."""
    with np.errstate(invalid="ignore"):
        return tree.count / tree.counts_at(parts)
