"""Marks as JSON values, for projects and for recovery after a crash."""

from dataclasses import asdict, dataclass
from typing import Any

from episode_studio.errors import InputError
from episode_studio.model.marks import Marks
from episode_studio.model.pattern import Pattern, PatternKind
from episode_studio.saving.checked_json import Mismatch, from_plain


@dataclass(frozen=True)
class _Mark:
    kind: PatternKind
    steps: tuple[tuple[str, ...], ...]
    starred: bool = False
    note: str = ""
    name: str = ""


def marks_to_json(marks: Marks) -> list[dict[str, Any]]:
    """A value for `json.dumps`: one entry for each pattern that has a star, a note or a name."""
    return [
        asdict(_Mark(each.kind, each.steps, each in marks.stars, note, name))
        for each in marks.patterns
        for note, name in [(marks.notes.get(each, ""), marks.names.get(each, ""))]
    ]


def marks_from_json(value: object) -> Marks:
    """The marks in a value from `json.loads`; `InputError` if it is damaged."""
    try:
        marks = {_pattern(mark): mark for mark in from_plain(tuple[_Mark, ...], value, "marks")}
    except Mismatch as error:
        raise InputError(f"The stars and notes are damaged: {error}.") from error
    return Marks(
        frozenset(pattern for pattern, mark in marks.items() if mark.starred),
        {pattern: mark.note for pattern, mark in marks.items() if mark.note},
        {pattern: mark.name for pattern, mark in marks.items() if mark.name},
    )


def _pattern(mark: _Mark) -> Pattern:
    pattern = Pattern(mark.kind, mark.steps)
    # A motif's labels may stand in any order within a step; renaming puts them in the usual one.
    is_tidy = mark.kind == "motif" or pattern == pattern.renamed({})
    is_one_step = mark.kind != "parallel" or len(mark.steps) == 1
    if not (mark.steps and all(mark.steps) and is_tidy and is_one_step):
        raise Mismatch(f"the steps of a marked pattern do not fit its kind, {mark.kind}")
    return pattern
