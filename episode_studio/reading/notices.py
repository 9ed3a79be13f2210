"""Says what was guessed, converted or skipped, so that nothing happens without a word."""

from collections.abc import Iterator, Sequence
from itertools import zip_longest

from episode_studio.events.log import EventLog
from episode_studio.reading.drafts import Draft
from episode_studio.reading.options import LENGTH_ROLES, ROLES, ReadOptions
from episode_studio.reading.problems import BadRows
from episode_studio.reading.roles.clues import names_a_duration
from episode_studio.reading.roles.columns import listed
from episode_studio.reading.roles.time_role import unused_parts
from episode_studio.reading.times.common_clock import TimeColumn
from episode_studio.wording import counted, setting


def notices_of(
    drafts: Sequence[Draft],
    columns: Sequence[TimeColumn],
    log: EventLog,
    skipped: BadRows | None,
    others: Sequence[str],
) -> tuple[str, ...]:
    files_by_remarks: dict[str, list[str]] = {}
    for each, column in zip_longest(drafts, columns):
        if remarks := "; ".join(_remarks(each, column)):
            files_by_remarks.setdefault(remarks, []).append(each.name)
    notices = [f"{listed(names, 3)}: {remarks}." for remarks, names in files_by_remarks.items()]
    notices += others
    if drafts[0].options.case and log.case_names[0] == "":
        caseless = counted(log.case_starts[1], "event")
        notices.append(f"Put {caseless} with no case into one case with an empty name.")
    if skipped is not None:
        notices.append(f"Skipped {counted(skipped.count, 'row')}: {'; '.join(skipped.lines(5))}.")
    return tuple(notices)


def columns_in_use(options: Sequence[ReadOptions]) -> str:
    """Such as `Time: date + time · Event: alarm · Case: none`, for the files of one log."""
    parts = []
    for role in ROLES + LENGTH_ROLES:
        names = list(dict.fromkeys(filter(None, (_columns(each, role) for each in options))))
        if names or (options and role in ROLES):
            nothing = "row order" if role == "time" else "none"
            parts.append(f"{role.replace('_', ' ').capitalize()}: {listed(names, 3) or nothing}")
    return " · ".join(parts)


def _columns(options: ReadOptions, role: str) -> str:
    names = list(getattr(options, role))
    if role == "case":
        names = ["file"] * options.case_per_file + names + ["recording"] * options.case_per_restart
    return "templates of " * (role == "event" and options.templates) + " + ".join(names)


def _remarks(each: Draft, column: TimeColumn | None) -> Iterator[str]:
    table, given = each.table, each.given
    has_lengths = any(getattr(each.options, role) for role in LENGTH_ROLES)
    yield from table.notices
    encoding = table.found.encoding or "utf-8"
    if given.encoding is None and not encoding.lower().startswith("utf"):
        yield f"read the text as {encoding}"
    if not table.has_header and given.header_row is None:
        yield "found no header"
    elif given.header_row is None and table.found.header_row and table.frame.width == 1:
        yield f"took {table.frame.columns[0]!r} for a heading (see {setting('header_row')})"
    guesses = [
        f"{role.replace('_', ' ')} = {_columns(each.options, role)}"
        for role in each.guessed_roles
        if getattr(each.options, role)
    ]
    if guesses:
        yield f"guessed {', '.join(guesses)}"
    if column is None:
        if not given.no_time:
            yield "found no times, so went by the order of the rows"
    elif column.meaning not in ("dates", "numbers of no known unit"):
        yield f"read the times as {column.meaning}"
    if "time" in each.guessed_roles and column is not None:
        has_dates = column.is_date and column.lacks is None
        for name in unused_parts(table.frame.columns, each.options.time, has_dates=has_dates):
            yield f"left {name} out of the time"
    if column and not (given.no_end or has_lengths):
        for name in filter(names_a_duration, table.frame.columns):
            yield f"did not take {name} for lengths ({setting('duration', name)} does)"
    if rows := each.harmless_surplus:
        yield f"put the surplus cells of {counted(len(rows), 'row')} into the last column"
