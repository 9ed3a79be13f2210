"""Which columns may hold the time, alone or joined."""

from collections.abc import Collection, Sequence
from itertools import pairwise, takewhile

from episode_studio.reading.formats.table import tidy_text
from episode_studio.reading.roles import clues
from episode_studio.reading.roles.evidence import Names, Profile
from episode_studio.reading.roles.points import best_of, points_of, time_columns
from episode_studio.reading.roles.traits import Clues
from episode_studio.reading.roles.words import words_of
from episode_studio.reading.times.date_spellings import (
    COMPACT_DAY,
    MONTH_CALLED,
    OFFSET_OF_ZONE,
    UTC_OFFSET,
)
from episode_studio.reading.times.time_parts import (
    DAY_COUNT,
    MIDNIGHT,
    PARTS_OF_DATES,
    SECONDS,
    SHARE_OF_DAY,
    fraction_digits,
    part_called,
)

_MOST_CANDIDATES = 4
_OUT_OF_REACH = 4  # points behind the order of the rows
_ZONE = f"{UTC_OFFSET}|^({'|'.join(OFFSET_OF_ZONE)})$"
# With dots, as a frame's durations are spelled, or as a spreadsheet's share of a day.
_CLOCK_WITHOUT_COLONS = rf"^[0-2]?[0-9](\.[0-5][0-9]){{1,2}}$|{SECONDS}|{SHARE_OF_DAY}"
# HHMMSS or HHMM, perhaps without its leading zeros.
_COMPACT_CLOCK = "^([0-2]?[0-9]([0-5][0-9]){1,2}|[0-5]?[0-9]([0-5][0-9])?)$"
# With no heading to say so, only these spellings pass: HHMMSS, and YYMMDD or YYYYMMDD.
_PADDED_CLOCK = "^[0-2][0-9]([0-5][0-9]){2}$"
_HHMM = "^[0-2][0-9][0-5][0-9]$"  # right after a date in parts
_PADDED_DAY = f"^(19|20)?[0-9]{{2}}{COMPACT_DAY}$"
_RANGES_OF_PARTS = ((1900, 2099), (1, 12), (1, 31), (0, 23), (0, 59), (0, 60))
# Unless it gets so high, the last of them is rather a code or a count.
_LEAST_TOPS = {3: 13, 4: 23, 5: 45, 6: 45}
_ON_A_DIAL = "^([^:]* )?(0?[1-9]|1[0-2]):[0-9:.,]+$"


def time_candidates(columns: Sequence[Profile], width: int) -> dict[Names, Clues]:
    """The columns that may be joined to make a time, with their clues.

    `width` also counts the table's columns that have another role.
    """
    if parts := _date_in_parts(columns) or _spade_time(columns):
        return {_with_zone(parts, columns): {"named parts of a time": 1}}
    times = time_columns(columns, width)
    candidates: dict[Names, Clues] = {}
    if parts := _date_in_unnamed_parts(columns):
        candidates[_with_zone(parts, columns)] = {"named parts of a time": 1}
    for column, own in best_of("time", times, _MOST_CANDIDATES).items():
        is_in_reach = not candidates or points_of("time", own) > -_OUT_OF_REACH
        if is_in_reach and not any(column.name in names for names in candidates):
            parts = _with_its_parts(column, columns, times)
            candidates[_with_zone(parts, columns)] = own | {"has further parts": len(parts) > 1}
    return candidates


def unused_parts(names: Sequence[str], time: Sequence[str], *, has_dates: bool) -> list[str]:
    """Columns beside the time's own whose names say that they hold a missing part of it."""
    missing: set[str | None] = set()
    if part_called(time[0]):  # rather than a whole timestamp
        missing = {"time", *PARTS_OF_DATES[3:]} if has_dates else {"date", "time", *PARTS_OF_DATES}
    others = (name for name in names if name not in time)
    return [name for name in others if fraction_digits(name) or part_called(name) in missing]


