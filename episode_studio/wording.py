"""Names a setting in a message as its reader knows it: a flag, a keyword or a control.

As with a locale, one choice holds for the whole process, worker threads included.
"""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from typing import Literal

Front = Literal["python", "command", "window"]

# The controls that are not simply named after their keyword.
_CONTROLS = {
    **{symbol: symbol for symbol in ("k", "min_fr", "min_sup")},
    **{f"min_{index}": index for index in ("conf", "coh", "conf_b")},
    **{role: f"the {role} column" for role in ("time", "event", "case")},
    **{f"no_{role}": f"“{role.capitalize()}”: None" for role in ("time", "case")},
    **dict.fromkeys(("no_state", "no_end"), "“Length”: None"),
    **dict.fromkeys(("end_time", "duration", "state"), "“Length”"),
    "where": "the condition",
}

_front: Front = "python"


@contextmanager
def spoken_by(front: Front) -> Iterator[None]:
    global _front
    before, _front = _front, front
    try:
        yield
    finally:
        _front = before


def is_command() -> bool:
    return _front == "command"


def flag_of(keyword: str) -> str:
    return "-k" if keyword == "k" else "--" + keyword.replace("_", "-")


def setting(keyword: str, value: str | bool | None = None) -> str:
    """Such as `--time-unit ms`, `time_unit='ms'` or `“Time unit”: ms`. True is a switch set on."""
    if _front == "python":
        return f"`{keyword}`" if value is None else f"{keyword}={value!r}"
    if _front == "command":
        name, joint = flag_of(keyword), " "
    else:
        words = keyword.removeprefix("show_").replace("_", " ").capitalize()
        name, joint = _CONTROLS.get(keyword, f"“{words}”"), ": "
    if not isinstance(value, str):
        return name
    return name + joint + (f'"{value}"' if " " in value else value)


def counted(count: int, noun: str) -> str:
    """Such as `1 case` or `1,050 cases`."""
    return f"{count:,} {noun}{'' if count == 1 else 's'}"


def all_of(names: Sequence[str]) -> str:
    """Such as `A`, or `A, B and C`."""
    return names[0] if len(names) == 1 else f"{', '.join(names[:-1])} and {names[-1]}"
