"""Which columns hold the time, the event and the case."""

from collections import Counter
from collections.abc import Collection, Sequence
from dataclasses import dataclass, replace
from difflib import get_close_matches
from itertools import pairwise

import polars as pl

from episode_studio.errors import InputError
from episode_studio.reading import looks
from episode_studio.reading.dates import TIME_OF_DAY
from episode_studio.reading.looks import Look, weight_of, words_of
from episode_studio.reading.options import ReadOptions
from episode_studio.reading.spellings import MONTH_CALLED
from episode_studio.reading.table import Table, tidy_text

ROLES = ("time", "event", "case")
_SAMPLE_ROWS = 2000
_FIRST_COLUMNS = 60  # further right, only a telling name gets a column looked at
_OFFSET = "^(UTC|GMT)?[+-][01][0-9]:(00|30|45)$"
_PARTS_OF_DATES = ("year", "month", "day", "hour", "minute", "second")
_SHORT_PARTS = {"yr": "year", "mon": "month", "hr": "hour", "min": "minute", "sec": "second"}


@dataclass(frozen=True)
class _Column:
    name: str
    heading: str  # empty in a file without a header
    values: pl.Series  # of the first rows, as text, without the blank ones
    look: Look
    filled: float  # the share of rows with a value

    @property
    def words(self) -> set[str]:
        return set(words_of(self.heading))

    @property
    def variety(self) -> float:
        return self.values.n_unique() / max(len(self.values), 1)

    def mostly(self, pattern: str) -> bool:
        return 2 * self.values.str.contains(pattern).sum() > len(self.values)


def find_column(reference: str, names: Sequence[str]) -> str | None:
    """By name, by name in any letter case, by the end of its dotted path, or by number."""
    if reference in names:
        return reference
    wanted = " ".join(reference.split()).casefold()
    alike = [name for name in names if name.casefold() == wanted]
    alike = alike or [name for name in names if name.casefold().endswith(f".{wanted}")]
    if alike:
        return min(alike, key=lambda name: name.count("."))
    is_number = wanted.isdecimal() and len(wanted) < 9 and 1 <= int(wanted) <= len(names)
    return names[int(wanted) - 1] if is_number else None


def no_such_column(reference: str, role: str, names: Sequence[str]) -> InputError:
    close = get_close_matches(reference, names, 1)
    hint = f" Did you mean {close[0]!r}?" if close else ""
    return InputError(f"There is no column {reference!r} (--{role}).{hint} {listed(names)}")


def listed(names: Sequence[str]) -> str:
    shown = ", ".join(name[:40] for name in names[:20])
    return f"The columns are: {shown}{', ...' if len(names) > 20 else ''}."


def with_roles(table: Table, given: ReadOptions, *, guess_case: bool) -> ReadOptions:
    """Fills the roles that are not given. The event stays empty if no column will do."""
    time = () if given.no_time else given.time or table.found.time
    event = given.event or table.found.event
    case = () if given.no_case else given.case or table.found.case
    guess_time = not (time or given.no_time or table.found.no_time)
    guess_case = guess_case and not (case or given.no_case or table.found.no_case)
    if guess_time or guess_case or not event:
        columns = [
            _profile(cells, table.has_header)
            for index, cells in enumerate(table.frame.head(_SAMPLE_ROWS))
            if index < _FIRST_COLUMNS or (table.has_header and looks.names_a_role(cells.name))
        ]
        if guess_time:
            time = _with_offset(_guess_time(_without(columns, event + case)), columns)
        event = event or _guess_event(_without(columns, time + case))
        if guess_case:
            case = _guess_case(_without(columns, time + event))
    return replace(given, time=time, event=event, case=case, no_time=not time, no_case=not case)


def _without(columns: Sequence[_Column], names: Collection[str]) -> list[_Column]:
    return [column for column in columns if column.name not in names]