def _spade_time(columns: Sequence[Profile]) -> Names:
    """SPADE and R's arulesSequences call the time of an itemset its event id."""
    names = {"".join(words_of(column.heading)): column for column in columns}
    step = names.get("eid") or names.get("eventid")
    is_spade = names.keys() & {"sid", "sequenceid"} and names.keys() & {"item", "items"}
    return (step.name,) if step and is_spade and step.look == "number" else ()


def _with_its_parts(best: Profile, columns: Sequence[Profile], times: Collection[Profile]) -> Names:
    def closeness(other: Profile) -> tuple[int, float]:
        """`End date` goes with `End time`, and otherwise a day with the clock after it."""
        distance = columns.index(other) - columns.index(best) + (-0.5 if _is_day(best) else 0.5)
        is_alike = bool(other.words & clues.END_WORDS) == bool(best.words & clues.END_WORDS)
        return len(other.words & best.words) + is_alike, -abs(distance)

    if _is_day(best) or _is_clock(best):
        days = list(filter(_is_day, times))
        # 230223 could be either, but not both.
        clocks = [
            each for each in columns if _is_clock(each) and (each is not best or best not in days)
        ]
        if days and clocks:
            day = best if best in days else max(days, key=closeness)
            clock = max(clocks, key=closeness) if best in days else best
            return (day.name, clock.name, *_fraction_after(clock, columns))
    named = _named_parts(columns)
    clock_parts = [named[part].name for part in takewhile(named.get, PARTS_OF_DATES[3:])]
    lacks_hour = {*PARTS_OF_DATES[3:]} - {*named} == {"hour"}
    if lacks_hour and best in (named["minute"], named["second"]):
        return named["minute"].name, named["second"].name  # as in a match
    if _is_day(best):
        return (best.name, *clock_parts)
    counted_days = [named["day"].name] if "day" in named and named["day"].mostly(DAY_COUNT) else []
    if best.name in clock_parts + counted_days and len(clock_parts) > 1:
        return (*counted_days, *clock_parts)
    if best.is_time_of_day:
        return (*counted_days, best.name, *_fraction_after(best, columns))
    return (best.name, *_fraction_after(best, columns))


def _named_parts(columns: Sequence[Profile]) -> dict[str, Profile]:
    """A column of whole dates or clocks is no part, whatever it is called."""
    named = ((part_called(each.heading), each) for each in columns)
    return {part: column for part, column in named if part and column.look != "time"}


def _with_zone(time: Names, columns: Sequence[Profile]) -> Names:
    """Adds columns of AM and PM, and of UTC offsets, to local times that lack them."""
    parts = [column for column in columns if column.name in time]
    if not any(part.mostly(":") for part in parts) and len(parts) == 1:
        return time
    full = [column for column in columns if not column.cells.has_nulls()]
    halves = [column.name for column in full if column.mostly("^[AP]M$")]
    # WEST or UT is a zone only if its heading says so.
    named = [each for each in full if each.words & {"zone", "timezone", "tz"}]
    zones = [each.name for each in full if each.mostly(_ZONE if each in named else UTC_OFFSET)]
    if halves and any(part.always(_ON_A_DIAL) for part in parts):
        time = (*time, *halves[:1])
    is_local = any(part.mostly("^[^:]*:[0-9:.,]+( [AP]M)?$") for part in parts)
    has_day = not all(map(_is_clock, parts))
    return (*time, *zones[:1]) if is_local and has_day else time


def _is_clock(column: Profile) -> bool:
    if column.is_time_of_day:
        return True
    if column.time_hint >= 5 and len(column.words) == 1 and column.always(_CLOCK_WITHOUT_COLONS):
        return True
    if not column.heading:
        return column.always(_PADDED_CLOCK)
    if column.time_hint < 5 or not column.mostly("^[0-9]{3,6}$"):
        return False
    # Plain seconds soon break the pattern.
    return tidy_text(column.cells).str.contains(_COMPACT_CLOCK).sum() > 0.98 * column.cells.count()


