"""What an export holds, and its rows in pieces, whichever kind of thing was chosen."""

from collections.abc import Iterator, Mapping, Sequence, Set
from dataclasses import dataclass, field
from typing import Protocol

import numpy as np
import polars as pl

from episode_studio.errors import InputError
from episode_studio.events.arrays import Ints, Longs
from episode_studio.events.preparing import Preparation
from episode_studio.job import Job
from episode_studio.mining.queries.asking import ask
from episode_studio.mining.queries.sentences import rule_sentence, sentence
from episode_studio.mining.result import Result
from episode_studio.mining.rules import Rules
from episode_studio.model.pattern import Pattern
from episode_studio.model.settings import Quality, Shape
from episode_studio.saving.atomic import AnyPath

_PIECE = 100_000


@dataclass(frozen=True, eq=False)
class Export:
    """The chosen patterns or rules of a result, and what a reader needs to know about them."""

    result: Result
    quality: Quality
    patterns: Ints | Longs | Sequence[Pattern] | Rules  # nodes, any patterns, or rules
    stars: Set[Pattern] = frozenset()
    notes: Mapping[Pattern, str] = field(default_factory=dict)
    inputs: Sequence[AnyPath] = ()  # never overwritten
    preparation: Preparation = field(default_factory=Preparation)
    shape: Shape = field(default_factory=Shape)


class _Rows(Protocol):
    def __len__(self) -> int: ...

    def frame(self, part: slice) -> pl.DataFrame:
        """The rows under their JSON keys."""

    def numbers(self, part: slice) -> pl.DataFrame:
        """The columns of numbers that exist for this run."""

    def texts(self, part: slice) -> dict[str, pl.Series]:
        """The notation for each of the frame's columns of labels."""

    def whole_texts(self, part: slice) -> pl.Series:
        """The notation of each row's pattern, or of the whole of its rule."""

    def occurring_events(self) -> int:
        """The events in all occurrences of all rows, known without finding them."""

    def pattern(self, row: int) -> Pattern: ...

    def sentence(self, row: int) -> str: ...


class Listing:
    """An export as a table. Making one counts the chosen patterns that were not mined."""

    def __init__(self, export: Export, job: Job | None = None) -> None:
        self.export, self.result, self.job = export, export.result, job or Job()
        self.noun = "patterns" if self.result.search.kind == "sequences" else "episodes"
        self.complete = self.result.complete
        self.notices = list(self.result.notices)
        self.omissions: list[str] = []  # what the writers had to leave out, a sentence each
        self.rows: _Rows
        if isinstance(export.patterns, Rules):
            self.noun, self.rows = "rules", _RuleRows(self.result, export.patterns)
            self.complete = self.complete and export.patterns.complete
            self.notices += export.patterns.notices
        elif isinstance(export.patterns, np.ndarray):
            self.rows = _NodeRows(self.result, export.patterns)
        else:
            self.rows = _AskedRows(export, self._countable(export.patterns), self.job)
        if not self.result.complete and (export.quality.maximal or export.quality.closed):
            word = "Maximal" if export.quality.maximal else "Closed"
            self.notices.append(f"{word} here means among those found.")
        kind = self.result.search.kind
        self._stars = [str(pattern) for pattern in export.stars if pattern.kind == kind]
        self._notes = {str(p): note for p, note in export.notes.items() if p.kind == kind and note}

    def __len__(self) -> int:
        return len(self.rows)

    def table(self, part: slice = slice(None), *, as_text: bool = False) -> pl.DataFrame:
        """Rows with their labels as lists or, `as_text`, in the notation `A → {B, C}`."""
        if as_text:
            table = pl.DataFrame(self.rows.texts(part)).hstack(self.rows.numbers(part))
        else:
            table = self.rows.frame(part)
        return table.hstack(self.marks(part)) if self._stars or self._notes else table

    def marks(self, part: slice) -> pl.DataFrame:
        """The columns `starred` and `note`. A rule has those of its whole pattern."""
        texts = self.rows.whole_texts(part)
        notes = texts.replace_strict(self._notes, default=None, return_dtype=pl.String)
        return pl.DataFrame({"starred": texts.is_in(self._stars), "note": notes})

    def parts(self) -> Iterator[slice]:
        """All rows in at least one part, with progress and a chance to cancel between them."""
        for start in range(0, max(len(self), 1), _PIECE):
            self.job.check()
            self.job.report(f"Writing {self.noun}", start / max(len(self), 1))
            yield slice(start, start + _PIECE)

    def pieces(self, *, as_text: bool = False) -> Iterator[pl.DataFrame]:
        return (self.table(part, as_text=as_text) for part in self.parts())

    def titles(self, part: slice) -> pl.Series:
        """Each row in the notation, a rule as `A → B ⇒ C`."""
        texts = pl.DataFrame(self.rows.texts(part))
        return texts.select(pl.concat_str(pl.all(), separator=" ⇒ ")).to_series()

    def _countable(self, patterns: Sequence[Pattern]) -> list[Pattern]:
        countable = [pattern for pattern in patterns if pattern.kind == self.result.search.kind]
        if others := len(patterns) - len(countable):
            cause = "from another kind of mining. Mine that kind again to export them."
            if not countable:
                raise InputError(f"The chosen patterns are {cause}")
            self.omissions.append(f"Left out: {others:,} of the chosen patterns, which are {cause}")
        return countable


