"""Points for a column as the event or as the case, before the rest of the reading is known.

Headings count, but the cells alone can carry a column. A point is about the least difference that
tells two readings apart; no case at all has 0.
"""

import math
from collections.abc import Sequence

import numpy as np

from episode_studio.reading.pairing import are_states
from episode_studio.reading.roles import clues
from episode_studio.reading.roles.clues import weight_of, words_of
from episode_studio.reading.roles.evidence import Profile, Sample, follows_from, locality

ALWAYS = 0.95  # one column follows from another, but for a few slips
_LEVEL = (
    "(?i)^(trace|debug|verbose|info|information|notice|warn|warning|err|error|severe|fatal|crit"
    "|critical|low|medium|high|minor|major|true|false|yes|no|-|none|null|nan|n/?a)$"
)
_NESTED = r'^\[([\[{"].*)?\]$|^\{".*\}$'  # a list or an object of JSON
_CLASS_WORDS = {"type", "kind", "class", "category", "group", "level"}


def event_points(columns: Sequence[Profile]) -> dict[Profile, float]:
    """For each column that could name the events. Messages stand as their templates."""
    if len(columns) == 1 and not columns[0].heading and _is_prose(columns[0], words=5):
        return {}
    points = {c.as_templates: _as_event(c.as_templates) for c in columns if _may_be_event(c)}
    leading = sorted(points, key=points.__getitem__, reverse=True)[:8]
    before = dict(points)
    for one in leading:
        for other in leading:
            if one is other or is_plainly_event(one) or not _is_better_name(other, one):
                continue
            # The other says all that this one does, so this one's heading speaks for it too.
            gain = max(_event_hint(one) - _event_hint(other), 0) * other.is_wording
            points[other] = max(points[other], before[other] + gain)
            points[one] = min(points[one], before[one] - 1, points[other] - 2)
    return {column: points[column] for column in leading}


def case_points(columns: Sequence[Profile], sample: Sample) -> dict[Profile, float]:
    """For each column that could tell the cases apart."""
    is_foreign = not any(map(_event_hint, columns))
    points = {column: _as_case(column, is_foreign) for column in columns if _may_be_case(column)}
    leading = {}
    for column in sorted(points, key=points.__getitem__, reverse=True)[:10]:
        variety = sample.variety_in_all_rows(column)
        if column.kinds == 1 or (
            is_plainly_case(column) and (variety < ALWAYS or len(sample) < 20)
        ):
            leading[column] = points[column]
        elif variety < ALWAYS:  # cases of one event hold no patterns
            leading[column] = points[column] - 6 * variety**3 * min(len(sample) / 20, 1)
    for coarse in leading:  # a user's sessions, or a caller's tickets
        finer = (c for c in leading if c.kinds > 1.15 * coarse.kinds and leading[c] > 1)
        leading[coarse] -= any(follows_from(coarse.codes, c.codes) >= ALWAYS for c in finer)
    return leading


def is_plainly_event(column: Profile) -> bool:
    is_named = weight_of(column.heading, clues.EVENT_WORDS) == 6 or "concept" in column.words
    return is_named and len(column.words - {"name"}) == 1


def is_plainly_case(column: Profile) -> bool:
    return "case" in column.words and column.words <= {"case", "id", "concept", "name"}


def _is_about_cases(column: Profile) -> bool:
    """The last telling word decides: `order_status` is a status, and `user_name` a user."""
    for word in reversed(words_of(column.heading)):
        if word in clues.CASE_WORDS or (word in clues.EVENT_WORDS and word not in ("name", "code")):
            return word in clues.CASE_WORDS or is_plainly_case(column)
    return False


def _event_hint(column: Profile) -> int:
    is_other = _is_about_cases(column) or column.words & {"index", "idx", "count"}
    # `clinic name` is the name of a clinic.
    words = column.words - {"name"} or column.words
    hint = 0 if is_other else max((clues.EVENT_WORDS.get(word, 0) for word in words), default=0)
    return min(hint, 3) if column.words & clues.STATE_WORDS else hint  # `alarm state` is a state


def _case_hint(column: Profile) -> int:
    return weight_of(column.heading, clues.CASE_WORDS) if _is_about_cases(column) else 0


def _may_be_event(column: Profile) -> bool:
    if column.name.startswith("case:") or _case_hint(column) >= 4:
        return False
    if column.mostly(_NESTED) and not is_plainly_event(column):
        return False
    if column.look == "blank":  # if it is plainly meant, its rows are reported as bad
        return is_plainly_event(column)
    if _event_hint(column):
        return column.look != "time" or _event_hint(column) >= 5
    if len(column.values) >= 30 and _is_prose(column.as_templates, words=3):
        return False
    if column.look == "time" or column.has_fractions or column.words & clues.REMARK_WORDS:
        return False
    is_quantity = _is_something_else(column) or column.words & clues.TIME_WORDS.keys()
    return column.look == "text" or not is_quantity


