"""Answers for any one pattern: its counts, its occurrences, and why the table lacks it."""

import math
from typing import NamedTuple

import numpy as np

from episode_studio.events.arrays import Bools, Ints
from episode_studio.job import Job
from episode_studio.mining.chance.significance import chance_columns
from episode_studio.mining.filters.quality import by_count, meets, narrow, selected, thresholds_of
from episode_studio.mining.measures.indexes import columns_of
from episode_studio.mining.notices import threshold_name
from episode_studio.mining.queries.occurrences import counted_parts, find_occurrences
from episode_studio.mining.result import Result, items_of
from episode_studio.model.pattern import Pattern
from episode_studio.model.settings import Quality, Shape


class Answer(NamedTuple):
    pattern: Pattern
    values: dict[str, float]  # under the names of the result's columns
    occurrences: Ints
    reason: str | None  # why it is not among the selected patterns


def ask(result: Result, quality: Quality, pattern: Pattern, job: Job | None = None) -> Answer:
    job = job or Job()
    occurrences = find_occurrences(result, pattern, job)
    node = result.find(pattern)
    if node is not None:
        reason = _why_not_selected(result, quality, node, job)
        return Answer(pattern, result.values(node), occurrences, reason)
    values = dict.fromkeys(result.columns, math.nan)
    values |= {"size": len(pattern), result.count_name: len(occurrences)}
    absent = [name for name in pattern.labels if result.log.label_index(name) is None]
    if absent:
        return Answer(pattern, values, occurrences, f"The log has no event {absent[0]!r}.")
    if result.has_rules:
        values |= _indexes(result, pattern, job)
    return Answer(pattern, values, occurrences, _why_not_found(result, pattern, len(occurrences)))


def _indexes(result: Result, pattern: Pattern, job: Job) -> dict[str, float]:
    parts, node = counted_parts(result.track, items_of(result.log, pattern), job)
    columns = columns_of(result.track, parts, np.arange(len(parts)) == node, job)
    if "p" in result.columns:
        columns |= chance_columns(result.track, parts, result.search.seed, job)
    job.check()
    return {name: column[node].item() for name, column in columns.items()}


def _why_not_found(result: Result, pattern: Pattern, count: int) -> str:
    search, plan, labels = result.search, result.plan, pattern.labels
    if count == 0:
        return "It never occurs."
    if count < plan.min_count:
        found = f"Its {result.count_name} is {count:,}"
        if search.top is not None:
            return f"{found}, and the top {search.top:,} all reach {plan.min_count:,}."
        return f"{found}, below {threshold_name(search)} = {plan.min_count:,}."
    if len(labels) > plan.max_size:
        return f"It has {len(labels)} events, and the max size is {plan.max_size}."
    if len(labels) < search.min_size:
        return f"The search was for patterns of {search.min_size} events or more."
    if search.starts_with not in (None, labels[0]):
        return f"The search was for patterns that start with {search.starts_with}."
    if search.ends_with not in (None, labels[-1]):
        return f"The search was for patterns that end with {search.ends_with}."
    if search.no_repeats and len(set(labels)) < len(labels):
        return "The search was for patterns with no repeated label."
    if not result.complete:
        return "The search was cut short before it got there."
    return f"One of its labels is itself below {threshold_name(search)} = {plan.min_count:,}."


def _why_not_selected(result: Result, quality: Quality, node: int, job: Job) -> str | None:
    chosen = selected(result, quality, job)
    if chosen[node]:
        return None
    values = result.values(node)
    own = {name: column[node : node + 1] for name, column in result.columns.items()}
    if quality.where and not meets(own, Quality(where=quality.where))[0]:
        return f"It fails the condition {quality.where}."
    if len(result.pattern(node).steps) == 1 and not meets(own, quality)[0]:
        return "With a single step it has no indexes, so it fails any threshold."
    if quality.significant and not meets(own, Quality(significant=True))[0]:
        return f"It is not significant: p = {values['p']:.2g}."
    if not meets(own, quality)[0]:
        failed = [
            f"{name} is {values[name]:.3g}, below {threshold:g}"
            for name, threshold in thresholds_of(quality).items()
            if not values[name] >= threshold
        ]
        return f"Its {' and its '.join(failed)}."
    if quality.maximal and (longer := _container(result, node, chosen)):
        return f"It is not maximal: it is contained in {longer}."
    as_frequent = result.wanted & (result.tree.count == result.tree.count[node])
    return f"It is not closed: {_container(result, node, as_frequent)} is in as many cases."


def _container(result: Result, node: int, among: Bools) -> Pattern | None:
    """The most frequent of these patterns that is longer than the node's and contains it."""
    pattern = result.pattern(node)
    shape = Shape(min_size=len(pattern) + 1, contains=tuple(set(pattern.labels)))
    longer = map(result.pattern, narrow(result, by_count(result, np.flatnonzero(among)), shape))
    return next((each for each in longer if each.contains(pattern)), None)
