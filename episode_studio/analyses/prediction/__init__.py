"""What warns of a target: rules chosen on the earlier part of a log, and scored on the later."""

from collections.abc import Sequence
from dataclasses import replace
from itertools import takewhile

import numpy as np

from episode_studio.analyses.base import Analysis, Inputs, label_called
from episode_studio.analyses.periods import split_log
from episode_studio.analyses.prediction.choosing import Round, choose_rules
from episode_studio.analyses.prediction.evidence import suggest_horizon
from episode_studio.analyses.prediction.findings import Prediction, Trial
from episode_studio.analyses.prediction.matching import AlertRule
from episode_studio.analyses.prediction.outcomes import Outcomes, Period
from episode_studio.analyses.prediction.parameters import OPTIONS, PredictionParameters
from episode_studio.errors import InputError
from episode_studio.events.log import EventLog
from episode_studio.job import Job
from episode_studio.model.pattern import Pattern
from episode_studio.wording import counted, setting

_FEWEST_TARGETS = 5


def predict(inputs: Inputs, parameters: PredictionParameters, job: Job) -> Prediction:
    trial = _prepare(inputs.log, parameters, job)
    rules, beat = choose_rules(trial.earlier, job)
    job.report("Scoring the rules")
    if beat is not None:
        notice = (
            f"The target tends to recur after {inputs.log.clock.duration_text(beat)}, so anything "
            "on that beat seems to warn of it. What foretells no more than the beat does is listed "
            "only if it hardly ever fails."
        )
        trial = replace(trial, notices=(*trial.notices, notice))
    return Prediction(trial, rules, job)


def score_patterns(
    inputs: Inputs, parameters: PredictionParameters, patterns: Sequence[Pattern], job: Job
) -> Prediction:
    """Each pattern up to its first target, as a rule whose duration suits the earlier part."""
    log, trial = inputs.log, _prepare(inputs.log, parameters, job)
    search, targets = Round(trial.earlier, np.empty(0, np.int64)), set(trial.parameters.target)
    rules: dict[Pattern, AlertRule] = {}
    for pattern in patterns:
        job.check()
        named = list(takewhile(targets.isdisjoint, pattern.steps))
        if named and all(log.label_index(name) is not None for step in named for name in step):
            steps = tuple(tuple(label_called(log, name) for name in step) for step in named)
            rules[pattern] = search.fitted(steps).rule
    if left_out := [str(pattern) for pattern in patterns if pattern not in rules]:
        notice = "Not scored, for starting with a target or holding a label that the log lacks: "
        trial = replace(trial, notices=(*trial.notices, notice + "; ".join(left_out) + "."))
    return Prediction(trial, list(rules.values()), job, list(rules))


def _prepare(log: EventLog, parameters: PredictionParameters, job: Job) -> Trial:
    names = tuple(dict.fromkeys(name.strip() for name in parameters.target))
    if not names:
        raise InputError(f"Name the event to be warned of, with {setting('target')}.")
    labels = [label_called(log, name) for name in names]
    job.report("Splitting the log")
    split = split_log(log, parameters.split)
    is_target = np.isin(np.arange(len(log.label_names)), labels)[log.labels]
    if is_target.all():
        raise InputError("Every event of the log is a target, so none is left to warn of them.")
    later_count = int(np.count_nonzero(is_target & split.is_later))
    _check_counts(
        names, int(log.label_counts[labels].sum()) - later_count, later_count, parameters.split
    )
    earlier, later = (
        Period(log.subset(wanted), labels, split.keeps_cases_whole)
        for wanted in (~split.is_later, split.is_later)
    )
    job.check()

    notices: tuple[str, ...] = ()
    horizon = parameters.horizon
    if horizon is None:
        job.report("Choosing a horizon")
        gap, stands_out = suggest_horizon(earlier)
        why = "covers the leads that stand out" if stands_out else "no lead stands out"
        horizon, notices = gap.text, (f"Suggested horizon = {gap.text} ({why}).",)
        job.check()
    ticks = log.clock.ticks_in(horizon, "The horizon")
    if ticks == 0:
        step = log.clock.duration_text(1)
        raise InputError(f"The horizon, {horizon}, is shorter than the log's finest step, {step}.")
    # No target lies further off than the log is long, and sums of ticks must not overflow.
    first, last = log.time_range
    outcomes = [Outcomes(period, min(ticks, last - first + 1)) for period in (earlier, later)]
    for part, name in zip(outcomes, ("earlier", "later"), strict=True):
        if not part.is_scored.any():
            raise InputError(
                f"The horizon, {horizon}, is longer than the {name} part of the log, so no alert "
                f"there can be scored. Shorten it, or change {setting('split')}."
            )
    used = replace(parameters, target=names, horizon=horizon)
    return Trial(log, used, split, outcomes[0], outcomes[1], notices)


def _check_counts(names: Sequence[str], earlier: int, later: int, split: str) -> None:
    target = " or ".join(repr(name) for name in names)
    if earlier + later <= _FEWEST_TARGETS:
        raise InputError(
            f"{target} is too rare to predict: the log has {counted(earlier + later, 'event')} of "
            f"it. It takes {_FEWEST_TARGETS} to choose rules on, and more to score them on."
        )
    if later == 0:
        raise InputError(
            f"All {earlier:,} events of {target} fall before the split at {split}, so no rule "
            f"could be scored. Move {setting('split')} earlier."
        )
    if earlier < _FEWEST_TARGETS:
        raise InputError(
            f"The split at {split} leaves {earlier or 'none'} of the {earlier + later:,} events of "
            f"{target} before it, and it takes {_FEWEST_TARGETS} to choose rules on. "
            f"Move {setting('split')} later."
        )


ANALYSIS = Analysis(OPTIONS, predict, recount=score_patterns)
