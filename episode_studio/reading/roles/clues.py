"""What a column's name and its cells suggest, before anything is parsed."""

import re
from collections.abc import Callable
from functools import lru_cache
from typing import Literal

from episode_studio.events.clock import unit_called
from episode_studio.reading.options import ROLES
from episode_studio.reading.roles.words import by_importance, kind, weights_for, words_of
from episode_studio.reading.times.date_spellings import DAYS_CALLED, FILLERS, MONTH_CALLED

Look = Literal["blank", "number", "time", "text"]


TIME_WORDS, EVENT_WORDS, CASE_WORDS = _ROLE_WORDS = tuple(map(weights_for, ROLES))
START_WORDS, END_WORDS, DURATION_WORDS = map(kind, ("start", "end", "duration"))
ID_WORDS, TEXT_WORDS, CLASS_WORDS, STATE_WORDS = map(kind, ("id", "text", "class", "state"))
REMARK_WORDS, CIRCUMSTANCE_WORDS = map(kind, ("remark", "circumstance"))
OTHER_WORDS = kind("other") | kind("measure")
KNOWN_WORDS = END_WORDS.union(TIME_WORDS, EVENT_WORDS, CASE_WORDS, DURATION_WORDS, OTHER_WORDS)
NAMING_WORDS = ID_WORDS.union(EVENT_WORDS, TEXT_WORDS, CLASS_WORDS)
CASE_NAMES = ID_WORDS.union(CASE_WORDS, {"name", "code", "concept"})

MISSING, LEVELS = kind("missing") | {""}, kind("level")
_FILLERS, _EITHER, _COUNTDOWN = map(kind, ("filler", "either", "countdown"))

_MEASURES = kind("measure") | DURATION_WORDS | {"index", "idx"}
_TELLING = {word for each in _ROLE_WORDS[1:] for word in each if each[word] > 1} - {"name", "code"}
_NUMBER = re.compile(r"[-+−]?[.,]?\d[\d.,'’\s]*([eE][-+]?\d+)?([mnuµ]?s|sec|min|h)?")
_TIME = re.compile(
    r"\d:\d\d|^\d\d?(h\d\d| ?[apAP][mM])$|\d[-/.年]\d\d?[-/.月]\d|\d{8}T\d{4}|^\d{4}-\d\d$"
)
_WORDS_IN_TIMES = re.compile(
    f"{'|'.join(FILLERS).lower()}|.|[ap]m|st|nd|rd|th|days?|utc|gmt|.{{1,3}}[tz]"
    "|[上下]午|午[前後]|오[전후]|(星期|周)."
)


def weight_of(name: str, weights: dict[str, int]) -> int:
    return max((weights.get(word, 0) for word in words_of(name)), default=0)


def names_a_role(name: str) -> bool:
    is_short = len(words_of(name)) <= 4
    return is_short and any(weight_of(name, each) > 1 for each in _ROLE_WORDS)


class Heading:
    """A column's heading, with the weight by which it points to each role."""

    def __init__(self, heading: str, holds_words: Callable[[], bool]) -> None:
        self.heading, self.words = heading, set(words_of(heading)) - _FILLERS
        words = self.words - {"name"} or self.words  # `clinic name` is the name of a clinic
        weight = max((EVENT_WORDS.get(word, 0) for word in words), default=0)
        self.is_known = bool(self.words & KNOWN_WORDS)
        self.time_hint = weight_of(heading, TIME_WORDS)
        self.is_called_time = self.time_hint >= 4 and len(self.words) == 1
        self.is_countdown = bool(self.words & _COUNTDOWN)
        self.is_plainly_event = (weight == 6 and len(words) == 1) or words - {"event"} == {
            "concept"
        }
        self.is_plainly_case = "case" in words and words <= {"case", "id", "concept"}
        ranked = by_importance(heading)
        # One telling word decides: `order_status` is a status, and `user_name` a user.
        chief = next((word for word in ranked if word in _TELLING), "")
        is_about_cases = chief in CASE_WORDS or self.is_plainly_case
        if chief in _EITHER and not words & ID_WORDS and holds_words():
            is_about_cases, weight = False, 4  # `incident` gives its kind here, and not its number
        self.case_hint = weight_of(heading, CASE_WORDS) * (is_about_cases or not chief)
        weight = min(weight, 3) if words & STATE_WORDS else weight  # `alarm state` is a state
        # `event duration` and `error count` are no events, but `delay code` is one.
        known = (word for word in ranked if word in EVENT_WORDS or word in _MEASURES)
        is_measure = next(known, "") in _MEASURES
        self.event_hint = 0 if is_about_cases or is_measure else weight


def names_a_duration(name: str) -> bool:
    """As `Alarm duration (s)` does, but not `Phase duration`."""
    rest = {word for word in words_of(name) if not unit_called(word)} - {*EVENT_WORDS, "in"}
    return len(rest) == 1 and rest <= DURATION_WORDS


@lru_cache(4096)
def look_of(cell: str) -> Look:
    cell = cell.strip()
    if not cell:
        return "blank"
    if len(cell) > 80:
        return "text"
    words = re.findall(r"[^\W\d_]+", re.sub(r"(?<=[\dZ])(\[.*\]| \(.*\))$", "", cell).lower())
    others = [word for word in words if word not in MONTH_CALLED and word not in DAYS_CALLED]
    has_month = any(word in MONTH_CALLED for word in words) and any(map(str.isdigit, cell))
    if (has_month or _TIME.search(cell)) and all(map(_WORDS_IN_TIMES.fullmatch, others)):
        return "time"
    return "number" if _NUMBER.fullmatch(cell) else "text"
