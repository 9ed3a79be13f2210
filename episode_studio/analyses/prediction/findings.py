"""The rules with their scores on the later part of the log."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import polars as pl

from episode_studio.analyses.base import Findings, Table, occurrences_of
from episode_studio.analyses.periods import Split
from episode_studio.analyses.prediction.matching import AlertRule
from episode_studio.analyses.prediction.outcomes import Outcomes, Score
from episode_studio.analyses.prediction.parameters import PredictionParameters
from episode_studio.drawing.markup import Markup, tag
from episode_studio.drawing.plot import HALF, Plot
from episode_studio.events.arrays import Longs
from episode_studio.events.axis_marks import Ticks
from episode_studio.events.clock import SECONDS_IN
from episode_studio.events.log import EventLog
from episode_studio.events.occurrences import Occurrences
from episode_studio.job import Job
from episode_studio.model.columns import Column, number_text, percent_text
from episode_studio.model.pattern import Pattern
from episode_studio.wording import counted

_MONTH = SECONDS_IN["d"] * 36525 / 1200

COLUMNS = (
    Column("within", "Within", "The longest time from its first event to its last.", "duration"),
    Column("alerts", "Alerts", "The alerts that were scored, in the later part.", "count"),
    Column("precision", "Precision", "The share of its alerts that a target followed.", "percent"),
    Column("recall", "Recall", "The share of the targets that it warned of.", "percent"),
    Column("lead", "Lead", "The median time from a right alert to its target.", "duration"),
)
_CURVE_COLUMNS = (
    Column("alerts", "Alerts", "The alerts of this rule and those above it.", "count"),
    Column("precision", "Precision", "The share of those that a target followed.", "percent"),
    Column("recall", "Recall", "The share of the targets that they warned of.", "percent"),
)
_SCHEMA = pl.Schema(
    {"steps": pl.List(pl.List(pl.String))}
    | {each.name: pl.Int64() if each.form == "count" else pl.Float64() for each in COLUMNS}
    | dict.fromkeys(("false_alerts", "warned"), pl.Int64())
)


@dataclass(frozen=True, eq=False)
class Trial:
    """A log made ready for choosing rules and for scoring them."""

    log: EventLog
    parameters: PredictionParameters
    split: Split
    earlier: Outcomes
    later: Outcomes
    notices: tuple[str, ...]


class Prediction(Findings):
    noun = "rules"
    columns = COLUMNS

    def __init__(
        self,
        trial: Trial,
        rules: Sequence[AlertRule],
        job: Job,
        given: Sequence[Pattern] | None = None,
    ) -> None:
        """`given` are the user's patterns, if the rules stand for those."""
        self.log, self.parameters, self.notices = trial.log, trial.parameters, trial.notices
        self.split, self.rules = trial.split, rules
        self._later, self._given = trial.later, given
        self._places = np.flatnonzero(trial.split.is_later)  # of the later part's events
        self.horizon, self.random_precision = trial.later.horizon, trial.later.random_precision
        self._matches = []
        for rule in rules:
            job.check()
            self._matches.append(trial.later.period.matcher.match(rule.steps).within(rule.within))
        self.scores = [trial.later.score(each.alerts) for each in self._matches]
        self.curve = self._curve_of(np.arange(len(rules)))
        self.together = self.curve[-1] if rules else self._score_of(np.arange(0))

    def __len__(self) -> int:
        return len(self.rules)

    def steps(self, row: int) -> tuple[tuple[str, ...], ...]:
        names = self.log.label_names
        return tuple(tuple(names[label] for label in step) for step in self.rules[row].steps)

    def pattern(self, row: int) -> Pattern:
        return self._own_pattern(row) if self._given is None else self._given[row]

    def _own_pattern(self, row: int) -> Pattern:
        steps = self.steps(row)
        return Pattern("serial" if all(len(step) == 1 for step in steps) else "motif", steps)

    def titles(self, rows: Longs) -> pl.Series:
        return pl.Series([str(self._own_pattern(row)) for row in rows.tolist()], dtype=pl.String)

    def frame(self, rows: Longs) -> pl.DataFrame:
        records = [
            {
                "steps": [list(step) for step in self.steps(row)],
                "within": self._in_unit(rule.within if rule.size > 1 else None),
                **self._figures(self.scores[row]),
            }
            for row in rows.tolist()
            for rule in [self.rules[row]]
        ]
        return pl.DataFrame(records, _SCHEMA)

    def _figures(self, score: Score) -> dict[str, Any]:
        return {
            "alerts": score.alerts,
            "precision": score.precision,
            "recall": score.recall,
            "lead": self._in_unit(score.lead),
            "false_alerts": len(score.wrong),
            "warned": score.warned,
        }

    def _in_unit(self, ticks: float | None) -> float | None:
        tick = self.log.clock.tick
        return None if ticks is None else ticks * tick.numerator / tick.denominator

    def totals(self) -> dict[str, Any]:
        return {
            "target": list(self.parameters.target),
            "horizon": self._in_unit(self._later.horizon),
            "split": self.log.clock.time_text(self.split.tick),
            "targets": len(self.together.is_warned),
            **self._figures(self.together),
            "false_alerts_per_case": len(self.together.wrong) / self._later.period.log.case_count,
            "false_alerts_per_case_month": self._false_alerts_per_case_month(),
            "random_precision": self.random_precision,
        }

    def _false_alerts_per_case_month(self) -> float | None:
        clock = self.log.clock
        if clock.unit is None or self.split.keeps_cases_whole:
            return None
        ticks = self._later.period.watched.clipped(0, self._later.last_scored + 1.0).lengths.sum()
        months = max(float(ticks), 1.0) * float(clock.tick_seconds / _MONTH)
        return len(self.together.wrong) / months

    def sentence(self, row: int, job: Job) -> str:
        rule, clock = self.rules[row], self.log.clock
        within = f" within {clock.duration_text(rule.within)}" if rule.within else " at one time"
        subject = f"{self._own_pattern(row)}{within if rule.size > 1 else ''}"
        return f"{subject} {self._performance(self.scores[row])}."

    def _performance(self, score: Score) -> str:
        noun = "target" if len(self.parameters.target) > 1 else f"{self._target_text} event"
        warned = f"{score.warned:,}" if score.warned else "none"
        text = f"warned of {warned} of {counted(len(score.is_warned), noun)}"
        if score.lead is not None:
            text += f", typically {self.log.clock.duration_text(score.lead)} ahead"
        if score.alerts == 0:
            return text + ", and raised no alert that could be scored"
        if len(score.wrong) == 0:
            return text + ", with no false alert"
        return text + f", with {counted(len(score.wrong), 'false alert')} in {score.alerts:,}"

    @property
    def _target_text(self) -> str:
        return " or ".join(f"“{name}”" for name in self.parameters.target)

    def headline(self) -> str:
        horizon = self.log.clock.duration_text(self._later.horizon)
        if not self.rules and self._given is not None:
            return "None of these patterns can be scored as a warning."
        if not self.rules:
            return (
                f"In the earlier part of the log, nothing warns of {self._target_text} within "
                f"{horizon} more clearly than chance would."
            )
        rules = counted(len(self), "rule") + " together" * (len(self) > 1)
        scope = f"From {self.log.clock.time_text(self.split.tick)} on"
        if self.split.keeps_cases_whole:
            scope = f"In the last {counted(self._later.period.log.case_count, 'case')}"
        text = f"{scope}, {rules} {self._performance(self.together)}"
        if len(self.together.wrong):
            text += self._false_alert_rate()
        random = percent_text(self.random_precision)
        return f"{text}. Of random alerts, {random} would be right within {horizon}."

    def _false_alert_rate(self) -> str:
        monthly, cases = self._false_alerts_per_case_month(), self._later.period.log.case_count
        if monthly is not None:
            return f" ({number_text(monthly)} a month{' for each case' * (cases > 1)})"
        return f" ({number_text(len(self.together.wrong) / cases)} for each case)" * (cases > 1)

    def occurrences(self, row: int, job: Job) -> Occurrences:
        """One for each scored alert."""
        matches = self._matches[row]
        scored = matches.events[self._later.is_scored[matches.alerts]]
        return occurrences_of(self.rules[row].steps, self._places[scored])

    def _score_of(self, rows: Longs) -> Score:
        """Of these rules together."""
        alerts = [self._matches[row].alerts for row in rows.tolist()]
        return self._later.score(np.concatenate([np.empty(0, np.int64), *alerts]))

    def _curve_of(self, rows: Longs) -> list[Score]:
        """The scores of the first of these rules, the first two, and so on."""
        return [self._score_of(rows[: count + 1]) for count in range(len(rows))]

    def marked_events(self, score: Score) -> dict[str, Longs]:
        """The events of the log that are right alerts, wrong alerts and missed targets."""
        missed = self._later.period.targets[~score.is_warned]
        parts = {"right": score.right, "wrong": score.wrong, "missed": missed}
        return {name: self._places[events] for name, events in parts.items()}

    def tables(self) -> dict[str, Table]:
        return {
            "curve": Table("As rules are added", self._curve_table, len(self) > 1, _CURVE_COLUMNS),
            "alerts": Table.of("Alerts", self._alert_table),
            "missed": Table.of_events("Missed targets", self.log, self._missed_targets),
        }

    def _curve_table(self, rows: Longs, job: Job) -> pl.DataFrame:
        rows = np.sort(rows)
        schema = {name: _SCHEMA[name] for name in ("alerts", "precision", "recall")}
        figures = pl.DataFrame([self._figures(score) for score in self._curve_of(rows)], schema)
        return self.titles(rows).alias("added").to_frame().hstack(figures)

    def _alert_table(self, rows: Longs, job: Job) -> tuple[pl.DataFrame, Longs]:
        score, period = self._score_of(rows), self._later.period
        alerts = np.sort(np.append(score.right, score.wrong))
        is_right, moments = self._later.is_right[alerts], period.matcher.moments
        raised_by = np.zeros(len(alerts), np.int64)
        for place, row in reversed(list(enumerate(rows.tolist()))):
            raised_by[np.isin(moments[alerts], moments[self._matches[row].alerts])] = place
        leads = np.where(is_right, period.until_target[alerts] * float(self.log.clock.tick), np.nan)
        table = self.log.describe(self._places[alerts]).with_columns(
            rule=self.titles(rows).gather(raised_by),
            outcome=pl.Series(["wrong", "right"]).gather(is_right.astype(np.int64)),
            lead=pl.Series(leads, nan_to_null=True),
        )
        return table, self._places[alerts]

    def _missed_targets(self, rows: Longs, job: Job) -> Longs:
        return self.marked_events(self._score_of(rows))["missed"]

    def figure(self, rows: Longs, job: Job) -> Markup | None:
        """Precision against recall as the rules are added, each under its place in the list."""
        curve = self._curve_table(rows, job).with_columns(count=np.argsort(rows) + 1)
        curve = curve.drop_nulls("precision")
        if curve.is_empty():
            return None
        plot = Plot(HALF, 280, top=24)
        points = [
            (count, plot.x(recall), plot.y(precision))
            for count, recall, precision in curve.select("count", "recall", "precision").rows()
        ]
        random = plot.y(self.random_precision)
        # Its label goes to the end that the rules leave free.
        side, label_x = (
            ("end", plot.x(1)) if points[0][1] < plot.x(0.5) else ("start", plot.x(0.01))
        )
        shapes = [
            tag("line", x1=plot.x(0), x2=plot.x(1), y1=random, y2=random, class_="limit"),
            tag("text", "random alerts", x=label_x, y=random - 5, class_=side),
            tag(
                "polyline",
                points=" ".join(f"{x:.1f},{y:.1f}" for _, x, y in points),
                class_="line c0",
            ),
        ]
        for count, x, y in points:
            shapes.append(tag("circle", cx=x, cy=y, r=4, class_="c0"))
            shapes.append(tag("text", str(count), x=x, y=y - 9))
        marks = tuple((step / 4, f"{step * 25}%") for step in range(5))
        return plot.svg(shapes, Ticks(marks, "Recall"), Ticks(marks, "Precision"))
