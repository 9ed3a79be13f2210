"""Answers for any one pattern: its counts, its occurrences, and why the table lacks it."""

import math
from typing import NamedTuple

import numpy as np

from episode_studio.events.arrays import Bools, Ints
from episode_studio.job import Job
from episode_studio.mining.chance.significance import chance_columns
from episode_studio.mining.filters.quality import meets, narrow, selected, thresholds_of
from episode_studio.mining.measures.indexes import columns_of
from episode_studio.mining.queries.occurrences import counted_parts, find_occurrences
from episode_studio.mining.queries.sentences import rule_sentence, sentence
from episode_studio.mining.result import Result, items_of
from episode_studio.model.pattern import Pattern, Rule
from episode_studio.model.settings import Quality, Shape


class Answer(NamedTuple):
    pattern: Pattern
    values: dict[str, float]  # under the names of the result's columns
    occurrences: Ints
    reason: str | None  # why it is not among the selected patterns
    sentence: str


def ask(
    result: Result,
    quality: Quality,
    pattern: Pattern,
    job: Job | None = None,
    *,
    shape: Shape | None = None,
) -> Answer:
    job = job or Job()
    occurrences = find_occurrences(result, pattern, job)
    values = values_of(result, pattern, job)
    if (node := result.find(pattern)) is None:
        reason: str | None = _why_not_found(result, pattern, len(occurrences))
    else:
        reason = _why_not_selected(result, quality, node, job)
        if reason is None and shape and not len(narrow(result, np.array([node]), shape)):
            reason = "It passes, but the table's filters hide it."
    return Answer(pattern, values, occurrences, reason, sentence(result, pattern, values, job))


def values_of(result: Result, pattern: Pattern, job: Job | None = None) -> dict[str, float]:
    """The pattern's row under the result's columns, counted afresh if the result lacks it."""
    if (node := result.find(pattern)) is not None:
        return result.values(node)
    job = job or Job()
    values = dict.fromkeys(result.columns, math.nan)
    values |= {"size": len(pattern), result.count_name: len(find_occurrences(result, pattern, job))}
    if result.has_rules and None not in map(result.log.label_index, pattern.labels):
        values |= _indexes(result, pattern, job)
    return values


def describe(
    result: Result, pattern: Pattern, rule: Rule | None = None, job: Job | None = None
) -> tuple[str, dict[str, float]]:
    """The sentence and the values of a pattern, or of a rule that cuts it."""
    values = values_of(result, pattern, job)
    if rule is None:
        return sentence(result, pattern, values, job), values
    before = len(find_occurrences(result, rule.pre, job))
    values["conf"] = values[result.count_name] / before if before else math.nan
    return rule_sentence(result, rule, job), values


def _indexes(result: Result, pattern: Pattern, job: Job) -> dict[str, float]:
    parts, node = counted_parts(result.indexed, items_of(result.log, pattern), job)
    columns = columns_of(result.indexed, parts, np.arange(len(parts)) == node, job)
    if "p" in result.columns and not parts.joins.any():
        columns |= chance_columns(result.indexed, parts, result.search.seed, job)
    job.check()
    return {name: column[node].item() for name, column in columns.items()}


def _why_not_found(result: Result, pattern: Pattern, count: int) -> str:
    search, resolved, labels = result.search, result.resolved, pattern.labels
    if absent := [name for name in labels if result.log.label_index(name) is None]:
        return f"The log has no event {absent[0]!r}."
    if count == 0:
        if (
            len(pattern.steps) < len(labels)
            and resolved.kind != "parallel"
            and result.log.ties == "row-order"
        ):
            return "It never occurs: with ties in row order, no two events are simultaneous."
        return "It never occurs."
    if resolved.kind == "serial" and len(pattern.steps) < len(labels):
        return "Mining lists only the episodes that have one event in each step."
    if count < resolved.min_count:
        found = f"Its {result.count_name} is {count:,}"
        if search.top is not None:
            return f"{found}, and the top {search.top:,} all reach {resolved.min_count:,}."
        return f"{found}, below {result.threshold_name} = {resolved.min_count:,}."
    if len(labels) > resolved.max_size:
        return f"It has {len(labels)} events, and the max size is {resolved.max_size}."
    if len(labels) < search.min_size:
        return f"The search was for patterns of {search.min_size} events or more."
    if search.starts_with not in (None, *pattern.steps[0]):
        return f"The search was for patterns that start with {search.starts_with}."
    if search.ends_with not in (None, *pattern.steps[-1]):
        return f"The search was for patterns that end with {search.ends_with}."
    if search.no_repeats and len(set(labels)) < len(labels):
        return "The search was for patterns with no repeated label."
    if not result.complete:
        return "The search was cut short before it got there."
    return f"One of its labels is itself below {result.threshold_name} = {resolved.min_count:,}."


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
            f"{name} is {_below(values[name], threshold)}, below {threshold:.15g}"
            for name, threshold in thresholds_of(quality).items()
            if values[name] < threshold
        ]
        if not failed:
            return "Mining was cancelled before its indexes were worked out."
        return f"Its {' and its '.join(failed)}."
    if quality.maximal and (longer := _container(result, node, chosen)):
        return f"It is not maximal: it is contained in {longer}."
    as_frequent = result.is_found & (result.tree.count == result.tree.count[node])
    return f"It is not closed: {_container(result, node, as_frequent)} is in as many cases."


def _below(value: float, threshold: float) -> str:
    """Three digits, or as many more as keep it below the threshold."""
    texts = (f"{value:.{digits}g}" for digits in range(3, 18))
    return next(text for text in texts if float(text) < threshold)


def _container(result: Result, node: int, among: Bools) -> Pattern | None:
    """The most frequent of these patterns that is longer than the node's and contains it."""
    pattern = result.pattern(node)
    shape = Shape(min_size=len(pattern) + 1, contains=tuple(set(pattern.labels)))
    longer = map(result.pattern, narrow(result, result.by_count(np.flatnonzero(among)), shape))
    return next((each for each in longer if each.contains(pattern)), None)
