"""Points for a column as the time, the event or the case, before the rest of the reading is known.

Each line of a table is a weight and a clue, which mostly runs from 0 to 1. Points are log-odds: a
reading with one more point is e times as likely. The weights were fitted to logs of many kinds,
also with their headings hidden, so that the cells alone can carry a column.
"""

import math
from collections.abc import Sequence

import numpy as np

from episode_studio.reading.roles import clues
from episode_studio.reading.roles.evidence import ALWAYS, Profile, Sample, follows_from

_NESTED = r'^\[([\[{"].*)?\]$|^\{".*\}$'  # a list or an object of JSON
# A version, numbers such as 4-3-3, an address, or an offset from UTC.
_NO_DATE = (
    r"^[A-Za-z]?[0-9]{1,2}(\.[0-9]{1,2}){2}$|^[0-9](-[0-9]){2,}$"
    r"|^[0-9]+(\.[0-9]+){3}(:[0-9]+)?$|^(UTC|GMT)?[+-][01][0-9]:(00|30|45)$"
)
_LEADING = 8  # columns of each role that are compared with each other


def total(*table: tuple[float, float]) -> float:
    return sum(weight * float(clue) for weight, clue in table)


def best_of(points: dict[Profile, float], count: int = _LEADING) -> list[Profile]:
    return sorted(points, key=points.__getitem__, reverse=True)[:count]


def time_points(columns: Sequence[Profile], width: int) -> dict[Profile, float]:
    """Row order has 0. `width` also counts the table's columns that have another role."""
    return {column: _as_time(column, width) for column in columns if _may_be_time(column, width)}


def event_points(columns: Sequence[Profile]) -> dict[Profile, float]:
    """Messages stand as their templates."""
    if len(columns) == 1 and not columns[0].heading and _is_running_text(columns[0]):
        return {}
    points = {c.as_templates: _as_event(c.as_templates) for c in columns if _may_be_event(c)}
    leading = best_of(points)
    pairs = [(one, other) for one in leading for other in leading if _is_better_name(other, one)]
    for column in leading:
        better = [other for one, other in pairs if one is column]
        hints = [one.event_hint - column.event_hint for one, other in pairs if other is column]
        points[column] += total(
            (-2.1, any(other.kinds <= 1.15 * column.kinds for other in better)),  # a text's code
            (-2.6, any(other.kinds > 1.15 * column.kinds for other in better)),  # a coarse class
            (0.8, max([0, *hints]) * column.is_wording),  # their headings speak for the better name
            (3.1, bool(hints)),
        )
    return {column: points[column] for column in leading}


def message_of(columns: Sequence[Profile]) -> Profile | None:
    """What a program logs: a message beside a level, with no better name for the event."""
    words = {word for each in columns for word in each.words}
    full = [each for each in columns if each.filled > 0.9]
    message = next((each for each in full if each.words in ({"msg"}, {"message"})), None)
    if not (message and message.kinds > 1 and words & {"level", "levelname", "lvl", "severity"}):
        return None
    # An alarm has a level too, but its text recurs, and the numbers in it count.
    may_be_alarm = 20 * message.cells.is_unique().sum() < len(message.cells)
    if (may_be_alarm and not words & {"msg", "logger"}) or any(c.event_hint > 4 for c in full):
        return None
    return message.masked if message.masked.kinds < message.kinds else message


def case_points(columns: Sequence[Profile], sample: Sample) -> dict[Profile, float]:
    """One stream has 0."""
    is_understood = any(column.event_hint for column in columns)
    points = {c: _as_case(c, is_understood) for c in columns if _may_be_case(c)}
    leading, kept = best_of(points), {}
    varieties = {column: sample.variety_in_all_rows(column) for column in leading}
    lasting = [c for c in leading if points[c] > 0 and varieties[c] <= 0.5]
    for column, variety in varieties.items():
        if column.kinds == 1:  # it matters only beside other files
            kept[column] = 0.01 * column.case_hint
        elif variety < ALWAYS or (column.is_plainly_case and len(sample) < 20):
            coarser = (c for c in leading if 1 < c.kinds < column.kinds / 1.15)
            finer = (c for c in lasting if c.kinds > 1.15 * column.kinds)
            kept[column] = points[column] + total(
                (-5.9, variety**3 * min(len(sample) / 20, 1)),  # single events hold no patterns
                # A user's sessions are better cases than the user, if they hold several events.
                (-3.6, any(follows_from(column.codes, c.codes) >= ALWAYS for c in finer)),
                (1.5, any(follows_from(c.codes, column.codes) >= ALWAYS for c in coarser)),
                (-4.0, not column.case_hint and any(_are_parties(column, c) for c in columns)),
            )
    return kept


