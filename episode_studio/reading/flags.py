"""The reading options as flags and keywords, with their help."""

from episode_studio.options import Group
from episode_studio.reading.options import ReadOptions
from episode_studio.reading.times.interpreting import TIME_FORMATS

READING = Group.of(
    "reading (what is left out is guessed)",
    ReadOptions,
    time=("COL", "the time column: a name, a dotted path or a number from 1; repeat to combine"),
    event=("COL", "the column that names the event; repeat to combine"),
    case=("COL", "the machine, patient or visit; not guessed once --time and --event are given"),
    no_time=("", "go by the order of the rows"),
    no_case=("", "treat the whole log as one case"),
    time_format=("F", f"a pattern such as '%d/%m/%Y %H:%M', or one of {', '.join(TIME_FORMATS)}"),
    time_unit=("UNIT", "the unit of numeric times: ns, us, ms, s, min, h or d"),
    ties=("RULE", "events at the same time are simultaneous (default) or follow in row-order"),
    sheet=("NAME", "the sheet of a workbook, by name or by number from 1"),
    encoding=("NAME", "the text encoding, such as utf-8 or cp1252"),
    delimiter=("CHAR", "one character, tab, or space for aligned columns"),
    header_row=("N", "the line that holds the column names; 0 if there is none"),
    skip_bad_rows=("", "load the rest if some rows have no readable time or label"),
)
