"""The options of the command line and the API, with their help."""

from dataclasses import dataclass
from typing import get_args

from episode_studio.events.generator import Model
from episode_studio.model.kinds import why_not
from episode_studio.model.pattern import Kind
from episode_studio.model.settings import (
    RESULT_LIMIT,
    CountingName,
    Heading,
    Listing,
    Quality,
    Search,
    Shape,
)
from episode_studio.options import Group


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
    max_span=(
        "GAP",
        "head counting and sequences: the longest time from first to last step",
    ),
    starts_with=("LABEL", "search only for patterns that start with this label"),
    ends_with=("LABEL", "search only for patterns that end with this label"),
    no_repeats=("", "search only for patterns without a repeated label"),
    chance=("", "add the count expected by chance, the lift and a corrected p-value"),
    seed=("N", "the seed of the chance test and of suggestions (default: 0)"),
    limit=("N", f"stop at this many patterns, or rules (default: {RESULT_LIMIT:,})"),
    threads=("N", "the number of threads (default: one for each core)"),
).one_of("min_fr", "min_sup", "top")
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
LISTING = Group.of(
    "listing",
    Listing,
    sort=(
        "KEY",
        "frequency, strength (the window's order), pattern, starred or a column; also KEY:asc",
    ),
    starred=("", "list a project's starred patterns, found or not"),
)
HEADING = Group.of(
    "the report",
    Heading,
    title=("TEXT", "the title of a report"),
    conclusion=("TEXT", "your own words, with which a report opens"),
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
MINING = (SWITCHES, SEARCH, QUALITY, SHAPE)
COUNTING = SEARCH.only("k", "counting", "min_gap", "max_span")
PARALLEL = SWITCHES.only("parallel")
THRESHOLDS = QUALITY.only("min_conf", "min_coh", "min_conf_b")


def options_of_kind(*kinds: Kind) -> set[str]:
    """The keywords of mining that apply to some way of counting one of these kinds."""
    searches = [Search(kind, counting=way) for kind in kinds for way in get_args(CountingName)]
    return {
        keyword
        for group in MINING
        for keyword in group.keywords
        if any(why_not(search, keyword) is None for search in searches)
        and (keyword != "parallel" or "parallel" in kinds)
    }
