"""What the dialogs say about a log and about an error."""

import re

from episode_studio.events.log import EventLog
from episode_studio.reading.problems import counted

_CONTROL_OF_FLAG = {
    "--time-format": "“Written as”",
    "--time-unit": "“Unit”",
    "--header-row": "“Header”",
    "--delimiter": "“Separator”",
    "--encoding": "“Encoding”",
    "--no-time": "“Time: none”",
    "--no-case": "“Case: none”",
    "--time": "“Time”",
    "--event": "“Event”",
    "--case": "“Case”",
}


def without_flags(message: str) -> str:
    """Names the dialog's controls where a message names the command line's flags."""
    return re.sub(r"--[a-z-]+", lambda flag: _CONTROL_OF_FLAG.get(flag[0], flag[0]), message)


def counts_of(log: EventLog) -> str:
    counts = ((len(log), "event"), (len(log.label_names), "type"), (log.case_count, "case"))
    return " · ".join(counted(*each) for each in counts)


def span_of(log: EventLog) -> str:
    """Not for the GUI thread: it looks at every event."""
    first, last = log.time_range
    if log.clock.is_order:
        return f"No times: up to {counted(last, 'step')} in order"
    start, end = log.clock.time_text(first), log.clock.time_text(last)
    length = f" ({log.clock.duration_text(last - first)})" if log.clock.unit else ""
    return f"From {start} to {end}{length}"
