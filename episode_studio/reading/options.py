"""How to read a file. Whatever is left at its default is guessed."""

from dataclasses import dataclass

from episode_studio.events.log import Ties


@dataclass(frozen=True)
class ReadOptions:
    """Each field is also a flag of the command line and a keyword of the API.

    A column is given by its name, its dotted path in JSON or its number from 1. Several columns
    for one role are joined with spaces.
    """

    time: tuple[str, ...] = ()
    event: tuple[str, ...] = ()
    case: tuple[str, ...] = ()
    no_time: bool = False  # go by the order of the rows, even if a column looks like a time
    no_case: bool = False
    # A pattern such as %d/%m/%Y %H:%M, or one of: day-first, month-first, year-first, number,
    # decimal-comma, epoch, excel, one-day, running-days.
    time_format: str | None = None
    time_unit: str | None = None  # of numeric times: ns, us, ms, s, min, h or d
    ties: Ties = "simultaneous"
    sheet: str | None = None  # a name, or a number from 1
    encoding: str | None = None
    delimiter: str | None = None  # one character, "tab", or "space" for aligned columns
    header_row: int | None = None  # from 1, as an editor numbers lines; 0 if there is no header
    skip_bad_rows: bool = False