def _is_something_else(column: Profile) -> bool:
    """`stop` is a time, but `stop_id` and `stop reason` are names."""
    is_name = column.look == "text" or bool(column.words & clues.ID_WORDS)
    words = column.words - clues.END_WORDS if is_name else column.words
    return bool(words & clues.OTHER_WORDS - ({"value"} if column.is_wording else set()))


def _is_prose(column: Profile, words: int) -> bool:
    """Sentences, of which hardly any comes twice."""
    return column.variety >= ALWAYS and column.mostly(rf"(\S+\s+){{{words - 1}}}")


def _as_event(column: Profile) -> float:
    points = float(_event_hint(column) - _case_hint(column))
    points -= 3 * (_is_something_else(column) or bool(column.words & clues.CIRCUMSTANCE_WORDS))
    if column.look == "text":
        points += 2 if column.is_wording else 0.5 if column.is_id else 1
        points += column.mostly(r"^\p{L}+ \p{Ll}") / 2  # a phrase, unlike the name of a person
    else:
        points -= 1 + 4 * column.has_fractions + 10 * (column.look == "time")
        points -= 2 * bool(column.words and column.words <= clues.ID_WORDS)
    # Names tell more the more there are, until hardly any comes twice.
    bits = math.log2(max(column.kinds, 1))
    points += min(bits, 4) / 2 - max(bits - 8, 0) / 2
    if is_plainly_event(column):
        points += 2
    else:
        points -= 9 * column.variety**2 * min(len(column.values) / 40, 1) + 8 * (1 - column.filled)
        points -= 2 * locality(column.codes)
    return points - 5 * _says_little(column)


def _says_little(column: Profile) -> bool:
    """A constant, a level or a state, which says how something is but not what it is."""
    if column.kinds > 8:
        return False
    distinct = column.values.unique()
    is_constant = column.kinds == 1 and len(column.values) >= 3
    return is_constant or distinct.str.contains(_LEVEL).all() or are_states(distinct)


def _is_better_name(other: Profile, one: Profile) -> bool:
    """Whether `other` is the text of the code `one`, or a finer name within the class `one`."""
    if other.variety > 0.5 or other.filled < one.filled:
        return False
    if follows_from(one.codes, other.codes) < ALWAYS:
        return False
    if other.kinds <= 1.15 * one.kinds:
        return other.is_wording and not one.is_wording and other.kinds >= 0.85 * one.kinds
    is_class = bool(one.words & _CLASS_WORDS) or _event_hint(one) <= 3 or not one.is_wording
    is_name = other.is_wording or _event_hint(other) >= 4
    # What is fixed for each case follows from the case too, and a case keeps to its own rows.
    return is_name and (is_class or _event_hint(other) >= 2) and locality(other.codes) < 0.8


def _may_be_case(column: Profile) -> bool:
    if is_plainly_case(column):
        return column.look != "blank"
    if column.look in ("blank", "time") or column.has_fractions or column.filled < 0.9:
        return False
    if column.words & (clues.OTHER_WORDS | clues.REMARK_WORDS | clues.STATE_WORDS | _CLASS_WORDS):
        return False
    if hint := _case_hint(column):  # `participant` may also say whether someone was one
        return hint > 4 or bool(column.words & clues.ID_WORDS) or not _is_flag(column)
    says_little = column.kinds == 1 or (column.look == "text" and _says_little(column))
    return not (says_little or weight_of(column.heading, clues.TIME_WORDS))


def _is_flag(column: Profile) -> bool:
    return column.kinds == 2 and set(column.values.unique()) == {"0", "1"}


def _numbers_things(column: Profile, is_foreign: bool) -> bool:
    """A measurement's least or greatest values are rare, and neighbouring ones about as common.

    Where the headings are understood, and this one names no case, both have to be untrue.
    """
    is_coordinate = len(column.heading) == 1
    if column.look != "number" or is_coordinate or not 6 <= column.kinds <= len(column.values) / 20:
        return False
    counts, quarter = np.unique(column.numbers, return_counts=True)[1], column.kinds // 4
    if (
        len(counts) < column.kinds
        or min(counts[:quarter].mean(), counts[-quarter:].mean()) < counts.mean() / 2
    ):
        return False
    # Chance alone gives a ratio of about 1.
    is_uneven = bool(np.median(np.diff(counts) ** 2) > 6 * counts.mean())
    return is_uneven or is_foreign or bool(column.words & clues.ID_WORDS)


def _as_case(column: Profile, is_foreign: bool) -> float:
    hint = _case_hint(column)
    if is_plainly_case(column):
        return 12
    if column.kinds == 1:  # it matters only beside other files
        return 0.01 * hint
    is_named_id = bool(column.words & {"id", "uuid", "guid"})
    # The look of an id, or rows that lie together, is reason to ask; both are reason enough.
    # Numbers that lie together may as well be months, so they gain nothing by their look.
    together = locality(column.codes)
    look = 3.3 if column.is_id else 2.8 * _numbers_things(column, is_foreign) * (1 - together)
    clues_of_id = [hint + 1.5 if hint else 0, 4.5 * is_named_id, look]
    points = max(clues_of_id) + 0.1 * sum(clues_of_id) + 3 * together - 3.3
    return points - _event_hint(column) * (column.words != {"name"})
