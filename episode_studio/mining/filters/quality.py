"""Filters a result at once, without mining again: Q_f, then maximal or closed, then shape."""

import numpy as np

from episode_studio.errors import InputError
from episode_studio.events.arrays import Bools, Ints
from episode_studio.job import Job
from episode_studio.mining.filters.conditions import parse_condition
from episode_studio.mining.filters.maximal import closed, maximal
from episode_studio.mining.measures.indexes import index_names
from episode_studio.mining.plan import Plan
from episode_studio.mining.result import Columns, Result
from episode_studio.model.settings import CHANCE_COLUMNS, SIGNIFICANCE_LEVEL, Quality, Shape


def thresholds_of(quality: Quality) -> dict[str, float]:
    given = {"conf": quality.min_conf, "coh": quality.min_coh, "conf_b": quality.min_conf_b}
    return {name: value for name, value in given.items() if value is not None}


def needs_chance(quality: Quality) -> bool:
    """Whether the quality refers to a column that only the test against chance gives."""
    names = parse_condition(quality.where).names if quality.where else ()
    return quality.significant or any(name in CHANCE_COLUMNS for name in names)


def check_quality(plan: Plan, quality: Quality) -> None:
    """Refuse a quality that no result of this plan could be held to."""
    for name, value in thresholds_of(quality).items():
        if not 0 <= value <= 1:
            raise InputError(f"The threshold for {name} must be from 0 to 1; got {value}.")
    if quality.closed and plan.kind != "sequences":
        raise InputError("Closed patterns exist only for sequences over cases.")
    names = [*thresholds_of(quality), *(["p"] if quality.significant else [])]
    names += parse_condition(quality.where).names if quality.where else []
    known = ["fr", "sup", "size", *index_names(plan)]
    for name in names:
        if name in known or (name in CHANCE_COLUMNS and plan.kind == "serial"):
            continue
        what = "test against chance" if name in CHANCE_COLUMNS else name
        if plan.kind == "parallel":
            raise InputError(f"Parallel episodes have no {what}: their counts can rise with size.")
        if plan.kind == "sequences":
            raise InputError(f"Sequences over cases have no {what}.")
        way = "a minimum gap" if plan.counting == "non-redundant" else f"{plan.counting} counting"
        raise InputError(f"There is no {what} with {way}.")


def passing(result: Result, quality: Quality) -> Bools:
    """By node, whether it was found and passes Q_f."""
    check_quality(result.plan, quality)
    if needs_chance(quality) and "p" not in result.columns:
        raise InputError("This result has not been tested against chance.")
    return result.wanted & meets(result.columns, quality)


def meets(columns: Columns, quality: Quality) -> Bools:
    passes = np.ones(len(columns["size"]), np.bool_)
    if tests := [columns[name] >= value for name, value in thresholds_of(quality).items()]:
        passes &= np.any(tests, axis=0) if quality.any else np.all(tests, axis=0)
    if quality.where:
        count = columns["fr"] if "fr" in columns else columns["sup"]
        passes &= parse_condition(quality.where).holds(columns | {"fr": count, "sup": count})
    if quality.significant:
        passes &= columns["p"] <= SIGNIFICANCE_LEVEL
    return passes


def selected(result: Result, quality: Quality, job: Job) -> Bools:
    """By node, whether it passes Q_f and is then maximal or closed, if that is asked."""
    chosen = passing(result, quality)
    if quality.closed:
        chosen &= closed(result.tree, result.wanted, result.plan.k is not None, job)
    return maximal(result.tree, chosen, job) if quality.maximal else chosen


def select(result: Result, quality: Quality, job: Job | None = None) -> Ints:
    """The selected nodes, most frequent first."""
    return by_count(result, np.flatnonzero(selected(result, quality, job or Job())))


def by_count(result: Result, nodes: np.ndarray) -> Ints:
    """The nodes from the highest count down; equal counts keep the tree's order."""
    keys = np.sort(-result.tree.count[nodes].astype(np.int64) << 32 | nodes)
    return keys.astype(np.int32)


def by_strength(result: Result, nodes: Ints) -> Ints:
    """The same nodes with long, frequent, reliable chains first, and single events last."""
    tree = result.tree
    strength = tree.count[nodes] * (tree.size[nodes] - 1.0)
    for name in ("conf", "coh"):
        if name in result.columns:
            strength *= np.nan_to_num(result.columns[name][nodes], nan=1.0)
    # Else a chattering label would fill the top with ever longer runs of itself.
    strength /= np.where(tree.repeats[nodes], tree.size[nodes], 1)
    return nodes[np.argsort(-strength, kind="stable")]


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
        nodes = nodes[tree.with_descendants(is_label(shape.starts_with) & (tree.size == 1))[nodes]]
    if shape.ends_with is not None:
        nodes = nodes[is_label(shape.ends_with)[nodes]]
    if shape.no_repeats:
        nodes = nodes[~tree.repeats[nodes]]
    return nodes
