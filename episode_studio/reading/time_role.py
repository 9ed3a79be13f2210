"""Guesses which columns hold the time."""

from collections.abc import Sequence
from functools import partial
from itertools import pairwise

from episode_studio.reading import looks, times_of_day
from episode_studio.reading.columns import Profile
from episode_studio.reading.date_spellings import MONTH_CALLED
from episode_studio.reading.looks import weight_of
from episode_studio.reading.time_parts import MIDNIGHT, fraction_digits

_OFFSET = "^(UTC|GMT)?[+-][01][0-9]:(00|30|45)$"
_PARTS_OF_DATES = ("year", "month", "day", "hour", "minute", "second")
_SHORT_PARTS = {"yr": "year", "mon": "month", "hr": "hour", "min": "minute", "sec": "second"}


def guess_time(columns: Sequence[Profile]) -> tuple[str, ...]:
    """The columns that are joined to make the time; none if the rows have only their order."""
    # In XES and its CSV form, these describe the whole case.
    own = [column for column in columns if not column.name.startswith("case:")]
    return _with_offset(_local_time(own, len(columns)), own)


def _local_time(columns: Sequence[Profile], count: int) -> tuple[str, ...]:
    if parts := _date_in_parts(columns):
        return parts
    # Something has to be left for the event.
    candidates = [c for c in columns if count > 1 or weight_of(c.heading, looks.TIME_WORDS)]
    score = partial(_time_score, column_count=count)
    best = max(candidates, key=score, default=None)
    if best is None or score(best) <= 0:
        return ()
    clocks = [column for column in columns if _is_clock(column)]
    days = [column for column in columns if _is_day(column)]
    if days and clocks and (_is_day(best) or _is_clock(best)):
        day, clock = max(days, key=score), max(clocks, key=score)
        return (day.name, clock.name, *_fraction_after(clock, columns))
    hours = [column.name for column in columns if column.words == {"hour"}]
    return (
        (best.name, *hours[:1]) if _is_day(best) else (best.name, *_fraction_after(best, columns))
    )


def _with_offset(time: tuple[str, ...], columns: Sequence[Profile]) -> tuple[str, ...]:
    """Adds a column of UTC offsets to local times that have none of their own."""
    offsets = [column.name for column in columns if column.mostly(_OFFSET) and column.filled == 1]
    parts = [column for column in columns if column.name in time]
    is_local = any(part.mostly("^[^:]*:[0-9:.,]+( [AP]M)?$") for part in parts)
    has_day = not all(map(_is_clock, parts))
    return (*time, *offsets[:1]) if is_local and has_day else time


def _is_clock(column: Profile) -> bool:
    is_named = weight_of(column.heading, looks.TIME_WORDS) == 5
    if times_of_day.are_most(column.values):
        return True
    # With dots, or as a frame's durations are spelled.
    is_of_day = column.values.str.contains(
        r"^[0-2]?[0-9](\.[0-5][0-9]){1,2}$|^[0-9]{1,5}(\.[0-9]+)? s$"
    )
    if is_named and not column.words & looks.OTHER_WORDS and len(is_of_day) and is_of_day.all():
        return True
    # HHMMSS or HHMM, perhaps without its leading zeros. Plain seconds soon break the pattern.
    is_compact = column.values.str.contains(
        "^([0-2]?[0-9]([0-5][0-9]){1,2}|[0-5]?[0-9]([0-5][0-9])?)$"
    )
    return is_named and column.mostly("^[0-9]{3,6}$") and is_compact.sum() > 0.98 * len(is_compact)


def _is_day(column: Profile) -> bool:
    if column.look == "time" and column.values.str.contains(MIDNIGHT).all():
        return True
    if column.look == "time":
        return not _is_clock(column) and not column.mostly(
            r"[0-9]:[0-9]|T[0-9]|[0-9]{4}.*[ -][0-9]+\.[0-9]+\.[0-9]"
        )
    is_compact = column.mostly(r"^([0-9]{5,6}|[0-9]{8}|[0-9]{1,2}[-/.][0-9]{1,2})$")
    return bool(column.words & {"date", "datum"}) and is_compact


def _fraction_after(whole: Profile, columns: Sequence[Profile]) -> tuple[str, ...]:
    """A next column that holds the milliseconds, say, of a time in whole seconds."""
    for column, following in pairwise(columns):
        if column is whole and not whole.mostly("[.,][0-9]+$"):
            digits = fraction_digits(following.heading)
            if digits and following.mostly(f"^[0-9]{{1,{digits}}}$"):
                return (following.name,)
    return ()


def _date_in_parts(columns: Sequence[Profile]) -> tuple[str, ...]:
    """Month + day + time, year + month + day + hour..., or YYMMDD + HHMMSS with no header."""
    if any(column.look == "time" and not _is_clock(column) for column in columns):
        return ()
    for index, month in enumerate(columns[:-2]):
        day, clock = columns[index + 1 : index + 3]
        is_month = month.mostly(f"(?i)^({'|'.join(MONTH_CALLED)})$")
        if is_month and day.mostly("^[0-9]{1,2}$") and times_of_day.are_most(clock.values):
            years = [column.name for column in columns if column.words == {"year"}]
            return (*years[:1], month.name, day.name, clock.name)
    named = {
        _SHORT_PARTS.get(column.heading.lower(), column.heading.lower()): column.name
        for column in columns
    }
    if "month" in named and "day" in named:
        clocks = [column.name for column in columns if times_of_day.are_most(column.values)][:1]
        parts = _PARTS_OF_DATES[:3] if clocks else _PARTS_OF_DATES
        if clocks or "year" in named:
            return (*(named[part] for part in parts if part in named), *clocks)
    for day, clock in pairwise(columns[:3]):
        is_day = day.mostly("^([0-9]{2}){1,2}(0[1-9]|1[0-2])[0-3][0-9]$") and not day.heading
        if is_day and clock.mostly("^[0-2][0-9]([0-5][0-9]){2}$"):
            return day.name, clock.name
    return ()


def _time_score(column: Profile, column_count: int) -> float:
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
        return 0.5 if named >= 4 and len(column.words) == 1 else 0
    numbers = column.numbers
    rises = int((numbers.diff() >= 0).sum()) / max(len(numbers) - 1, 1)
    content = column.variety + rises / 2 + column.has_fractions / 2
    is_epoch = column.mostly(r"^1[0-9]{9}([0-9]{3}){0,3}(\.|$)")
    if named and not (is_other and named < 5) and not column.words & looks.ID_WORDS:
        return (named + content + 8 * is_epoch - 3 * is_other) * weight
    if looks.names_a_role(column.heading) or column.words & (looks.ID_WORDS | looks.OTHER_WORDS):
        return 0
    is_row_number = bool((numbers.diff() == 1).all()) and column_count > 2
    if is_row_number:
        return 0 if column.heading else 0.1
    # Sorted ids rise too, but mostly stand still.
    advances = rises > 0.95 and (column.variety > 0.5 or column.has_fractions)
    is_likely = is_epoch or not column.heading or column_count == 2 or advances
    return (content + is_epoch) * is_likely
