"""Filters a result at once, without mining again: Q_f, then maximal or closed, then shape."""

from dataclasses import replace

import numpy as np

from episode_studio.errors import InputError
from episode_studio.events.arrays import Bools, Ints
from episode_studio.job import Job
from episode_studio.mining.filters.conditions import parse_condition
from episode_studio.mining.filters.maximal import closed, maximal
from episode_studio.mining.resolved_search import ResolvedSearch
from episode_studio.mining.result import Columns, Result
from episode_studio.mining.tree import ROOT
from episode_studio.model.columns import COLUMNS
from episode_studio.model.kinds import COUNT_NAMES, method_of, why_no_column, why_not
from episode_studio.model.settings import CHANCE_COLUMNS, SIGNIFICANCE_LEVEL, Quality, Search, Shape


def thresholds_of(quality: Quality) -> dict[str, float]:
    """By column, the least value that the quality asks for."""
    given = {name: getattr(quality, f"min_{name}", None) for name in COLUMNS}
    return {name: value for name, value in given.items() if value is not None}


def _names_in_condition(quality: Quality) -> frozenset[str]:
    return parse_condition(quality.where).names if quality.where else frozenset()


def needs_chance(quality: Quality, search: Search | None = None) -> bool:
    """Whether the quality refers to a column that only the test against chance gives."""
    own = () if search is None else method_of(search).rule_columns
    names = _names_in_condition(quality).difference(own)
    return quality.significant or not names.isdisjoint(CHANCE_COLUMNS)


def check_quality(resolved: ResolvedSearch, quality: Quality, *, rules: bool = False) -> None:
    """Refuse a quality that the patterns of this search, or their rules, cannot be held to."""
    thresholds = thresholds_of(quality)
    for name, value in thresholds.items():
        if not 0 <= value <= 1:
            raise InputError(f"The threshold for {name} must be from 0 to 1; got {value}.")
    keywords = [f"min_{name}" for name in thresholds]
    keywords += [name for name in ("closed", "significant") if getattr(quality, name)]
    names = _names_in_condition(quality).difference(resolved.method.rule_columns if rules else ())
    reasons = [why_not(resolved.search, keyword) for keyword in keywords]
    reasons += [why_no_column(resolved.search, name) for name in sorted(names)]
    for reason in filter(None, reasons):
        raise InputError(reason)


def passing(result: Result, quality: Quality, *, rules: bool = False) -> Bools:
    """By node, whether it was found and passes Q_f.

    With `rules`, whether a rule that cuts it could pass, given the right values of its own.
    """
    check_quality(result.resolved, quality, rules=rules)
    if needs_chance(quality, result.search) and "p" not in result.columns:
        raise InputError("This result has not been tested against chance.")
    if not rules:
        return result.is_found & meets(result.columns, quality)
    passes = result.is_found & meets(result.columns, replace(quality, min_conf=None, where=None))
    if quality.where:
        condition, own = parse_condition(quality.where), result.resolved.method.rule_columns
        columns = with_both_counts(result.columns)
        if condition.names.isdisjoint(own):
            return passes & condition.holds(columns)
        return passes & condition.may_hold(columns, own)
    return passes


def with_both_counts(columns: Columns) -> Columns:
    """The columns, with the count under each name that a condition may use for it."""
    count = next(columns[name] for name in COUNT_NAMES if name in columns)
    return columns | dict.fromkeys(COUNT_NAMES, count)


def meets(columns: Columns, quality: Quality) -> Bools:
    passes = np.ones(len(columns["size"]), np.bool_)
    if tests := [columns[name] >= value for name, value in thresholds_of(quality).items()]:
        passes &= np.any(tests, axis=0) if quality.any else np.all(tests, axis=0)
    if quality.where:
        passes &= parse_condition(quality.where).holds(with_both_counts(columns))
    if quality.significant:
        passes &= columns["p"] <= SIGNIFICANCE_LEVEL
    return passes


def selected(result: Result, quality: Quality, job: Job, *, rules: bool = False) -> Bools:
    """By node, whether it passes Q_f and is then maximal or closed, if that is asked."""
    chosen = passing(result, quality, rules=rules)
    if quality.closed:
        chosen &= closed(result.tree, result.is_found, result.resolved.k is not None, job)
    return maximal(result.tree, chosen, job) if quality.maximal else chosen


def select(result: Result, quality: Quality, job: Job | None = None) -> Ints:
    """The selected nodes, most frequent first."""
    return result.by_count(np.flatnonzero(selected(result, quality, job or Job())))


def narrow(result: Result, nodes: Ints, shape: Shape) -> Ints:
    """Those of the nodes that have the shape, in the same order."""
    tree = result.tree
    sizes = tree.size[nodes]
    nodes = nodes[(sizes >= shape.min_size) & (sizes <= (shape.max_size or tree.depth))]

    def is_label(name: str) -> Bools:
        label = result.log.label_index(name)
        return np.asarray(tree.label == (-1 if label is None else label))

    for name in shape.contains:
        nodes = nodes[tree.with_descendants(is_label(name))[nodes]]
    if shape.starts_with is not None:
        in_first_step = is_label(shape.starts_with) & (tree.prefix == ROOT)
        nodes = nodes[tree.with_descendants(in_first_step)[nodes]]
    if shape.ends_with is not None:
        nodes = nodes[tree.with_rest_of_step(is_label(shape.ends_with))[nodes]]
    if shape.no_repeats:
        nodes = nodes[~tree.repeats[nodes]]
    return nodes
