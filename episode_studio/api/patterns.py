"""A pattern from the ways in which a script or a command can name one."""

from collections.abc import Iterable
from typing import Any

from episode_studio.errors import InputError
from episode_studio.events.log import EventLog
from episode_studio.model.pattern import Kind, Pattern, parse_pattern, pattern_of_steps
from episode_studio.options import listed

PatternLike = Pattern | str | Iterable[str | Iterable[str]]


def as_pattern(value: Any, kind: Kind, log: EventLog, *, strict: bool = True) -> Pattern:
    """From a text or a list of labels, or of itemsets. `strict` refuses a typing error in text."""
    if isinstance(value, Pattern):
        return value
    if isinstance(value, str):
        return parse_pattern(value, kind, log.label_names, strict=strict)
    steps = [[str(label) for label in listed(step)] for step in listed(value)]
    if value is None or not (steps and all(steps)):
        raise InputError("A pattern needs at least one label, and so does each of its steps.")
    return pattern_of_steps(kind, steps)
