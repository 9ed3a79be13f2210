"""What a column is like, by itself. Each role gives its own weights to the same traits."""

import math
from collections import Counter

import numpy as np

from episode_studio.reading.pairing import are_states
from episode_studio.reading.roles import clues
from episode_studio.reading.roles.evidence import ALWAYS, Profile
from episode_studio.reading.times.date_spellings import MONTH_CALLED, WEEKDAYS

Clues = dict[str, float]  # by name; most run from 0 to 1

_WORDS = {
    "an id": clues.ID_WORDS,
    "a state": clues.STATE_WORDS,
    "an end": clues.END_WORDS,
    "a measure": clues.OTHER_WORDS - clues.END_WORDS,
    "a circumstance": clues.CIRCUMSTANCE_WORDS,
    "a remark": clues.REMARK_WORDS,
}
_SHAPES = {
    "days or months": f"(?i)^(({WEEKDAYS})[a-z]*|{'|'.join(MONTH_CALLED)})$",
    "keys": r"^(?=.*[0-9])[0-9a-fA-F-]{12,}$|^[0-9]+(\.[0-9]+){3}$",
    "long numbers": r"^[0-9]{4}[0-9.]*$",
    "zeros": r"^0(\.0+)?$",
}


def traits_of(column: Profile) -> Clues:
    if not column.traits:
        traits = _of_heading(column) | _of_cells(column) | _of_order(column)
        column.traits = {name: float(value) for name, value in traits.items()}
    return dict(column.traits)


def _of_heading(column: Profile) -> Clues:
    words, hint = column.words, column.event_hint
    is_id, is_naming = bool(words & clues.ID_WORDS), words <= clues.NAMING_WORDS
    is_number = column.look == "number"
    return {
        "heading: time": column.time_hint / 5,
        "heading: time, above dates": column.time_hint / 5 * column.is_date,
        "heading: time alone": column.is_called_time,
        "heading: event": hint / 6,
        "heading: event, above numbers": hint / 6 * (not column.is_date and not column.time_hint),
        "heading: event type or name": hint == 6 and is_naming and not is_id,
        "heading: event, among other words": hint > 0 and not is_naming,
        "heading: case": column.case_hint / 6,
        "heading: case alone": column.is_plainly_case,
        "heading: case, among other words": column.case_hint > 0 and not words <= clues.CASE_NAMES,
        "heading: id, of nothing known": is_id and len(words) > 1 and not column.is_known,
        "heading: a description": bool(words & clues.TEXT_WORDS - {"name"}),
        "numbers that are not called the event": bool(words) and not hint and is_number,
        "heading: none": not column.heading,
        **{f"heading: {name}": bool(words & own) for name, own in _WORDS.items()},
    }


def _of_cells(column: Profile) -> Clues:
    counts, rows = np.bincount(column.codes), len(column.codes)
    bits, trust = math.log2(max(column.kinds, 1)), min(rows / 40, 1)
    hint = column.event_hint * (column.look == "text")
    has_thin_ends, is_uneven = _spread_of_numbers(column)
    return {
        "any column": 1,
        "text": column.look == "text",
        "words": column.is_wording,
        "ids": column.is_id,
        "dates": column.is_date,
        "fractions": column.has_fractions,
        "levels": column.says_little and column.values[0].lower() in clues.LEVELS,
        "mostly on and off": _is_mostly_on_and_off(column),
        "levels or states": column.says_little,
        **{name: column.mostly(pattern) for name, pattern in _SHAPES.items()},
        "blanks": 1 - column.filled,
        "many blanks": column.filled < 0.9,
        "constant": column.kinds <= 1 and rows >= 3,
        "nearly constant": trust * (counts.max() / rows) ** 3,
        "kinds, up to 16": min(bits, 4) / 4,
        "variety, but called the event": trust * column.variety * hint / 6,
        "kinds, past 64": max(bits - 6, 0) / 6,
        "variety": trust * column.variety,
        "hardly any repeats": trust * column.variety**4,
        "skewed": 1 - rows**2 / int(counts @ counts) / len(counts),
        "numbers with thin ends": has_thin_ends,
        "uneven numbers": is_uneven,
    }


def _of_order(column: Profile) -> Clues:
    is_row_number = len(column.numbers) > 2 and column.counts_rows and column.variety > ALWAYS
    return {
        "first column": column.place == 0,
        "far to the right": math.log2(max(column.place / 2, 1)) / 4,
        "keeps to its rows": column.locality,
        "row numbers": is_row_number,
        "rising numbers": max(2 * column.rises - 1, 0) * (not is_row_number),
        "numbers that never fall": column.kinds > 1 and column.never_falls,
    }


def _is_mostly_on_and_off(column: Profile) -> bool:
    """As the values of a home's sensors are, among which a few measure something."""
    if column.look != "text":
        return False
    commonest = dict(Counter(column.values).most_common(2))
    return 2 * sum(commonest.values()) > len(column.values) and are_states(commonest)


def _spread_of_numbers(column: Profile) -> tuple[bool, bool]:
    """A measurement's least or greatest values are rare, and neighbouring ones about as common.

    Returns whether the first holds, and whether the second fails.
    """
    counts = np.unique(column.numbers, return_counts=True)[1]
    if len(counts) < 4:
        return False, False
    quarter = len(counts) // 4
    has_thin_ends = min(counts[:quarter].mean(), counts[-quarter:].mean()) < counts.mean() / 2
    # Chance alone gives a ratio of about 1.
    return has_thin_ends, np.median(np.diff(counts) ** 2) > 6 * counts.mean()
