"""The reading options as flags and keywords, with their help."""

from episode_studio.options import Group
from episode_studio.reading.options import ReadOptions
from episode_studio.reading.times.interpreting import TIME_FORMATS

READING = Group.of(
    "reading (what is left out is guessed)",
    ReadOptions,
    time=("COL", "the time column: a name, a dotted path or a number from 1; repeat to combine"),
    event=("COL", "the column that names the event; repeat to combine"),
    case=("COL", "the machine, patient or visit; no pattern crosses cases"),
    no_time=("", "go by the order of the rows"),
    no_case=("", "treat the whole log as one case"),
    case_per_file=("", "keep the cases of each file apart, as for separate recordings"),
    case_per_restart=("", "start a new case wherever the clock starts again"),
    end_time=("COL", "the column that says when each event ends; repeat to combine"),
    duration=("COL", "the column that says how long each event lasts"),
    state=("COL", "the column that says whether a row starts or ends an event, such as on or off"),
    no_end=("", "use no end time or duration"),
    no_state=("", "count every row as an event, and pair none"),
    templates=("", "label each message by its template, with numbers and ids masked"),
    no_templates=("", "label each message by its full text"),
    time_format=("F", f"a pattern such as '%d/%m/%Y %H:%M', or one of {', '.join(TIME_FORMATS)}"),
    time_unit=("UNIT", "the unit of numeric times: ns, us, ms, s, min, h or d"),
    time_zone=("NAME", "the zone of times that have no offset, such as Europe/Berlin"),
    ties=("RULE", "equal times are simultaneous (default) or follow in row-order (default in XES)"),
    layout=("KIND", "rows of events, lines of sequences, wide (a case in each row), or a raw log"),
    sheet=("NAME", "a sheet or a member of an archive, by name or number from 1; repeat for more"),
    encoding=("NAME", "the text encoding, such as utf-8 or cp1252"),
    delimiter=("CHAR", "a character, marks such as ::, tab, or space for aligned columns"),
    header_row=("N", "the line that holds the column names; 0 if there is none"),
    skip_bad_rows=("", "load the rest if some rows have no readable time, or are damaged"),
)
