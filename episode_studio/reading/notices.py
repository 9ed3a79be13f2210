"""Says what was guessed, converted or skipped, so that nothing happens without a word."""

from collections.abc import Iterator, Sequence
from itertools import zip_longest

from episode_studio.events.log import EventLog
from episode_studio.reading.drafts import Draft
from episode_studio.reading.problems import BadRows, counted
from episode_studio.reading.roles.time_role import unused_parts
from episode_studio.reading.times.common_clock import TimeColumn

_LIFECYCLE = "lifecycle:transition"


def notices_of(
    drafts: Sequence[Draft], columns: Sequence[TimeColumn], log: EventLog, skipped: BadRows | None
) -> tuple[str, ...]:
    notices = [
        f"{each.name}: {remarks}."
        for each, column in zip_longest(drafts, columns)
        if (remarks := "; ".join(_remarks(each, column)))
    ]
    if drafts[0].options.case and log.case_names[0] == "":
        caseless = counted(log.case_starts[1], "event")
        notices.append(f"Put {caseless} with no case into one case with an empty name.")
    if skipped is not None:
        notices.append(f"Skipped {counted(skipped.count, 'row')}: {'; '.join(skipped.lines(5))}.")
    return tuple(notices)


def _remarks(each: Draft, column: TimeColumn | None) -> Iterator[str]:
    table, given = each.table, each.given
    yield from table.notices
    encoding = table.found.encoding or "utf-8"
    if given.encoding is None and not encoding.lower().startswith("utf"):
        yield f"read the text as {encoding}"
    if not table.has_header and given.header_row is None:
        yield "found no header"
    guesses = [
        f"{role} = {' + '.join(names)}"
        for role in each.guessed_roles
        if (names := getattr(each.options, role))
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
    if _merges_lifecycle(each):
        yield f"did not tell start from complete (add {_LIFECYCLE} to the event for that)"
    if table.overlong and each.tolerates_surplus:
        yield f"put the surplus cells of {counted(len(table.overlong), 'row')} into the last column"


def _merges_lifecycle(each: Draft) -> bool:
    """XES may record one activity twice, at its start and at its end."""
    if each.given.event or _LIFECYCLE not in each.table.frame:
        return False
    return {"start", "complete"} <= {
        str(kind).lower() for kind in each.table.frame[_LIFECYCLE].unique()
    }
