"""A pattern or a rule in plain words. A sentence looks at the events, so it can be slow."""

from collections.abc import Mapping

from episode_studio.job import Job
from episode_studio.mining.chance.verdict import against_chance
from episode_studio.mining.queries.rule_exceptions import find_exceptions
from episode_studio.mining.result import Result
from episode_studio.model.columns import percent_text
from episode_studio.model.pattern import Pattern, Rule
from episode_studio.wording import all_of, counted

# What keeps a count below the number of places at which the pattern can be seen.
_COUNTED_WITH = {"non-redundant": "no event used twice", "non-overlapped": "no overlap"}


def sentence(
    result: Result, pattern: Pattern, values: Mapping[str, float], job: Job | None = None
) -> str:
    """`values` are the pattern's, from `Result.values` or from asking."""
    count = int(values[result.count_name])
    if count and len(pattern.steps) > 1:
        text = _followed(result, Rule(pattern, len(pattern.steps) - 1), job)
    else:
        text = _occurred(result, pattern, count)
    return f"{text} {against_chance(values)}".strip()


def rule_sentence(result: Result, rule: Rule, job: Job | None = None) -> str:
    node = result.find_any(rule.whole)
    chance = "" if node is None else against_chance(result.values(node))
    return f"{_followed(result, rule, job)} {chance}".strip()


def _followed(result: Result, rule: Rule, job: Job | None) -> str:
    """How often the one part followed the other, and the count as well if that differs."""
    exceptions = find_exceptions(result, rule, job)
    of, count = exceptions.pre_count, exceptions.whole_count
    if of == 0:
        return _occurred(result, rule.pre, 0)
    followed = of - len(exceptions.not_followed)
    pre = _words(rule.pre) + ("," if len(rule.pre.steps) > 1 else "")
    share = f"its {counted(of, 'case')}" if rule.whole.kind == "sequences" else counted(of, "time")
    text = (
        f"{pre} was followed by {_words(rule.post)}{_bounds(result, rule.whole)} "
        f"in {followed:,} of {share} ({percent_text(followed / of)})."
    )
    if count < followed:
        text += f" With {_COUNTED_WITH[result.resolved.counting]}, fr is {count:,}"
    elif count > followed:
        text += f" With other events chosen for its first steps, fr is {count:,}"
    return text if count == followed else f"{text} (conf {percent_text(count / of)})."


def _occurred(result: Result, pattern: Pattern, count: int) -> str:
    if pattern.kind == "parallel" and len(pattern) > 1:
        gap = _exact_duration(result, result.resolved.reach, result.search.k)
        what = f"{all_of(pattern.labels)} occurred in any order, each within {gap} of the next,"
    else:
        comma = "," if len(pattern.steps) > 1 else ""
        bounds = _bounds(result, pattern)
        what = f"{_words(pattern)}{comma} occurred{bounds}{comma if bounds else ''}"
    if pattern.kind == "sequences":
        return f"{what} in {count:,} of {counted(result.log.all_case_count, 'case')}."
    label = result.log.label_index(pattern.labels[0])
    if (
        len(pattern) == 1
        and label is not None
        and count < (events := result.log.label_counts[label])
    ):
        return f"{what} {events:,} times. With simultaneous ones counted once, fr is {count:,}."
    reuse = ", with no event used twice" if pattern.kind == "parallel" and len(pattern) > 1 else ""
    return f"{what} {counted(count, 'time')}{reuse if count else ''}."


def _bounds(result: Result, pattern: Pattern) -> str:
    resolved, search, gaps = result.resolved, result.search, len(pattern.steps) - 1
    limits = []
    if resolved.min_gap is not None:
        limits.append(
            f"after more than {_exact_duration(result, resolved.min_gap, search.min_gap)}"
        )
    if resolved.k is not None:
        limits.append(f"within {_exact_duration(result, resolved.k, search.k)}")
    if limits and gaps > 1:
        limits = [f"({' and '.join(limits)} at each step)"]
    if resolved.max_span is not None:
        span = _exact_duration(result, resolved.max_span, search.max_span)
        limits.append(f"within {span} of the start")
    return " " + " and ".join(limits) if limits and gaps else ""


def _exact_duration(result: Result, ticks: int, typed: str | None) -> str:
    """The readable form of a bound, unless its rounding would make it another bound."""
    clock = result.log.clock
    text = clock.duration_text(ticks)
    return text if typed is None or clock.ticks_in(text.replace(",", "")) == ticks else typed


def _words(pattern: Pattern) -> str:
    return ", then ".join(" with ".join(step) for step in pattern.steps)
