"""Which patterns an event takes part in."""

from dataclasses import replace

import numpy as np

from episode_studio.events.arrays import Ints
from episode_studio.job import Job
from episode_studio.mining.counting import COUNTINGS
from episode_studio.mining.filters.quality import narrow
from episode_studio.mining.indexed_log import IndexedLog
from episode_studio.mining.queries.occurrences import find_occurrences, occurrences_on
from episode_studio.mining.result import Result
from episode_studio.mining.search.searcher import recount
from episode_studio.model.settings import Shape


def patterns_at(
    result: Result, nodes: Ints, event: int, job: Job | None = None, most: int | None = None
) -> Ints:
    """The first `most` of the nodes whose counted occurrences hold the event."""
    job = job or Job()
    log, tree = result.log, result.tree
    nodes = narrow(result, nodes, Shape(contains=(log.label_names[log.labels[event]],)))
    begin, end = _unbroken_part(result, event)
    # The same labels, so that the tree's nodes keep their meaning.
    nearby = replace(
        log,
        times=log.times[begin:end],
        labels=log.labels[begin:end],
        rows=log.rows[begin:end],
        case_starts=np.array([0, end - begin]),
    )
    indexed = IndexedLog(nearby, result.resolved)
    if result.has_rules:
        nodes = nodes[recount(indexed, tree, job)[nodes] > 0]
    else:
        present = nearby.label_counts > 0
        nodes = nodes[~tree.with_descendants(~present[tree.label])[nodes]]

    holding: list[int] = []
    may_be_capped = result.has_rules and COUNTINGS[result.resolved.counting].is_capped
    for node in nodes.tolist():
        job.check()
        if len(holding) == most:
            break
        pattern = result.pattern(node)
        if event - begin not in occurrences_on(indexed, pattern, job, int(tree.count[node])):
            continue
        # The cap drops the last occurrences of the whole log, which this part cannot see.
        is_certain = not (may_be_capped and tree.repeats[node] and len(nearby) < len(log))
        if is_certain or event in find_occurrences(result, pattern, job):
            holding.append(node)
    return np.array(holding, np.int32)


def _unbroken_part(result: Result, event: int) -> tuple[int, int]:
    """The events around this one up to the nearest gaps that no occurrence can cross."""
    over_cases = result.search.kind == "sequences"
    ends = result.log.case_starts[1:] if over_cases else result.indexed.unbroken_ends
    place = int(np.searchsorted(ends, event, side="right"))
    return int(ends[place - 1]) if place else 0, int(ends[place])
