"""How to read a file. Whatever is left at its default is guessed."""

from dataclasses import dataclass
from typing import Literal

from episode_studio.events.log import Ties

# A row for each event; a sequence on each line; a column for each period; a program's raw log.
Layout = Literal["rows", "lines", "wide", "log"]

ROLES = ("time", "event", "case")
LENGTH_ROLES = ("end_time", "duration", "state")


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
    case_per_file: bool = False
    case_per_restart: bool = False  # a new case wherever the clock starts again
    # An event's length comes from one of these three.
    end_time: tuple[str, ...] = ()
    duration: tuple[str, ...] = ()
    state: tuple[str, ...] = ()  # says whether a row starts or ends its event
    no_end: bool = False  # neither an end time nor a duration is guessed
    no_state: bool = False
    templates: bool = False  # label each message by its text with numbers and ids masked
    no_templates: bool = False
    # A pattern such as %d/%m/%Y %H:%M, or one of: day-first, month-first, year-first, number,
    # decimal-comma, epoch, excel, one-day, running-days.
    time_format: str | None = None
    time_unit: str | None = None  # of numeric times: ns, us, ms, s, min, h or d
    time_zone: str | None = None  # of times without an offset, such as Europe/Berlin
    ties: Ties | None = None  # None: as the format defines, or else simultaneous
    layout: Layout | None = None
    sheet: tuple[str, ...] = ()  # names, or numbers from 1
    encoding: str | None = None
    delimiter: str | None = None  # a character, a few marks, "tab", or "space" for aligned columns
    header_row: int | None = None  # from 1, as an editor numbers lines; 0 if there is no header
    skip_bad_rows: bool = False