def _as_time(column: Profile, width: int) -> float:
    is_end, is_number = bool(column.words & clues.END_WORDS), column.look == "number"
    named = max(column.time_hint, 3 * is_end)
    is_date, is_other = column.is_date, bool(column.words & clues.OTHER_WORDS - clues.END_WORDS)
    is_row_number = len(column.numbers) > 2 and column.counts_rows and column.variety > ALWAYS
    return total(
        (-3.3, 1),
        (7.4, is_date),
        (0.5, named * is_date),
        (1.0, named * (not is_date)),
        (1.1, is_number and (not column.heading or width == 2)),
        (-3.2, is_end),
        (-4.5, is_other and not is_date),
        (-1.4, is_other and is_date),
        (-0.6, max(column.event_hint, column.case_hint) * (not named)),
        (3.0, column.variety),
        (-5.0, column.kinds == 1 and len(column.cells) >= 3),  # such as the day of an export
        (2.1, max(2 * column.rises - 1, 0) * (not is_row_number)),
        (-5.1, is_row_number),
        (-4.3, column.share(r"^0(\.0+)?$") > 0.3),  # follow-ups start at 0, and end in an event
        (-4.0, 1 - column.filled),
    )


def _as_event(column: Profile) -> float:
    bits, is_text = math.log2(max(column.kinds, 1)), column.look == "text"
    has_thin_ends, is_uneven = _spread_of_numbers(column)
    is_judged = column.event_hint < 3 and len(column.cells) >= 20
    commonest = np.bincount(column.codes).max() / len(column.codes) if is_judged else 0
    is_constant = column.kinds == 1 or commonest ** (3 * column.kinds)
    return total(
        (1.0, column.event_hint),
        (1.9, column.is_plainly_event),
        (-1.9, column.case_hint),
        (-2.8, _is_something_else(column) or bool(column.words & clues.CIRCUMSTANCE_WORDS)),
        (-1.1, bool(column.words) and column.words <= clues.ID_WORDS),
        (3.8, is_text),
        (1.9, column.is_wording),
        (2.1, is_text and column.share(r"[^\W\d][ _][a-z]")),  # a phrase, unlike a person's name
        (-4.0, column.has_fractions),
        (-3.2, column.kinds > 20 and column.rises > 0.9),  # a counter
        (-0.8, has_thin_ends),
        (1.0, is_uneven),
        # Names tell more the more there are, until hardly any comes twice.
        (1.1, min(bits, 4)),
        (-0.3, max(bits - 6, 0)),
        (-6.2, column.variety**2 * min(len(column.cells) / 40, 1) * (not column.is_plainly_event)),
        (-8.2, is_constant * (len(column.cells) >= 3)),  # or nearly so, among few names
        (-2.7, column.says_little),
        (-7.3, 1 - column.filled),
        (-2.5, column.locality),
        (-1.1, math.log2(max(column.place / 2, 1))),
    )


def _as_case(column: Profile, is_understood: bool) -> float:
    hint, is_number = column.case_hint, column.look == "number"
    is_named_id = bool(column.words & clues.ID_WORDS) and not column.event_hint
    is_unnamed = not (hint or is_named_id)
    has_thin_ends, is_uneven = _spread_of_numbers(column) if is_unnamed else (False, False)
    return total(
        (-0.2, 1),
        (0.9, hint),
        (8.0, column.is_plainly_case),
        (1.5, is_named_id and not hint),
        (-1.0, is_unnamed and is_number and not (np.diff(column.numbers) < 0).any()),
        (-1.0, is_understood and is_unnamed),
        (-0.4, column.event_hint * (column.words != {"name"})),
        (-2.0, bool(column.words & clues.CIRCUMSTANCE_WORDS) and not is_named_id),
        (2.4, column.is_id),
        (1.2, is_number and column.share("^[0-9]{4}") == 1),
        (-2.0, has_thin_ends),
        (1.0, is_uneven),
        (-4.7, column.says_little),
        (-5.4, 1 - column.filled),
        (1.5, column.locality),
        (1.3, column.locality * min(math.log2(column.kinds) / 5, 1)),
        (-1.6, np.clip(column.place / 2 - 1, 0, 1)),
    )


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


