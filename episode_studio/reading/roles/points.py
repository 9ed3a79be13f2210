"""The columns that may have each role, with their clues, before the rest of the reading is known.

Points are log-odds: a reading with one more point is e times as likely. They are the sum of its
clues times their weights, which `tests/benchmarks/roles.py` fits to logs whose roles are known.
"""

import json
import math
from collections.abc import Callable, Mapping, Sequence
from typing import TypeVar

from episode_studio.reading.roles import clues
from episode_studio.reading.roles.evidence import ALWAYS, Profile, Sample, follows_from
from episode_studio.reading.roles.traits import Clues, traits_of
from episode_studio.reading.times.date_spellings import UTC_OFFSET
from episode_studio.resource_files import RESOURCES

Key = TypeVar("Key")

WEIGHTS: dict[str, dict[str, float]] = json.loads((RESOURCES / "role_weights.json").read_bytes())

_NESTED = r'^\[([\[{"].*)?\]$|^\{".*\}$'  # a list or an object of JSON
# A version, numbers such as 4-3-3, an address, or an offset from UTC.
_NO_DATE = (
    r"^[A-Za-z]?[0-9]{1,2}(\.[0-9]{1,2}){2}$|^[0-9](-[0-9]){2,}$"
    r"|^[0-9]+(\.[0-9]+){3}(:[0-9]+)?$|" + UTC_OFFSET
)
_LEADING = 8  # columns of each role that are compared with each other
_OUT_OF_REACH = 9  # points


def points_of(role: str, own: Clues) -> float:
    weights = WEIGHTS[role]
    return sum([weights[name] * value for name, value in own.items() if value and name in weights])


def best_of(role: str, candidates: Mapping[Key, Clues], count: int = _LEADING) -> dict[Key, Clues]:
    """The best first. Past the second, only those that further clues could put ahead."""
    points = {key: points_of(role, own) for key, own in candidates.items()}
    best = sorted(points, key=points.__getitem__, reverse=True)[:count]
    near = [key for key in best[2:] if points[key] > points[best[0]] - _OUT_OF_REACH]
    return {key: candidates[key] for key in best[:2] + near}


def time_columns(columns: Sequence[Profile], width: int) -> dict[Profile, Clues]:
    """`width` also counts the table's columns that have another role."""
    return {
        column: traits_of(column) | {"one of two columns": width == 2}
        for column in columns
        if _may_be_time(column, width)
    }


def event_columns(columns: Sequence[Profile], sample: Sample) -> dict[Profile, Clues]:
    """Messages stand as their templates."""
    if len(columns) == 1 and not columns[0].heading and _is_running_text(columns[0]):
        return {}
    leading = _leading("event", [each.as_templates for each in columns], _may_be_event, sample)
    pairs = [(one, other) for one in leading for other in leading if _is_better_name(other, one)]
    for column, own in leading.items():
        better = [other for one, other in pairs if one is column]
        own |= {
            "the code of a text": any(not _is_finer(each, column) for each in better),
            "a class of finer names": any(_is_finer(each, column) for each in better),
            "one of two columns": sample.width <= 2,
        }
    return leading


def case_columns(columns: Sequence[Profile], sample: Sample) -> dict[Profile, Clues]:
    leading = _leading("case", columns, _may_be_case, sample)
    varieties = {column: sample.variety_in_all_rows(column) for column in leading}
    for column, own in leading.items():
        parts = (c for c in leading if c.case_hint >= 4 and varieties[c] <= 0.5)
        own |= {
            "single events": varieties[column] ** 3 * min(len(sample) / 20, 1),
            "has parts that are called cases": any(_lies_within(each, column) for each in parts),
            "one of two parties": any(_are_parties(column, each) for each in columns),
        }
        if column.kinds == 1:  # it matters only beside other files
            leading[column] = {"constant, and called a case": 1}
    is_short = len(sample) < 20
    kept = (c for c in leading if varieties[c] < ALWAYS or (c.is_plainly_case and is_short))
    return {column: leading[column] for column in kept}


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


def _leading(
    role: str, columns: Sequence[Profile], may_be: Callable[[Profile], bool], sample: Sample
) -> dict[Profile, Clues]:
    is_understood = any(column.event_hint for column in columns)
    leading = best_of(role, {column: traits_of(column) for column in filter(may_be, columns)})
    for column, own in leading.items():
        own["heading: unknown, beside known ones"] = is_understood and not column.is_known
        followers = math.log1p(sample.followers(column)) * (1 - column.variety)
        own["other columns follow from it"] = followers
        own["they do, and it keeps to its rows"] = followers * column.locality
    return leading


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
    if column.look in ("blank", "time") or column.case_hint > 4 or column.mostly(_NESTED):
        return False
    is_long = len(column.cells) >= 30
    if is_long and column.variety > ALWAYS and (column.words & clues.ID_WORDS or column.is_id):
        return False  # it names the rows, and what never recurs makes no pattern
    is_prose = is_long and _is_prose(column)
    is_measure = _is_called_measure(column) and column.words != {"value"}  # that may be a code
    is_measured = column.has_fractions or column.time_hint or is_measure
    return bool(column.event_hint) or not (is_prose if column.look == "text" else is_measured)


def _may_be_case(column: Profile) -> bool:
    if column.is_plainly_case or column.kinds == 1:
        return column.look != "blank" and column.case_hint > 3
    is_time = column.look == "time" and not column.mostly(_NO_DATE)
    is_measured = _is_called_measure(column) or (column.has_fractions and not column.case_hint)
    return not (is_time or is_measured or column.filled < 0.5)


def _is_called_measure(column: Profile) -> bool:
    """`stop` is a time, but `stop_id` is a name."""
    return bool(column.words & clues.OTHER_WORDS and not column.words & clues.ID_WORDS)


def _is_finer(one: Profile, other: Profile) -> bool:
    return one.kinds > 1.15 * other.kinds


def _lies_within(part: Profile, whole: Profile) -> bool:
    return _is_finer(part, whole) and follows_from(whole.codes, part.codes) >= ALWAYS


def _is_better_name(other: Profile, one: Profile) -> bool:
    """Whether `other` is the text of the code `one`, or a finer name within the class `one`."""
    if other is one or one.is_plainly_event or other.variety > 0.5:
        return False
    if _is_finer(other, one):  # what is fixed for a case follows from it, but a case keeps together
        is_name = bool(other.look == "text" or other.event_hint) and not other.case_hint
        is_name = is_name and other.locality < 0.8
    else:
        is_name = other.is_wording and not one.is_wording and not _is_finer(one, other)
    is_as_full = other.cells.count() >= one.cells.count()
    return is_name and is_as_full and follows_from(one.codes, other.codes) >= ALWAYS


def _are_parties(one: Profile, other: Profile) -> bool:
    """From and to, or home and away: the same names stand in both, in different rows."""
    are_alike = one.look == "text" and len({*one.values} & {*other.values}) > 5
    return are_alike and follows_from(other.codes, one.codes) < ALWAYS


def _is_prose(column: Profile, words: int = 3) -> bool:
    """Sentences, of which hardly any comes twice."""
    return column.mostly(rf"^(\S+\s+){{{words - 1}}}") and column.variety >= 0.9


def _is_running_text(lines: Profile) -> bool:
    """Rather than a label on each line: sentences, bare times, or a log in an unknown form."""
    hardly_repeat = len(lines.cells) >= 50 and lines.as_templates.variety > 0.4
    return _is_prose(lines, 5) or (hardly_repeat and (lines.mostly(" ") or lines.rises > ALWAYS))