def _profile(cells: pl.Series, has_header: bool) -> _Column:
    values = tidy_text(cells).drop_nulls()
    spread = values.gather_every(len(values) // 40 + 1)
    look = Counter(map(looks.look_of, spread)).most_common(1)[0][0] if len(values) else "blank"
    # In a dotted path, `events.ts` is about ts, not about events.
    *parents, last = cells.name.split(".")
    is_vague = set(words_of(last)) <= looks.ID_WORDS | {"name", "type"} or " " in cells.name
    heading = " ".join([*parents[-1:], last]) if is_vague else last
    return _Column(cells.name, heading * has_header, values, look, len(values) / len(cells))


def _guess_time(columns: Sequence[_Column]) -> tuple[str, ...]:
    if parts := _date_in_parts(columns):
        return parts
    # Something has to be left for the event.
    candidates = [c for c in columns if len(columns) > 1 or weight_of(c.heading, looks.TIME_WORDS)]
    best = max(candidates, key=lambda column: _time_score(column, len(columns)), default=None)
    if best is None or _time_score(best, len(columns)) <= 0:
        return ()
    clocks = [column for column in columns if _is_clock(column)]
    days = [column for column in columns if _is_day(column)]
    if days and clocks and (_is_day(best) or _is_clock(best)):
        day = max(days, key=lambda column: _time_score(column, len(columns)))
        clock = max(clocks, key=lambda column: _time_score(column, len(columns)))
        return (day.name, clock.name, *_fraction_after(clock, columns))
    hours = [column.name for column in columns if column.words == {"hour"}]
    return (
        (best.name, *hours[:1]) if _is_day(best) else (best.name, *_fraction_after(best, columns))
    )


def _with_offset(time: tuple[str, ...], columns: Sequence[_Column]) -> tuple[str, ...]:
    """Adds a column of UTC offsets to local times that have none of their own."""
    offsets = [column.name for column in columns if column.mostly(_OFFSET) and column.filled == 1]
    parts = [column for column in columns if column.name in time]
    is_local = any(part.mostly("^[^:]*:[0-9:.,]+( [AP]M)?$") for part in parts)
    has_day = not all(map(_is_clock, parts))
    return (*time, *offsets[:1]) if is_local and has_day else time


def _is_clock(column: _Column) -> bool:
    if column.mostly(TIME_OF_DAY):
        return True
    # HHMMSS or HHMM, perhaps without its leading zeros. Plain seconds soon break the pattern.
    is_compact = column.values.str.contains(
        "^([0-2]?[0-9]([0-5][0-9]){1,2}|[0-5]?[0-9]([0-5][0-9])?)$"
    )
    is_named = weight_of(column.heading, looks.TIME_WORDS) == 5
    return is_named and column.mostly("^[0-9]{3,6}$") and is_compact.sum() > 0.98 * len(is_compact)


def _is_day(column: _Column) -> bool:
    if column.look == "time":
        return not column.mostly(r"[0-9]:[0-9]|T[0-9]|[0-9]{4}.*[ -][0-9]+\.[0-9]+\.[0-9]")
    is_compact = column.mostly(r"^([0-9]{5,6}|[0-9]{8}|[0-9]{1,2}[-/.][0-9]{1,2})$")
    return bool(column.words & {"date", "datum"}) and is_compact


def _fraction_after(whole: _Column, columns: Sequence[_Column]) -> tuple[str, ...]:
    """A next column that holds the milliseconds of a time in whole seconds."""
    for column, following in pairwise(columns):
        if column is whole and not whole.mostly("[.,][0-9]+$"):
            is_named = following.words <= {"ms", "msec", "millisecond", "milliseconds", "time"}
            if following.words - {"time"} and is_named and following.mostly("^[0-9]{1,3}$"):
                return (following.name,)
    return ()


def _date_in_parts(columns: Sequence[_Column]) -> tuple[str, ...]:
    """Month + day + time, year + month + day + hour..., or YYMMDD + HHMMSS with no header."""
    if any(column.look == "time" and not _is_clock(column) for column in columns):
        return ()
    for index, month in enumerate(columns[:-2]):
        day, clock = columns[index + 1 : index + 3]
        is_month = month.mostly(f"(?i)^({'|'.join(MONTH_CALLED)})$")
        if is_month and day.mostly("^[0-9]{1,2}$") and clock.mostly(TIME_OF_DAY):
            years = [column.name for column in columns if column.words == {"year"}]
            return (*years[:1], month.name, day.name, clock.name)
    named = {
        _SHORT_PARTS.get(column.heading.lower(), column.heading.lower()): column.name
        for column in columns
    }
    if "month" in named and "day" in named:
        clocks = [column.name for column in columns if column.mostly(TIME_OF_DAY)][:1]
        parts = _PARTS_OF_DATES[:3] if clocks else _PARTS_OF_DATES
        if clocks or "year" in named:
            return (*(named[part] for part in parts if part in named), *clocks)
    for day, clock in pairwise(columns[:3]):
        is_day = day.mostly("^([0-9]{2}){1,2}(0[1-9]|1[0-2])[0-3][0-9]$") and not day.heading
        if is_day and clock.mostly("^[0-2][0-9]([0-5][0-9]){2}$"):
            return day.name, clock.name
    return ()


def _time_score(column: _Column, column_count: int) -> float:
    """Above 0 if the column may be the time."""
    named = weight_of(column.heading, looks.TIME_WORDS)
    is_other = bool(column.words & looks.OTHER_WORDS)
    # One value throughout is more likely the day of an export than the time of its events.
    weight = column.filled * (0.3 if column.values.n_unique() == 1 else 1)
    if column.look == "time":
        is_address = column.mostly(r"^[0-9]+(\.[0-9]+){3}(:[0-9]+)?$")
        is_event = not named and weight_of(column.heading, looks.EVENT_WORDS) >= 5
        if is_address or is_event or column.mostly(_OFFSET):
            return 0
        if not named and column.mostly(r"^[A-Za-z]?[0-9]{1,2}(\.[0-9]{1,2}){2}$"):
            return 0  # a version
        return (10 + named - 6 * is_other - 2 * _is_day(column)) * weight
    if column.look != "number":
        # Better to report its cells as unreadable than to go by row order without a word.
        return 0.5 if named == 5 and len(column.words) == 1 else 0
    numbers = column.values.str.replace(",", ".").cast(pl.Float64, strict=False).drop_nulls()
    rises = int((numbers.diff() >= 0).sum()) / max(len(numbers) - 1, 1)
    has_fractions = bool((numbers % 1 != 0).any())
    content = column.variety + rises / 2 + has_fractions / 2
    is_epoch = column.mostly(r"^1[0-9]{9}([0-9]{3}){0,3}(\.|$)")
    if named and not (is_other and named < 5) and not column.words & looks.ID_WORDS:
        return (named + content + 8 * is_epoch - 3 * is_other) * weight
    if looks.names_a_role(column.heading) or column.words & (looks.ID_WORDS | looks.OTHER_WORDS):
        return 0
    is_row_number = bool((numbers.diff() == 1).all()) and column_count > 2
    if is_row_number:
        return 0 if column.heading else 0.1
    is_likely = is_epoch or not column.heading or column_count == 2 or rises > 0.95
    return (content + is_epoch) * is_likely


def _guess_event(columns: Sequence[_Column]) -> tuple[str, ...]:
    best = max(columns, key=_event_score, default=None)
    if best is None or _event_score(best) < -15:
        return ()
    # Lines of prose are not events.
    is_prose = len(columns) == 1 and best.variety == 1 and best.mostly(r"(\S+\s+){4}")
    return () if is_prose and not best.heading else (best.name,)


def _event_score(column: _Column) -> float:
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


def _guess_case(columns: Sequence[_Column]) -> tuple[str, ...]:
    best = max(columns, key=_case_score, default=None)
    return (best.name,) if best is not None and _case_score(best) > 0 else ()


def _case_score(column: _Column) -> float:
    if column.look == "time" or column.filled < 0.9 or column.words & looks.OTHER_WORDS:
        return 0
    named = weight_of(column.heading, looks.CASE_WORDS)
    if column.variety == 1 and (named < 6 or len(column.values) >= 1000):
        return 0  # cases of one event hold no patterns
    if column.words & {"type", "status", "state", "class", "category", "group"}:
        return 0
    is_id = "id" in column.words and not weight_of(column.heading, looks.EVENT_WORDS)
    return named + is_id
