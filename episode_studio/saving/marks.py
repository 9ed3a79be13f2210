"""Stars and notes as JSON values, for projects and for recovery after a crash."""

from collections.abc import Mapping, Set
from dataclasses import asdict, dataclass
from typing import Any

from episode_studio.errors import InputError
from episode_studio.model.pattern import Pattern, PatternKind
from episode_studio.saving.checked_json import Mismatch, from_plain


@dataclass(frozen=True)
class _Mark:
    kind: PatternKind
    steps: tuple[tuple[str, ...], ...]
    starred: bool = False
    note: str = ""


def marks_to_json(stars: Set[Pattern], notes: Mapping[Pattern, str]) -> list[dict[str, Any]]:
    """A value for `json.dumps`: one entry for each pattern that has a star or a note."""
    patterns = sorted({*stars, *notes}, key=lambda pattern: (pattern.kind, pattern.steps))
    return [
        asdict(_Mark(pattern.kind, pattern.steps, pattern in stars, notes.get(pattern, "")))
        for pattern in patterns
    ]


def marks_from_json(value: object) -> tuple[frozenset[Pattern], dict[Pattern, str]]:
    """The stars and the notes in a value from `json.loads`; `InputError` if it is damaged."""
    try:
        marks = {_pattern(mark): mark for mark in from_plain(tuple[_Mark, ...], value, "marks")}
    except Mismatch as error:
        raise InputError(f"The stars and notes are damaged: {error}.") from error
    return (
        frozenset(pattern for pattern, mark in marks.items() if mark.starred),
        {pattern: mark.note for pattern, mark in marks.items() if mark.note},
    )


def _pattern(mark: _Mark) -> Pattern:
    pattern = Pattern(mark.kind, mark.steps)
    if mark.kind == "sequences":
        proper = tuple(tuple(sorted(set(step))) for step in mark.steps)
    else:
        proper = Pattern.of(mark.kind, pattern.labels).steps
    if not (mark.steps and all(mark.steps) and mark.steps == proper):
        raise Mismatch(f"the steps of a marked pattern do not fit its kind, {mark.kind}")
    return pattern
