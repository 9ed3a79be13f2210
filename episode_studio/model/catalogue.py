"""The options of the command line and the API, with their help."""

from dataclasses import dataclass
from typing import Any

from episode_studio.events.generator import Model
from episode_studio.model.pattern import Kind
from episode_studio.model.settings import RESULT_LIMIT, Quality, Search, Shape
from episode_studio.options import Group, Option


@dataclass(frozen=True)
class Switches:
    """The two options of a run that are no field of its parameter objects."""

    parallel: bool = False
    rules: bool = False


SWITCHES = Group.of(
    "what to find",
    Switches,
    parallel=("", "events close together in any order"),
    rules=("", "list rules (if this has occurred, that follows)"),
)
SEARCH = Group.of(
    "mining",
    Search,
    k=("GAP", "the largest gap from one step to the next"),
    min_fr=("N", "the fewest occurrences of a frequent episode (default: suggested)"),
    min_sup=("N|P%", "the fewest cases that hold a frequent pattern (default: suggested)"),
    top=("N", "find the N most frequent and their ties, in place of a threshold"),
    min_size=("N", "the fewest events in a pattern"),
    max_size=(
        "N",
        "the most events in a pattern (default: 10 serial, 5 parallel, any for sequences)",
    ),
    counting=("WAY", "non-redundant (default), non-overlapped or head"),
    min_gap=("GAP", "every gap must be longer than this"),
    max_span=("GAP", "head counting: the longest time from the first step to the last"),
    starts_with=("LABEL", "search only for patterns that start with this label"),
    ends_with=("LABEL", "search only for patterns that end with this label"),
    no_repeats=("", "search only for patterns without a repeated label"),
    chance=("", "add the count expected by chance, the lift and a corrected p-value"),
    seed=("N", "the seed of the chance test and of suggestions (default: 0)"),
    limit=("N", f"stop at this many patterns, or rules (default: {RESULT_LIMIT:,})"),
    threads=("N", "the number of threads (default: one for each core)"),
)
QUALITY = Group.of(
    "quality",
    Quality,
    min_conf=("X", "the lowest confidence, from 0 to 1; with --rules, that of the rule"),
    min_coh=("X", "the lowest cohesion: how often the labels come in this order"),
    min_conf_b=("X", "the lowest backward confidence: how often the start precedes the rest"),
    any=("", "one threshold is enough (default: all must hold)"),
    where=("TEXT", "a condition such as 'size >= 3 and (conf > 0.8 or coh > 0.9)'"),
    significant=("", "keep only episodes that chance does not explain, at the 5% level"),
    maximal=("", "drop a pattern that lies within another that passes"),
    closed=("", "drop a pattern that lies within another of equal support"),
)
SHAPE = Group.of(
    "narrowing a list of patterns (last, as the filters of the window's table do)",
    Shape,
    "show_",
    min_size=("N", "show patterns of at least N events"),
    max_size=("N", "show patterns of at most N events"),
    contains=("LABEL", "show patterns that hold this label; repeat for more"),
    starts_with=("LABEL", "show patterns that start with this label"),
    ends_with=("LABEL", "show patterns that end with this label"),
    no_repeats=("", "show patterns without a repeated label"),
)
GENERATING = Group.of(
    "the model",
    Model,
    shortest_delay=("SECONDS", "the shortest delay along a chain (default: 0.005)"),
    longest_delay=("SECONDS", "the longest delay along a chain (default: 0.015)"),
    reliability=("X", "how often an event triggers the next in its chain (default: 0.95)"),
    length=("SECONDS", "the length of the log (default: 5)"),
    seed=("N", "the same seed gives the same log (default: 0)"),
)
COUNTING = SEARCH.only("k", "counting", "min_gap", "max_span")
PARALLEL = SWITCHES.only("parallel")
SWEEP_SEARCH = SEARCH.without("k", "min_sup", "top", "chance")
THRESHOLDS = QUALITY.only("min_conf", "min_coh", "min_conf_b")


def run_groups(kind: Kind) -> tuple[Group[Switches], Group[Search], Group[Quality], Group[Shape]]:
    """The options that apply to mining this kind of pattern."""
    if kind == "sequences":
        search = SEARCH.without("min_fr", "counting", "min_gap", "max_span", "chance")
        return SWITCHES.only("rules"), search, QUALITY.without("min_coh", "significant"), SHAPE
    return SWITCHES, SEARCH.without("min_sup"), QUALITY.without("closed"), SHAPE


def run_options(search: Search, quality: Quality, shape: Shape, rules: bool) -> dict[Option, Any]:
    """The options of a run that are not at their defaults. A shape does not apply to rules."""
    _, searching, judging, narrowing = run_groups(search.kind)
    narrowed = {} if rules else narrowing.changed(shape)
    return searching.changed(search) | judging.changed(quality) | narrowed
