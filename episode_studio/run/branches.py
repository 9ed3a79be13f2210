"""The rule tree as a table."""

from dataclasses import replace

import numpy as np
import polars as pl

from episode_studio.job import Job
from episode_studio.mining.queries.label_search import matching
from episode_studio.mining.result import Result
from episode_studio.mining.rules import find_rules
from episode_studio.model.settings import Quality


def branch_table(
    result: Result, quality: Quality, search: str, backward: bool, job: Job
) -> pl.DataFrame:
    """A row for each rule, under its start or, if `backward`, its outcome.

    `share` is the rule's count over that of its start or outcome; the threshold for conf applies
    to it. `depth` is the number of events that the rule adds.
    """
    rules, tree = find_rules(result, replace(quality, min_conf=None), job), result.tree
    tops = rules.post if backward else rules.pre
    shares = tree.count[rules.whole] / tree.counts_at(tops)
    rows = np.flatnonzero(
        (shares >= (quality.min_conf or 0)) & matching(result, search)[rules.whole]
    )
    rows = rows[np.lexsort((-shares[rows], tops[rows], -tree.count[tops[rows]]))]
    tops, wholes = tops[rows], rules.whole[rows]
    return pl.DataFrame(
        {
            "outcome" if backward else "start": result.texts(tops),
            "pattern": result.texts(wholes),
            "depth": tree.size[wholes] - tree.size[tops],
            result.count_name: tree.count[wholes],
            "share": shares[rows],
        }
    )
