"""The links of a log as tables, sentences and a figure."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np
import polars as pl

from episode_studio.analyses.base import Findings, Table, label_called
from episode_studio.analyses.links.explaining import (
    Delays,
    delays_between,
    explain,
    joining_links,
    nearest_pairs,
)
from episode_studio.analyses.links.figure import graph_figure
from episode_studio.analyses.links.graph import Graph, Pair
from episode_studio.analyses.links.layout import READABLE, Layout, lay_out
from episode_studio.analyses.links.pairs import origins
from episode_studio.analyses.links.screening import FEWEST_PAIRS
from episode_studio.analyses.links.search import Outcome
from episode_studio.drawing.markup import Markup
from episode_studio.drawing.plot import PAGE
from episode_studio.errors import InputError
from episode_studio.events.arrays import Longs
from episode_studio.events.log import EventLog
from episode_studio.events.occurrences import Occurrences
from episode_studio.job import Job
from episode_studio.model.columns import Column, number_text, percent_text
from episode_studio.model.pattern import Pattern, parse_pattern
from episode_studio.options import Group
from episode_studio.wording import counted, setting

_COUNTS_TRIED = (80, 60, 48, 40, 32, 26, 20, 16, 12, 10, 8, 6)
_MOST_GROUPS_NAMED = 10


@dataclass(frozen=True)
class LinkParameters:
    explain: tuple[str, ...] = ()  # pairs such as "A -> B"
    threads: int | None = None  # None: every core

    def asked_pairs(self, log: EventLog) -> list[Pair]:
        pairs = []
        for text in self.explain:
            steps = parse_pattern(text, "serial", log.label_names).steps
            if [len(step) for step in steps] != [1, 1]:
                raise InputError(
                    f"{setting('explain')} takes two labels, such as 'A -> B'; got {text[:60]!r}."
                )
            pairs.append((label_called(log, steps[0][0]), label_called(log, steps[1][0])))
        return pairs


OPTIONS = Group.of(
    "links",
    LinkParameters,
    explain=("'A -> B'", "say what joins this pair, if it is no link; repeat for more"),
    threads=("N", "the number of threads (default: one for each core)"),
)


ROOT_COLUMNS = (
    Column("sets_off", "Sets off", "The events that follow from it, along any links.", "count"),
    Column("share", "Share of log", "Those as a part of all events.", "percent"),
    Column("spontaneous", "Spontaneous", "Its own events that no link accounts for.", "count"),
)


class Root(NamedTuple):
    label: int
    spontaneous: int
    sets_off: int


class Links(Findings):
    noun = "links"
    columns = (
        Column("triggers", "Triggers", "The effects that it sets off for each cause."),
        Column("share", "Share", "The part of all the effects that it accounts for.", "percent"),
        Column("delay", "Delay", "The median time from a cause to its effect.", "duration"),
        Column("pairs", "Pairs", "The effects that it accounts for, each with its cause.", "count"),
    )

    def __init__(self, log: EventLog, outcome: Outcome, parameters: LinkParameters) -> None:
        links = self.links = outcome.links
        self.log, self.together, self.parameters = log, outcome.together, parameters
        self._outcome = outcome
        self.graph = Graph((link.cause, link.effect) for link in links)
        self._rows = {(link.cause, link.effect): row for row, link in enumerate(links)}
        self.causes = np.array([link.cause for link in links], np.int64)
        self.effects = np.array([link.effect for link in links], np.int64)
        self.sizes = np.array([len(link.pairs) for link in links], np.int64)
        each = (np.sort(self.delays_of(row)) for row in range(len(links)))
        # In ticks. The mean of the middle two could fall between two peaks, where no pair is.
        self.delays = np.array([delays[len(delays) // 2] for delays in each], np.int64)
        self.triggers = self.sizes / log.label_counts[self.causes]
        self.shares = self.sizes / log.label_counts[self.effects]
        self.roots = self._rank_roots()
        self._answers = [
            {"from": log.label_names[a], "to": log.label_names[b], "explanation": self.about(a, b)}
            for a, b in parameters.asked_pairs(log)
        ]
        self.notices = (
            *(answer["explanation"] for answer in self._answers),
            *self._together_notice(),
        )

    def __len__(self) -> int:
        return len(self.links)

    def row_of(self, cause: int, effect: int) -> int | None:
        return self._rows.get((cause, effect))

    def delays_of(self, row: int) -> Longs:
        """From the cause to the effect of each pair, in ticks."""
        times = self.log.times[self.links[row].pairs]
        return times[:, 1] - times[:, 0]

    def explain(self, cause: str, effect: str) -> str:
        """What joins two labels, in words: a link, other links, or nothing that was found."""
        return self.about(label_called(self.log, cause), label_called(self.log, effect))

    def about(self, cause: int, effect: int) -> str:
        row = self.row_of(cause, effect)
        if row is not None:
            return self.sentence(row, Job())
        return explain(self._outcome, self.graph, self.log.label_names, cause, effect)

    def about_label(self, label: int) -> str:
        count = int(self.log.label_counts[label])
        spontaneous = count - int(self.sizes[self.effects == label].sum())
        name = self.log.label_names[label]
        text = f"{name}: {counted(count, 'event')}, {spontaneous:,} spontaneous."
        sets_off = sum(root.sets_off for root in self.roots if root.label == label)
        return f"{text} These set off {counted(sets_off, 'event')}." if sets_off else text

    def histogram(self, cause: int, effect: int) -> Delays:
        """It spans the link, or the links that join the pair, or else the pair's usual gap."""
        row = self.row_of(cause, effect)
        joining = [
            self.delays_of(self._rows[pair]) for pair in joining_links(self.graph, cause, effect)
        ]
        reach = 1.5 * sum(float(np.quantile(delays, 0.9)) for delays in joining)
        if not joining and len(pairs := nearest_pairs(self.log, cause, effect)):
            reach = 3 * float(np.median(np.diff(self.log.times[pairs])))
        linked = np.empty(0, np.int64) if row is None else self.delays_of(row)
        return delays_between(self.log, cause, effect, linked, reach)

    def frame(self, rows: Longs) -> pl.DataFrame:
        tick = self.log.clock.tick
        return pl.DataFrame(
            {
                "from": self._names.gather(self.causes[rows]),
                "to": self._names.gather(self.effects[rows]),
                "triggers": self.triggers[rows],
                "share": self.shares[rows],
                "delay": self.delays[rows] * float(tick.numerator) / float(tick.denominator),
                "pairs": self.sizes[rows],
            }
        )

    def flat(self, rows: Longs) -> pl.DataFrame:
        return self.frame(rows)

    def titles(self, rows: Longs) -> pl.Series:
        return pl.Series([str(self.pattern(row)) for row in rows.tolist()], dtype=pl.String)

    def pattern(self, row: int) -> Pattern:
        link, names = self.links[row], self.log.label_names
        return Pattern.of("serial", (names[link.cause], names[link.effect]))

    def occurrences(self, row: int, job: Job) -> Occurrences:
        return Occurrences.of_rows(self.links[row].pairs)

    def sentence(self, row: int, job: Job) -> str:
        cause, effect = self.pattern(row).labels
        delay, total = self.delays[row], self.log.label_counts[self.effects[row]]
        when = f"{self.log.clock.duration_text(delay)} later" if delay else "at the same time"
        claim = f"sets off {effect}, typically {when}"
        if self.sizes[row] < FEWEST_PAIRS:
            claim = f"may set off {effect}, {when}, but the evidence is faint"
        return (
            f"{cause} {claim}. That accounts for {self.sizes[row]:,} "
            f"of the {total:,} events of {effect} ({percent_text(self.shares[row])}), "
            f"or {number_text(self.triggers[row])} for each event of {cause}."
        )

    def headline(self) -> str:
        names = self.log.label_names
        text = "No label was found to set off another."
        if self.links:
            verb = "accounts" if len(self) == 1 else "account"
            share = percent_text(self.explained)
            text = f"{counted(len(self), 'link')} {verb} for {share} of the events."
        if self.roots:
            root = self.roots[0]
            events = counted(root.sets_off, "event")
            text += f" {names[root.label]} sets off the most, directly or not: {events}."
        return text

    @property
    def explained(self) -> float:
        return int(self.sizes.sum()) / max(len(self.log), 1)

    def totals(self) -> dict[str, Any]:
        names = self.log.label_names
        totals = {
            "explained": self.explained,
            "together": [[names[label] for label in group] for group in self.together],
            "roots": self.root_frame().to_dicts(),
        }
        return totals | ({"explanations": self._answers} if self._answers else {})

    def tables(self) -> dict[str, Table]:
        return {
            "roots": Table("Roots", lambda rows, job: self.root_frame(), columns=ROOT_COLUMNS),
            "together": Table(
                "Labels that come together", lambda rows, job: self._together_frame()
            ),
        }

    def root_frame(self) -> pl.DataFrame:
        labels, spontaneous, sets_off = np.array(self.roots, np.int64).reshape(-1, 3).T
        return pl.DataFrame(
            {
                "root": self._names.gather(labels),
                "spontaneous": spontaneous,
                "sets_off": sets_off,
                "share": sets_off / max(len(self.log), 1),
            }
        )

    def layout(self, rows: Longs, width: float, height: float) -> Layout:
        """Of these links, for a room of this shape."""
        arrows = {}
        for row in np.unique(rows).tolist():
            delay = self.log.clock.duration_text(self.delays[row])
            triggers = number_text(float(f"{self.triggers[row]:.2g}"))
            arrows[row] = self.links[row].cause, self.links[row].effect, f"{delay} · ×{triggers}"
        return lay_out(arrows, self.log.label_names, width, height)

    def readable_layout(self, rows: Longs, needed: Longs, width: float, height: float) -> Layout:
        """Of the needed links, and as many of the strongest `rows` as can be read in the room."""
        for count in sorted({min(count, len(rows)) for count in _COUNTS_TRIED}, reverse=True):
            layout = self.layout(np.append(np.sort(rows)[:count], needed), width, height)
            if layout.scale_in(width, height) >= READABLE:
                break
        return layout

    def figure(self, rows: Longs, job: Job) -> Markup | None:
        if not len(rows):
            return None
        layout = self.readable_layout(rows, rows[:0], 0.9 * PAGE, 1.2 * PAGE)
        return graph_figure(layout, self.log, self.shares, len(rows))

    @cached_property
    def _names(self) -> pl.Series:
        return pl.Series(self.log.label_names, dtype=pl.String)

    def _together_notice(self) -> list[str]:
        names, more = self.log.label_names, len(self.together) - _MOST_GROUPS_NAMED
        groups = [
            str(Pattern.of("parallel", [names[label] for label in group]))
            for group in self.together[:_MOST_GROUPS_NAMED]
        ]
        text = "; ".join(groups) + f"; and {more:,} more" * (more > 0)
        return [f"These come together, with no evidence of a direction: {text}."] if groups else []

    def _together_frame(self) -> pl.DataFrame:
        names = self.log.label_names
        rows = [(n, names[a]) for n, group in enumerate(self.together, 1) for a in group]
        return pl.DataFrame(rows, {"group": pl.Int64, "event": pl.String}, orient="row")

    def _rank_roots(self) -> list[Root]:
        log = self.log
        origin = origins(self.links, len(log))
        is_effect = origin != np.arange(len(log))
        sets_off = np.bincount(log.labels[origin[is_effect]], minlength=len(log.label_names))
        spontaneous = np.bincount(log.labels[~is_effect], minlength=len(log.label_names))
        ranked = np.argsort(-sets_off, kind="stable")[: np.count_nonzero(sets_off)]
        return [Root(a, int(spontaneous[a]), int(sets_off[a])) for a in ranked.tolist()]