def _is_day(column: Profile) -> bool:
    if column.look == "time":
        has_clock = column.mostly(r"[0-9][:h][0-9]|T[0-9]|[0-9]{4}.*[ -][0-9]+\.[0-9]+\.[0-9]")
        return column.always(MIDNIGHT) or not (has_clock or _is_clock(column))
    if not column.heading:
        return column.always(_PADDED_DAY)
    is_compact = column.mostly(r"^([0-9]{5,6}|[0-9]{8}|[0-9]{1,2}[-/.][0-9]{1,2})$")
    return "date" in column.words and is_compact


def _fraction_after(whole: Profile, columns: Sequence[Profile]) -> Names:
    """A next column that holds the milliseconds, say, of a time in whole seconds."""
    has_seconds = whole.mostly("^[0-9]+$|:[0-9]+:[0-9]+$")
    for column, following in pairwise(columns):
        if column is whole and has_seconds and (digits := fraction_digits(following.heading)):
            is_flag = digits > 3 and following.always("^.$")  # such as `us`
            if following.mostly(rf"^[0-9]{{1,{digits}}}(\.0)?$") and not is_flag:
                return (following.name,)
    return ()


def _date_in_parts(columns: Sequence[Profile]) -> Names:
    """Month + day + time, year + month + day + hour..., or YYMMDD + a time with no header."""
    if any(column.look == "time" and not _is_clock(column) for column in columns):
        return ()
    for index, month in enumerate(columns[:-2]):
        day, clock = columns[index + 1 : index + 3]
        is_timed = clock.is_time_of_day and day.mostly("^[0-9]{1,2}$")
        if is_timed and month.mostly(f"(?i)^({'|'.join(MONTH_CALLED)})$"):
            years = [column.name for column in columns if column.words == {"year"}]
            return (*years[:1], month.name, day.name, clock.name)
    named = {part: column.name for part, column in _named_parts(columns).items()}
    if "month" in named and "day" in named:
        clocks = [column.name for column in columns if _is_clock(column)][:1]
        parts = PARTS_OF_DATES[:3] if clocks else PARTS_OF_DATES
        if clocks or "year" in named:
            return (*(named[part] for part in parts if part in named), *clocks)
    pairs = (pair for pair in pairwise(columns) if not pair[0].heading)
    return next(((a.name, b.name) for a, b in pairs if _is_day(a) and _is_clock(b)), ())


def _date_in_unnamed_parts(columns: Sequence[Profile]) -> Names:
    """In any language or none, a year, a month and a day stand side by side, and then the clock."""
    for start in range(len(columns) - 2):
        in_turn = zip(columns[start:], _RANGES_OF_PARTS, strict=False)
        parts = [column for column, _ in takewhile(lambda each: _may_be_part(*each), in_turn)]
        while len(parts) > 2 and parts[-1].numbers.max() < _LEAST_TOPS[len(parts)]:
            parts.pop()
        if len(parts) < 3:
            continue
        others = [each for each in columns if each not in parts]
        clocks = list(filter(_is_clock, others))
        clocks += [each for each in columns[start + 3 : start + 4] if each.always(_HHMM)]
        if not any((each.is_date or each.time_hint) and each not in clocks for each in others):
            return tuple(each.name for each in (*parts[:3], *(parts[3:] or clocks[:1])))
    return ()


def _may_be_part(column: Profile, limits: tuple[int, int]) -> bool:
    if (column.is_known and not part_called(column.heading)) or not len(column.numbers):
        return False
    is_whole = limits == _RANGES_OF_PARTS[-1] or not column.has_fractions
    return bool(is_whole and limits[0] <= column.numbers.min() <= column.numbers.max() <= limits[1])