def _labels_key(result: Result) -> str:
    return "itemsets" if result.search.kind == "sequences" else "events"


def _occurring_events(result: Result, nodes: Ints | Longs) -> int:
    return int(result.tree.count[nodes].astype(np.int64) @ result.tree.size[nodes])


@dataclass(frozen=True)
class _NodeRows:
    result: Result
    nodes: Ints | Longs

    def __len__(self) -> int:
        return len(self.nodes)

    def frame(self, part: slice) -> pl.DataFrame:
        return self.result.frame(self.nodes[part])

    def numbers(self, part: slice) -> pl.DataFrame:
        columns = {name: each[self.nodes[part]] for name, each in self.result.columns.items()}
        return pl.DataFrame(columns, nan_to_null=True)

    def texts(self, part: slice) -> dict[str, pl.Series]:
        return {_labels_key(self.result): self.whole_texts(part)}

    def whole_texts(self, part: slice) -> pl.Series:
        return self.result.texts(self.nodes[part])

    def occurring_events(self) -> int:
        return _occurring_events(self.result, self.nodes)

    def pattern(self, row: int) -> Pattern:
        return self.result.pattern(int(self.nodes[row]))

    def sentence(self, row: int) -> str:
        return sentence(self.result, self.pattern(row), self.result.values(int(self.nodes[row])))


@dataclass(frozen=True)
class _RuleRows:
    result: Result
    rules: Rules

    def __len__(self) -> int:
        return len(self.rules)

    def frame(self, part: slice) -> pl.DataFrame:
        return self._taken(part).frame()

    def numbers(self, part: slice) -> pl.DataFrame:
        return pl.DataFrame(self._taken(part).columns, nan_to_null=True)

    def texts(self, part: slice) -> dict[str, pl.Series]:
        return dict(zip(("pre", "post"), self._taken(part).texts(), strict=True))

    def whole_texts(self, part: slice) -> pl.Series:
        return self.result.texts(self.rules.whole[part])

    def occurring_events(self) -> int:
        return _occurring_events(self.result, self.rules.whole)

    def pattern(self, row: int) -> Pattern:
        return self.rules.rule(row).whole

    def sentence(self, row: int) -> str:
        return rule_sentence(self.result, self.rules.rule(row))

    def _taken(self, part: slice) -> Rules:
        return self.rules.take(np.arange(*part.indices(len(self))))


class _AskedRows:
    """Patterns given by their labels. Those that are not frequent are counted on the spot."""

    def __init__(self, export: Export, patterns: list[Pattern], job: Job) -> None:
        self._result, self._patterns = export.result, patterns
        self._values = []
        for pattern in patterns:
            job.check()
            node = self._result.find(pattern)
            self._values.append(
                ask(self._result, export.quality, pattern, job).values
                if node is None
                else self._result.values(node)
            )

    def __len__(self) -> int:
        return len(self._patterns)

    def frame(self, part: slice) -> pl.DataFrame:
        model, key = self._result.frame([]), _labels_key(self._result)
        labels = [
            [list(step) for step in pattern.steps] if key == "itemsets" else list(pattern.labels)
            for pattern in self._patterns[part]
        ]
        rows = self.numbers(part).with_columns(pl.Series(key, labels, model.schema[key]))
        return pl.concat([model, rows], how="diagonal").select(model.columns)

    def numbers(self, part: slice) -> pl.DataFrame:
        columns = {
            name: np.array([each.get(name, np.nan) for each in self._values[part]], column.dtype)
            for name, column in self._result.columns.items()
        }
        return pl.DataFrame(columns, nan_to_null=True)

    def texts(self, part: slice) -> dict[str, pl.Series]:
        return {_labels_key(self._result): self.whole_texts(part)}

    def whole_texts(self, part: slice) -> pl.Series:
        return pl.Series([str(pattern) for pattern in self._patterns[part]], dtype=pl.String)

    def occurring_events(self) -> int:
        return sum(int(each[self._result.count_name] * each["size"]) for each in self._values)

    def pattern(self, row: int) -> Pattern:
        return self._patterns[row]

    def sentence(self, row: int) -> str:
        return sentence(self._result, self._patterns[row], self._values[row])
