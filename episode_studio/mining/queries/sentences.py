"""A pattern or a rule in plain words."""

import math
from collections.abc import Mapping, Sequence

from episode_studio.mining.result import Result
from episode_studio.model.pattern import Pattern, Rule
from episode_studio.model.settings import SIGNIFICANCE_LEVEL


def sentence(result: Result, pattern: Pattern, values: Mapping[str, float]) -> str:
    """`values` are the pattern's, from `Result.values` or from asking."""
    count = int(values[result.count_name])
    conf = values.get("conf", math.nan)
    if conf > 0:
        text = _followed(result, Rule(pattern, len(pattern.steps) - 1), count, round(count / conf))
    else:
        text = _occurred(result, pattern, count)
    return f"{text} {_against_chance(values)}".strip()


def rule_sentence(result: Result, rule: Rule) -> str:
    whole, pre = result.find_any(rule.whole), result.find_any(rule.pre)
    if whole is None or pre is None:
        return (
            f"{_words(rule.pre)} is not often enough followed by {_words(rule.post)} to be listed."
        )
    text = _followed(result, rule, int(result.tree.count[whole]), int(result.tree.count[pre]))
    return f"{text} {_against_chance(result.values(whole))}".strip()


def _followed(result: Result, rule: Rule, count: int, of: int) -> str:
    unit = "case" if result.search.kind == "sequences" else "time"
    pre = _words(rule.pre) + ("," if len(rule.pre.steps) > 1 else "")
    return (
        f"{pre} was followed by {_words(rule.post)}{_bounds(result, len(rule.whole.steps) - 1)} "
        f"in {count:,} of {_counted(of, unit)} ({count / of:.0%})."
    )


def _occurred(result: Result, pattern: Pattern, count: int) -> str:
    if pattern.kind == "parallel" and len(pattern) > 1:
        gap = result.log.clock.duration_text(result.plan.reach)
        what = f"{_listed(pattern.labels)} occurred in any order, each within {gap} of the next,"
    else:
        comma = "," if len(pattern.steps) > 1 else ""
        what = f"{_words(pattern)}{comma} occurred{_bounds(result, len(pattern.steps) - 1)}{comma}"
    if pattern.kind == "sequences":
        return f"{what} in {count:,} of {_counted(result.log.case_count, 'case')}."
    return f"{what} {_counted(count, 'time')}."


def _bounds(result: Result, gaps: int) -> str:
    plan, duration = result.plan, result.log.clock.duration_text
    limits = []
    if plan.min_gap is not None:
        limits.append(f"after more than {duration(plan.min_gap)}")
    if plan.k is not None:
        limits.append(f"within {duration(plan.k)}")
    if limits and gaps > 1:
        limits = [f"({' and '.join(limits)} at each step)"]
    if plan.max_span is not None:
        limits.append(f"within {duration(plan.max_span)} of the start")
    return " " + " and ".join(limits) if limits and gaps else ""


def _against_chance(values: Mapping[str, float]) -> str:
    p = values.get("p", math.nan)
    if math.isnan(p) or values["fr"] == 0:
        return ""
    expected = values["expected"]
    about = "less than 1" if expected < 1 else f"about {expected:,.0f}"
    if p > SIGNIFICANCE_LEVEL:
        verdict = "not every step is beyond chance" if values["size"] > 2 else "not significant"
    else:
        verdict = "significant"
    level = "p < 0.001" if p < 0.001 else f"p = {p:.2g}"
    return f"Chance alone would give {about} (lift {values['lift']:,.1f}); {verdict} ({level})."


def _words(pattern: Pattern) -> str:
    return ", then ".join(" with ".join(step) for step in pattern.steps)


def _listed(labels: Sequence[str]) -> str:
    return f"{', '.join(labels[:-1])} and {labels[-1]}"


def _counted(count: int, unit: str) -> str:
    return f"{count:,} {unit}{'' if count == 1 else 's'}"
