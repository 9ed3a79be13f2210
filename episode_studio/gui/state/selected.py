"""One selected finding, with all that the timeline and the inspector show of it."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import TYPE_CHECKING

import numpy as np

from episode_studio.events.arrays import Ints
from episode_studio.events.occurrences import Occurrences
from episode_studio.job import Job
from episode_studio.model.columns import COLUMNS, Column
from episode_studio.model.pattern import Pattern, Rule

if TYPE_CHECKING:
    from episode_studio.mining.result import Result


@dataclass(frozen=True, eq=False)
class Selected:
    name: str
    occurrences: Occurrences  # in the state's log
    steps: tuple[tuple[str, ...], ...]  # the labels of each step that `occurrences` numbers
    pattern: Pattern | None = None  # takes its star, note and name
    sentence: str = ""
    values: Mapping[Column, str] = field(default_factory=dict)  # as they are written
    k: int | None = None  # the largest gap that its counting allowed
    exceptions: Mapping[str, Occurrences] = field(default_factory=dict)  # a rule's, by kind
    colour: int | None = None  # the number of its series colour, if not its place in the selection

    @property
    def labels(self) -> tuple[str, ...]:
        return tuple(label for step in self.steps for label in step)

    @property
    def step_names(self) -> list[str]:
        return [str(Pattern("sequences", (step,))) for step in self.steps]

    @property
    def is_ordered(self) -> bool:
        return self.pattern is None or self.pattern.kind != "parallel"


def locate(
    result: Result, patterns: Sequence[Pattern], rule: Rule | None, job: Job
) -> list[Selected]:
    """The patterns as the result counts them. Only the first gets its sentence and its values."""
    # The miner is not loaded at start-up.
    from episode_studio.mining.queries.asking import describe
    from episode_studio.mining.queries.occurrences import find_occurrences
    from episode_studio.mining.queries.rule_exceptions import find_exceptions

    first, *others = (_selected(result, p, find_occurrences(result, p, job)) for p in patterns)
    sentence, numbers = describe(result, patterns[0], rule, job)
    known = [COLUMNS[name] for name, value in numbers.items() if not np.isnan(value)]
    values = {each: each.text(numbers, result.log.clock) for each in known if each.name != "size"}
    first = replace(first, sentence=sentence, values=values)
    if rule is not None:
        found = find_exceptions(result, rule, job)
        exceptions = {
            kind: _selected(result, rule.pre, getattr(found, kind)).occurrences
            for kind in ("not_followed", "already_counted")
        }
        first = replace(first, name=str(rule), exceptions=exceptions)
    return [first, *others]


def _selected(result: Result, pattern: Pattern, rows: Ints) -> Selected:
    """Each label of a parallel episode is a step of its own, so that it can be aligned on."""
    found, steps = Occurrences.of_rows(rows), pattern.steps
    if pattern.kind == "parallel":
        steps = tuple((label,) for label in pattern.labels)
        numbers = np.argsort(result.log.labels[rows], kind="stable").argsort().ravel()
    else:
        numbers = np.repeat(np.arange(len(steps)), [len(step) for step in steps])[found.steps]
    found = replace(found, steps=numbers.astype(np.int32))
    return Selected(str(pattern), found, steps, pattern, k=result.resolved.k)
