"""A search checked against its log: durations as ticks, thresholds as counts."""

import math
import os
import re
from dataclasses import dataclass
from fractions import Fraction
from typing import get_args

from episode_studio.errors import InputError
from episode_studio.events.clock import LONGEST_GAP
from episode_studio.events.log import EventLog
from episode_studio.model.kinds import Method, column_names, method_of, why_not
from episode_studio.model.pattern import Kind, unknown_label
from episode_studio.model.settings import CountingName, Search
from episode_studio.wording import setting

LARGEST_EPISODE = 1_000
LARGEST_LIMIT = 100_000_000
MOST_THREADS = 1_024
_UNBOUNDED = 2**31 - 1
_SUPPORT = re.compile(r"([0-9]{1,18})|([0-9]{0,3}[.,]?[0-9]{1,12})\s*%")


@dataclass(frozen=True)
class ResolvedSearch:
    """`search` keeps the settings as they were typed."""

    search: Search
    kind: Kind
    counting: str  # a key of `counting.COUNTINGS`
    k: int | None
    min_gap: int | None
    max_span: int | None
    min_count: int
    max_size: int
    threads: int

    @property
    def method(self) -> Method:
        return method_of(self.search)

    @property
    def columns(self) -> tuple[str, ...]:
        return column_names(self.search)

    @property
    def reach(self) -> int:
        """The longest gap that an occurrence can have."""
        return min(LONGEST_GAP if gap is None else gap for gap in (self.k, self.max_span))

    @property
    def bounds_time(self) -> bool:
        """Whether an occurrence depends on when its events are, and not only on their order."""
        return any(bound is not None for bound in (self.k, self.min_gap, self.max_span))


def resolve_search(log: EventLog, search: Search) -> ResolvedSearch:
    """Refuse what cannot be mined. A threshold that is left open becomes 1."""
    if len(log) == 0:
        raise InputError("The log has no events.")
    _check_numbers(search)
    _check_combination(search)
    for label in (search.starts_with, search.ends_with):
        if label is not None and log.label_index(label) is None:
            raise unknown_label(label, log.label_names)

    k, min_gap, max_span = (
        None if text is None else log.clock.ticks_in(text, name)
        for text, name in (
            (search.k, "The largest gap, k,"),
            (search.min_gap, "The minimum gap"),
            (search.max_span, "The largest span"),
        )
    )
    if k is not None and min_gap is not None and min_gap >= k:
        raise InputError(
            f"No gap in this log can be above the minimum gap, {search.min_gap}, "
            f"and within k, {search.k}."
        )
    max_size = search.max_size or method_of(search).default_max_size or _UNBOUNDED
    if search.min_size > max_size:
        raise InputError(f"The min size, {search.min_size}, is above the max size, {max_size}.")
    min_count = search.min_fr or 1
    if search.kind == "sequences":
        min_count = support_count(
            "1" if search.min_sup is None else search.min_sup, log.all_case_count
        )
    return ResolvedSearch(
        search=search,
        kind=search.kind,
        counting="cases" if search.kind == "sequences" else search.counting,
        k=k,
        min_gap=min_gap,
        max_span=max_span,
        min_count=min(min_count, _UNBOUNDED),
        max_size=min(max_size, _UNBOUNDED),
        threads=search.threads or usable_cores(),
    )


def support_count(min_sup: str, cases: int) -> int:
    """The number of cases that `58` or `5%` stands for; a percentage rounds up."""
    if match := _SUPPORT.fullmatch(min_sup.strip()):
        if match[1] and int(match[1]) > 0:
            return int(match[1])
        if match[2] and 0 < (percent := Fraction(match[2].replace(",", "."))) <= 100:
            return math.ceil(percent * cases / 100)
    raise InputError(
        "min_sup must be a whole number of cases, 1 or more, or a percentage up to 100%, "
        f"such as 58 or 5%; got {min_sup[:60]!r}."
    )


def usable_cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


def _check_numbers(search: Search) -> None:
    largest_size = math.inf if search.kind == "sequences" else LARGEST_EPISODE
    for name, value, least, most in (
        ("min_fr", search.min_fr, 1, math.inf),
        ("The max size", search.max_size, 1, largest_size),
        ("The min size", search.min_size, 1, largest_size),
        ("The number of top patterns", search.top, 1, LARGEST_LIMIT),
        ("The limit", search.limit, 1, LARGEST_LIMIT),
        ("The number of threads", search.threads, 1, MOST_THREADS),
        ("The seed", search.seed, 0, math.inf),
    ):
        if value is not None and not (hasattr(value, "__index__") and least <= value <= most):
            span = f", {least} or more" if most == math.inf else f" from {least} to {most:,}"
            raise InputError(f"{name} must be a whole number{span}; got {value!r}.")


def _check_combination(search: Search) -> None:
    if search.counting not in get_args(CountingName):
        names = ", ".join(get_args(CountingName))
        raise InputError(f"The counting must be one of {names}; got {search.counting!r}.")
    if search.top is not None and (search.min_fr is not None or search.min_sup is not None):
        raise InputError("Give either the number of top patterns or a threshold, not both.")
    for keyword in ("counting", "min_gap", "max_span", "chance", "starts_with", "ends_with"):
        is_given = getattr(search, keyword) != getattr(Search, keyword)
        if is_given and (reason := why_not(search, keyword)):
            raise InputError(reason)
    if search.counting == "head" and search.max_span is None:
        raise InputError(f"Head counting needs a largest span ({setting('max_span')}).")
