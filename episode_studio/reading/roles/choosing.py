"""Which columns hold the time, the event and the case."""

from collections.abc import Collection, Sequence
from dataclasses import replace
from itertools import pairwise

from episode_studio.reading.formats.table import Table
from episode_studio.reading.options import ReadOptions
from episode_studio.reading.roles import clues as looks
from episode_studio.reading.roles.clues import weight_of
from episode_studio.reading.roles.columns import Profile, profile
from episode_studio.reading.roles.time_role import guess_time

ROLES = ("time", "event", "case")
_SAMPLE_ROWS = 2000
_FIRST_COLUMNS = 60  # further right, only a telling name gets a column looked at


def with_roles(table: Table, given: ReadOptions, *, guess_case: bool) -> ReadOptions:
    """Fills the roles that are not given. The event stays empty if no column will do."""
    time = () if given.no_time else given.time or table.found.time
    event = given.event or table.found.event
    case = () if given.no_case else given.case or table.found.case
    lacks_time = not (time or given.no_time or table.found.no_time)
    guess_case = guess_case and not (case or given.no_case or table.found.no_case)
    if lacks_time or guess_case or not event:
        columns = [
            profile(cells, table.has_header)
            for index, cells in enumerate(table.frame.head(_SAMPLE_ROWS))
            if index < _FIRST_COLUMNS or (table.has_header and looks.names_a_role(cells.name))
        ]
        if lacks_time:
            time = guess_time(_without(columns, event + case))
        if not event and not _are_sequences(columns):
            event = _guess_event(_without(columns, time + case))
        if guess_case:
            case = _guess_case(_without(columns, time + event))
    return replace(given, time=time, event=event, case=case, no_time=not time, no_case=not case)


def _without(columns: Sequence[Profile], names: Collection[str]) -> list[Profile]:
    return [column for column in columns if column.name not in names]


def _are_sequences(columns: Sequence[Profile]) -> bool:
    """Whether each line lists labels, so that any one column would leave most events out."""
    if len(columns) < 2 or any(column.heading or column.look == "time" for column in columns):
        return False
    share_labels = all(set(a.values) & set(b.values) for a, b in pairwise(columns[:3]))
    is_ragged = len(columns) > 2 and columns[-1].filled < 0.8
    return share_labels and (is_ragged or all(column.look == "text" for column in columns))


def _guess_event(columns: Sequence[Profile]) -> tuple[str, ...]:
    candidates = [column for column in columns if _may_be_event(column, len(columns))]
    best = max(candidates, key=_event_score, default=None)
    return (best.name,) if best is not None and _event_score(best) > -15 else ()


def _may_be_event(column: Profile, column_count: int) -> bool:
    """Without a telling name, a column must not be plainly something else."""
    if weight_of(column.heading, looks.EVENT_WORDS):
        return True
    if column.look == "time" or column.has_fractions or column.words & looks.REMARK_WORDS:
        return False
    if weight_of(column.heading, looks.CASE_WORDS) >= 4:
        return False
    if column.look == "number" and column.heading:
        is_id = bool(column.words & looks.ID_WORDS) and column.variety < 1
        return is_id or (column_count == 1 and not column.words & looks.OTHER_WORDS)
    is_prose = column.variety == 1 and column.mostly(r"(\S+\s+){4}")
    return not (is_prose and column_count == 1 and not column.heading)


def _event_score(column: Profile) -> float:
    score = float(weight_of(column.heading, looks.EVENT_WORDS))
    if score and column.words & {"type", "name", "code"} and len(column.words) > 1:
        score += 0.5
    score -= 4 * bool(column.words & looks.OTHER_WORDS)
    score -= 0.75 * bool(column.words & looks.ID_WORDS and column.look == "number")
    score -= 4 * bool(weight_of(column.heading, looks.CASE_WORDS))
    if column.look == "blank":  # if it is plainly meant, its rows are reported as bad
        return score if score >= 6 else -20
    score += {"text": 1, "number": 0, "time": -10}[column.look]
    score -= 2 * column.mostly(r"^-?[0-9]*[.,][0-9]*[1-9]")  # a measurement
    score -= 4 * column.mostly("^(-|None|null|N/?A)$")
    kinds = column.values.n_unique()
    if len(column.values) >= 20 and column.variety > 0.9 and column.words - {"event", "label"}:
        score -= 6  # such as an id for each row
    elif score < 5:
        score -= 1.5 * (kinds == 1) + column.variety - 0.1 * min(kinds, 5)
    return score - 3 * (1 - column.filled)


def _guess_case(columns: Sequence[Profile]) -> tuple[str, ...]:
    best = max(columns, key=_case_score, default=None)
    return (best.name,) if best is not None and _case_score(best) > 0 else ()


def _case_score(column: Profile) -> float:
    named = weight_of(column.heading, looks.CASE_WORDS)
    if column.look == "time" or column.words & looks.OTHER_WORDS:
        return 0
    is_plainly_meant = named == 6 and column.words <= {"case", "id"}
    if column.filled < 0.9 and not (is_plainly_meant and column.filled):
        return 0
    if column.variety == 1 and (named < 6 or len(column.values) >= 1000):
        return 0  # cases of one event hold no patterns
    if column.words & {"type", "status", "state", "class", "category", "group"}:
        return 0
    is_id = "id" in column.words and not weight_of(column.heading, looks.EVENT_WORDS)
    return named + is_id
