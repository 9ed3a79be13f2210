"""Why a list of patterns or of rules has no rows, and which setting would give it some."""

from collections.abc import Callable, Sequence
from dataclasses import fields, replace
from typing import Any, TypeVar

from episode_studio.job import Job
from episode_studio.mining.filters.quality import narrow, select
from episode_studio.mining.queries.label_search import labels_meant, matching
from episode_studio.mining.queries.occurrences import find_occurrences
from episode_studio.mining.result import Result
from episode_studio.mining.rules import find_rules
from episode_studio.mining.tree import ROOT
from episode_studio.model.pattern import Pattern, unknown_label
from episode_studio.model.settings import Quality, Shape
from episode_studio.wording import setting

Filter = TypeVar("Filter", Quality, Shape)


def why_no_patterns(result: Result, quality: Quality, shape: Shape, job: Job | None = None) -> str:
    """Empty if some pattern passes both filters."""
    if len(result) == 0:
        return " ".join(result.notices)
    if len(narrow(result, select(result, quality, job), shape)):
        return ""
    for label in (*shape.contains, shape.starts_with, shape.ends_with):
        if label is not None and (reason := _why_label_is_absent(result, label, [label], job)):
            return reason
    fitting = narrow(result, result.nodes, shape)
    if len(fitting) == 0:
        remedy = _remedy(shape, lambda other: len(narrow(result, result.nodes, other)) > 0)
        return f"No pattern that was found fits the filters. {remedy}"
    remedy = _remedy(
        quality, lambda other: len(narrow(result, select(result, other, job), shape)) > 0
    )
    return f"No pattern{' that fits the filters' * (shape != Shape())} passes. {remedy}"


def why_no_rules(result: Result, quality: Quality, search: str = "", job: Job | None = None) -> str:
    """Empty if some rule passes and has the words of the search."""
    if not result.has_rules:
        return "Parallel episodes have no rules. Mine serial ones to see them."
    matches = matching(result, search)

    def has_rows(other: Quality) -> bool:
        return bool(matches[find_rules(result, other, job).whole].any())

    if has_rows(quality):
        return ""
    for word, labels in labels_meant(search, result.log.label_names).items():
        if reason := _why_label_is_absent(result, word, labels, job):
            return reason
    which = " that fits the search" if search else ""
    if not (matches & result.is_found & (result.tree.prefix != ROOT)).any():
        return f"No pattern of two steps{which} was found. {_how_to_find_more(result)}"
    return f"No rule{which} passes. {_remedy(quality, has_rows)}"


def _why_label_is_absent(result: Result, word: str, labels: Sequence[str], job: Job | None) -> str:
    """Empty unless the labels that the word may mean are all unknown, or all too rare."""
    log, threshold = result.log, result.resolved.min_count
    if not labels or log.label_index(labels[0]) is None:
        return str(unknown_label(word, log.label_names))
    counts = {}
    for label in labels:
        counts[label] = len(find_occurrences(result, Pattern.of(result.search.kind, [label]), job))
        if counts[label] >= threshold:
            return ""
    best = max(counts, key=counts.__getitem__)
    which = best if len(labels) == 1 else f"{best}, the commonest event with {word!r},"
    return (
        f"{which} has {result.count_name} {counts[best]:,}, and a pattern needs {threshold:,}. "
        f"{_how_to_find_more(result, wider=False)}"
    )


def _how_to_find_more(result: Result, *, wider: bool = True) -> str:
    search = result.search
    remedies = [
        f"a higher {setting('top')}" if search.top else f"a lower {setting(result.threshold_name)}"
    ]
    if wider:
        if not result.complete:
            return "The search was cut short."
        if result.resolved.max_size == 1:
            return f"Mine again with a larger {setting('max_size')}."
        remedies += [
            f"a larger {setting(name)}" for name in ("k", "max_span") if getattr(search, name)
        ]
        constraints = ("min_gap", "starts_with", "ends_with", "no_repeats")
        remedies += [f"without {setting(name)}" for name in constraints if getattr(search, name)]
    return f"Mine again with {' or '.join(remedies)}."


def _remedy(given: Filter, has_rows: Callable[[Filter], bool]) -> str:
    """Names the settings of which any one is in the way alone, or else all that are set."""
    defaults: dict[str, Any] = {
        field.name: field.default
        for field in fields(given)
        if getattr(given, field.name) != field.default and field.name != "any"
    }
    alone = [name for name, value in defaults.items() if has_rows(replace(given, **{name: value}))]
    prefix = "show_" if isinstance(given, Shape) else ""
    names = (" or " if alone else " and ").join(
        setting(prefix + each) for each in alone or defaults
    )
    return f"Loosen or clear {names}."