def _may_be_time(column: Profile, width: int) -> bool:
    named, is_plain = column.time_hint, column.is_called_time
    # Something has to be left for the event. In XES, `case:` starts what describes a whole case.
    if (width == 1 and not named) or column.name.startswith("case:") or column.is_plainly_event:
        return False
    if column.cells.count() < len(column.cells) / 4 and not named:
        return False
    if column.look == "time":
        return is_plain or not column.mostly(_NO_DATE)
    if column.look == "number":
        return bool(named) or not column.words & clues.ID_WORDS
    # Better to report its cells as unreadable than to go by row order without a word.
    return column.look == "text" and is_plain


def _may_be_event(column: Profile) -> bool:
    if column.is_plainly_event:  # even if it is blank, so that its rows are reported
        return True
    if column.name.startswith("case:") or column.cells.count() < len(column.cells) / 4:
        return False
    if column.look in ("blank", "time") or column.case_hint >= 4 or column.mostly(_NESTED):
        return False
    if column.event_hint:
        return True
    if column.has_fractions or column.words & clues.REMARK_WORDS:
        return False
    if column.look == "text":
        return len(column.cells) < 30 or not _is_prose(column.as_templates, words=3)
    return not (_is_something_else(column) or column.words & clues.TIME_WORDS.keys())


def _may_be_case(column: Profile) -> bool:
    if column.is_plainly_case:
        return column.look != "blank"
    if column.cells.count() < 0.9 * len(column.cells) or column.words & clues.ATTRIBUTE_WORDS:
        return False
    is_time = column.look == "time" and not column.mostly(_NO_DATE)
    if is_time or column.look == "blank" or column.has_fractions:
        return False
    is_other = column.kinds == 1 or column.time_hint
    return column.case_hint > 3 * (column.kinds == 1) or not is_other


def _is_better_name(other: Profile, one: Profile) -> bool:
    """Whether `other` is the text of the code `one`, or a finer name within the class `one`."""
    if other is one or one.is_plainly_event or other.variety > 0.5:
        return False
    if other.kinds <= 1.15 * one.kinds:
        is_name = other.is_wording and not one.is_wording and other.kinds >= 0.85 * one.kinds
    else:  # what is fixed for each case follows from the case too, but a case keeps to its rows
        is_name = (other.is_wording or other.event_hint >= 4) and other.locality < 0.8
    is_as_full = other.cells.count() >= one.cells.count()
    return is_name and is_as_full and follows_from(one.codes, other.codes) >= ALWAYS


def _are_parties(one: Profile, other: Profile) -> bool:
    """From and to, or home and away: the same names stand in both, in different rows."""
    are_alike = one.look == "text" and len({*one.values} & {*other.values}) > 5
    return are_alike and follows_from(other.codes, one.codes) < ALWAYS


def _is_prose(column: Profile, words: int) -> bool:
    """Sentences, of which hardly any comes twice."""
    return column.mostly(rf"^(\S+\s+){{{words - 1}}}") and column.variety >= 0.9


def _is_running_text(lines: Profile) -> bool:
    """Rather than a label on each line: sentences, bare times, or a log in an unknown form."""
    hardly_repeat = len(lines.cells) >= 50 and lines.as_templates.variety > 0.4
    return _is_prose(lines, 5) or (hardly_repeat and (lines.mostly(" ") or lines.rises > ALWAYS))


def _is_something_else(column: Profile) -> bool:
    """`stop` is a time, but `stop_id` and `stop reason` are names."""
    is_name = column.look == "text" or bool(column.words & clues.ID_WORDS)
    words = column.words - clues.END_WORDS if is_name else column.words
    return bool(words & clues.OTHER_WORDS - ({"value"} if column.is_wording else set()))
