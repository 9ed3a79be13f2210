"""What the cells of a file say about its columns, measured on runs of rows from all over it."""

from collections import Counter
from collections.abc import Collection, Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import polars as pl

from episode_studio.errors import InputError
from episode_studio.events.arrays import Longs
from episode_studio.job import Job
from episode_studio.reading.formats.table import tidy_text
from episode_studio.reading.lengths import in_every_way
from episode_studio.reading.options import ReadOptions
from episode_studio.reading.roles import clues
from episode_studio.reading.roles.clues import Look, look_of, words_of
from episode_studio.reading.times import times_of_day
from episode_studio.reading.times.common_clock import Times

Names = tuple[str, ...]

_RUNS, _RUN_ROWS = 12, 600
_FIRST_COLUMNS = 60  # further right, only a telling name gets a column looked at
_FEWEST_PAIRS = 10  # fewer are no evidence
_WORD_WITH_A_DIGIT = r"[^ ]*[0-9][^ ]*"


@dataclass(frozen=True, eq=False)
class Profile:
    """One column of the sample."""

    name: str
    heading: str  # empty in a file without a header
    cells: pl.Series  # as text, null where blank

    @cached_property
    def values(self) -> pl.Series:
        return self.cells.drop_nulls()

    @cached_property
    def some_values(self) -> pl.Series:
        return self.values.gather_every(len(self.values) // 300 + 1)

    @cached_property
    def look(self) -> Look:
        looks = Counter(map(look_of, self.values.gather_every(len(self.values) // 40 + 1)))
        return looks.most_common(1)[0][0] if looks else "blank"

    @cached_property
    def words(self) -> set[str]:
        return set(words_of(self.heading))

    @cached_property
    def codes(self) -> Longs:
        """A number for each distinct cell."""
        return _numbered(self.cells)

    @cached_property
    def kinds(self) -> int:
        return self.values.n_unique()

    @property
    def variety(self) -> float:
        return self.kinds / max(len(self.values), 1)

    @property
    def filled(self) -> float:
        return len(self.values) / len(self.cells)

    @cached_property
    def numbers(self) -> pl.Series:
        return self.values.str.replace(",", ".").cast(pl.Float64, strict=False).drop_nulls()

    @cached_property
    def has_fractions(self) -> bool:
        return self.look == "number" and bool((self.numbers % 1 != 0).any())

    @cached_property
    def is_time_of_day(self) -> bool:
        return self.look != "text" and times_of_day.are_most(self.some_values)

    @cached_property
    def is_id(self) -> bool:
        """Text such as `P104`, `Customer 7` or a UUID: short, and told apart by its digits."""
        if self.look != "text" or not self.mostly(r"^[^ ]*[ -]?[^ ]*[0-9][^ ]*$"):
            return False
        shapes = self.some_values.str.replace_all(_WORD_WITH_A_DIGIT, "").n_unique()
        return shapes <= 2

    @cached_property
    def is_wording(self) -> bool:
        """Text that a person can read as a name."""
        return self.look == "text" and not self.is_id and self.mostly(r"\p{L}{3}|[\u3400-\uD7A3]")

    @cached_property
    def as_templates(self) -> "Profile":
        """Messages that differ mostly in their numbers, with those masked. Else this column."""
        if len(self.values) < 50 or self.variety < 0.25 or not self.mostly(r"\p{L}.* .* "):
            return self
        masked = self.cells.str.replace_all(_WORD_WITH_A_DIGIT, "*")
        is_worth_it = self.values.is_unique().sum() > len(self.values) / 4
        is_worth_it &= 3 * masked.n_unique() < self.kinds
        return Profile(self.name, self.heading, masked) if is_worth_it else self

    def mostly(self, pattern: str) -> bool:
        return 2 * self.some_values.str.contains(pattern).sum() > len(self.some_values)


class Sample:
    """Rows of one or more tables that have the same columns, in the order of the files."""

    def __init__(self, frames: Sequence[pl.DataFrame], has_header: bool, given: ReadOptions):
        self.frames, self._given = frames, given
        self.names, self._has_header = frames[0].columns, has_header
        count = max(_RUNS // len(frames), 1)
        runs = [_runs_of(frame, count) for frame in frames[: 2 * _RUNS]]
        self._rows = [pl.concat(own) for own in runs]
        heights = [run.height for own in runs for run in own]
        # For each row, the run that it lies in: only within one is no row missing.
        self.runs = np.repeat(np.arange(len(heights)), heights)
        self._profiles: dict[str, Profile] = {}
        self._times: dict[Names, Times | None] = {}

    def __len__(self) -> int:
        return len(self.runs)

    def __getitem__(self, name: str) -> Profile:
        if name not in self._profiles:
            cells = tidy_text(
                pl.concat([rows[name].rechunk().cast(pl.String) for rows in self._rows])
            )
            self._profiles[name] = Profile(name, _heading(name) * self._has_header, cells.rechunk())
        return self._profiles[name]

    def columns(self, without: Collection[str]) -> list[Profile]:
        def is_telling(name: str) -> bool:
            return self._has_header and clues.names_a_role(_heading(name))

        return [
            self[name]
            for index, name in enumerate(self.names)
            if name not in without and (index < _FIRST_COLUMNS or is_telling(name))
        ]

    def codes(self, names: Names) -> Longs:
        """Equal for the rows that agree in all these columns."""
        return joined(*(self[name].codes for name in names)) if names else np.zeros_like(self.runs)

    def kinds_in_all_rows(self, names: Names) -> int:
        distinct = (frame.select(names).unique().cast(pl.String) for frame in self.frames)
        return pl.concat(distinct).n_unique()

    def variety_in_all_rows(self, column: Profile) -> float:
        """The rows of a case may lie so far apart that the sample holds one of each."""
        height = sum(frame.height for frame in self.frames)
        if column.variety < 0.3 or height == len(self):
            return column.variety
        about = pl.col(column.name).to_physical().approx_n_unique()
        return min(int(sum(frame.select(about).item() for frame in self.frames)) / height, 1)

    def times(self, names: Names) -> Times | None:
        """The rows' times by these columns, in any one way that they can be read."""
        if names and names not in self._times:
            frame, given = pl.DataFrame([self[name].cells for name in names]), self._given
            options = ReadOptions(names, time_format=given.time_format, time_unit=given.time_unit)
            try:
                self._times[names] = in_every_way(frame, options, Job())[0]
            except InputError:
                self._times[names] = None
        return self._times.get(names)

    def order(self, time: Names, *groups: Longs) -> Longs:
        """The rows by group, and within each by time."""
        times = self.times(time)
        return np.lexsort([np.arange(len(self)) if times is None else times.ticks, *groups[::-1]])


def joined(*codes: Longs) -> Longs:
    together = codes[0]
    for each in codes[1:]:
        together = together * (each.max() + 1) + each
        if together.max() >= 2**31:
            together = np.unique(together, return_inverse=True)[1]
    return together


def follows_from(effect: Longs, cause: Longs) -> float:
    """1 if rows that agree in `cause` always agree in `effect`; 0 if no more often than any two.

    This counts pairs of rows, so unlike an entropy it is not biased by rare values.
    """
    pairs = _agreeing_pairs(cause)
    by_chance = _agreeing_pairs(effect) / max(len(effect) * (len(effect) - 1) // 2, 1)
    if pairs < _FEWEST_PAIRS or by_chance == 1:
        return 0
    return (_agreeing_pairs(joined(cause, effect)) / pairs - by_chance) / (1 - by_chance)


def locality(codes: Longs) -> float:
    """Near 1 if each value keeps to its own part of the file; 0 if all are spread through it."""
    _, firsts, counts = np.unique(codes, return_index=True, return_counts=True)
    lasts = len(codes) - 1 - np.unique(codes[::-1], return_index=True)[1]
    spread = (counts * (len(codes) + 1) * (counts - 1) / (counts + 1)).sum()
    if len(codes) - len(counts) < _FEWEST_PAIRS or len(counts) == 1:
        return 0
    packed = (counts * (counts - 1)).sum()
    return max(float(1 - ((counts * (lasts - firsts)).sum() - packed) / (spread - packed)), 0)


def _agreeing_pairs(codes: Longs) -> int:
    is_dense = codes.max() < 8 * len(codes)
    counts = np.bincount(codes) if is_dense else np.unique(codes, return_counts=True)[1]
    return int((counts * (counts - 1)).sum()) // 2


def _numbered(cells: pl.Series) -> Longs:
    return cells.rank("dense").fill_null(0).cast(pl.Int64).to_numpy()


def _runs_of(frame: pl.DataFrame, count: int) -> list[pl.DataFrame]:
    length = _RUN_ROWS * (2 if count == 1 else 1)
    if frame.height <= count * length:
        return [frame]
    starts = np.linspace(0, frame.height - length, count, dtype=int)
    return [frame.slice(start, length) for start in starts.tolist()]


def _heading(name: str) -> str:
    """In a dotted path, `events.ts` is about ts; but `type.name` and `end.time` need both parts."""
    *parents, last = name.split(".")
    is_vague = set(words_of(last)) <= clues.ID_WORDS | {"name", "type"} or " " in name
    is_vague |= bool(set(parents[-1:]) & (clues.END_WORDS | {"type", "start"}))
    return " ".join([*parents[-1:], last]) if is_vague else last
