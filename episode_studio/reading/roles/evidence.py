"""What the cells of a file say about its columns, measured on runs of rows from all over it."""

import re
from collections import Counter
from collections.abc import Collection, Sequence
from functools import cached_property

import numpy as np
import polars as pl

from episode_studio.errors import InputError
from episode_studio.events.arrays import Longs
from episode_studio.job import Job
from episode_studio.reading.formats.table import tidy_text
from episode_studio.reading.lengths import in_every_way
from episode_studio.reading.options import ReadOptions
from episode_studio.reading.pairing import are_states
from episode_studio.reading.roles import clues
from episode_studio.reading.roles.clues import Look, look_of, names_a_role
from episode_studio.reading.roles.words import words_of
from episode_studio.reading.times import times_of_day
from episode_studio.reading.times.common_clock import Times
from episode_studio.reading.times.date_spellings import COMPACT_DAY, COMPACT_YEAR

Names = tuple[str, ...]

ALWAYS = 0.95  # one column follows from another, but for a few slips
_RUNS, _RUN_ROWS, _EXAMPLES = 12, 600, 60
_FIRST_COLUMNS = 60  # further right, only a telling name gets a column looked at
_FEWEST_PAIRS = 10  # fewer are no evidence
_EPOCH = r"^1[0-9]{9}([0-9]{3}){0,3}(\.|$)"
_WHOLE_DATE = f"^{COMPACT_YEAR}{COMPACT_DAY}$"
_WORD_WITH_A_DIGIT = r"[^ ]*[0-9][^ ]*"


class Profile(clues.Heading):
    """One column of the sample. In a file without a header, its heading is empty."""

    def __init__(self, heading: str, place: int, cells: pl.Series) -> None:
        self.name, self.place, self.cells = cells.name, place, cells
        super().__init__(heading, lambda: self.is_wording)
        self.traits: dict[str, float] = {}  # once they have been asked for

    @cached_property
    def _examples(self) -> list[str]:
        cells = self.cells.drop_nulls()
        cells = cells if len(cells) <= _EXAMPLES else cells.sample(_EXAMPLES, seed=0)
        return [cell.strip() for cell in cells.cast(pl.String).to_list()]

    @cached_property
    def values(self) -> list[str]:
        """A few of the cells that are not blank."""
        return [each for each in self._examples if each not in clues.MISSING]

    @cached_property
    def filled(self) -> float:
        return self.cells.count() / len(self.cells) * len(self.values) / max(len(self._examples), 1)

    def share(self, pattern: str) -> float:
        matches = map(re.compile(pattern).search, self.values)
        return sum(map(bool, matches)) / max(len(self.values), 1)

    def mostly(self, pattern: str) -> bool:
        return self.share(pattern) > 0.5

    def always(self, pattern: str) -> bool:
        """In every row of the sample."""
        return self.share(pattern) == 1 and tidy_text(self.cells).str.contains(pattern).all()

    @cached_property
    def look(self) -> Look:
        looks = Counter(map(look_of, self.values[:: len(self.values) // 12 + 1]))
        return looks.most_common(1)[0][0] if looks else "blank"

    @cached_property
    def codes(self) -> Longs:
        """A number from 0 for each distinct cell."""
        return np.unique(self.cells.hash().to_numpy(), return_inverse=True)[1]

    @cached_property
    def kinds(self) -> int:
        return int(self.codes.max()) + 1 - self.cells.has_nulls()

    @property
    def variety(self) -> float:
        return min(self.kinds / max(self.filled * len(self.cells), 1), 1)

    @cached_property
    def locality(self) -> float:
        """Near 1 if each value keeps to its own part of the file; 0 if all spread through it."""
        counts, rows = np.bincount(self.codes), np.arange(len(self.codes))
        if len(rows) - len(counts) < _FEWEST_PAIRS or len(counts) == 1:
            return 0
        firsts, lasts = np.full_like(counts, len(rows)), np.zeros_like(counts)
        np.minimum.at(firsts, self.codes, rows)
        np.maximum.at(lasts, self.codes, rows)
        by_chance, packed = (len(rows) + 1) * (counts - 1) / (counts + 1), counts - 1
        spread = counts @ (lasts - firsts - packed) / (counts @ (by_chance - packed))
        return max(1 - float(spread), 0)

    @cached_property
    def numbers(self) -> np.typing.NDArray[np.float64]:
        """Empty unless the column looks like numbers."""
        if self.look != "number":
            return np.zeros(0)
        texts = self.cells.cast(pl.String).str.strip_chars().str.replace(",", ".", literal=True)
        numbers = texts.cast(pl.Float64, strict=False)
        return numbers.filter(numbers.is_finite()).to_numpy()

    @property
    def rises(self) -> float:
        return float((np.diff(self.numbers) > 0).sum() / max(len(self.numbers) - 1, 1))

    @property
    def never_falls(self) -> bool:
        return len(self.numbers) > 2 and bool((np.diff(self.numbers) >= 0).all())

    @property
    def counts_rows(self) -> bool:
        return bool((np.diff(self.numbers) == 1).sum() > 0.8 * max(len(self.numbers) - 1, 0))

    @cached_property
    def is_date(self) -> bool:
        return self.look == "time" or self.mostly(_EPOCH) or self.always(_WHOLE_DATE)

    @cached_property
    def has_fractions(self) -> bool:
        return self.look == "number" and self.share(r"[.,][0-9]*[1-9]") > 0

    @cached_property
    def is_time_of_day(self) -> bool:
        may_be = self.look == "time" and not self.mostly("^[2-9][0-9]{3}[-/.]")
        return may_be and times_of_day.are_most(pl.Series(self.values))

    @cached_property
    def is_id(self) -> bool:
        """Text such as `P104`, `Customer 7` or a UUID: short, and told apart by its digits."""
        if self.look != "text" or not self.mostly(r"^(\S+ )?\S*[0-9]\S*$"):
            return False
        return len({re.sub(_WORD_WITH_A_DIGIT, "", each[:80]) for each in self.values}) <= 2

    @cached_property
    def is_wording(self) -> bool:
        """Text that a person can read as a name."""
        is_text = self.look == "text" and not self.is_id
        return is_text and self.mostly(r"[^\W\d_]{3}|[^\x00-\u33ff]")

    @cached_property
    def says_little(self) -> bool:
        """A level, a flag or a state, which says how something is but not what it is."""
        distinct = {each.lower() for each in self.values}
        return 0 < len(distinct) <= self.kinds <= 8 and (
            distinct <= clues.LEVELS or are_states(distinct)
        )

    @cached_property
    def as_templates(self) -> "Profile":
        """Messages that differ mostly in their numbers, with those masked. Else this column."""
        is_message = self.look == "text" and self.mostly(" .* ") and self.share("[0-9]") > 0
        if not is_message or len(self.cells) < 50 or self.variety < 0.25:
            return self
        is_worth_it = 3 * self.masked.kinds < self.kinds
        is_worth_it &= self.cells.is_unique().sum() > self.cells.count() / 4
        return self.masked if is_worth_it else self

    @cached_property
    def masked(self) -> "Profile":
        cells = self.cells.cast(pl.String).str.replace_all(_WORD_WITH_A_DIGIT, "*")
        return Profile(self.heading, self.place, cells)


class Sample:
    """Rows of one or more tables that have the same columns, in the order of the files."""

    def __init__(self, frames: Sequence[pl.DataFrame], has_header: bool, given: ReadOptions):
        self.frames, self._given, self.names = frames, given, frames[0].columns
        count = max(_RUNS // len(frames), 1)
        runs = [run for frame in frames[: 2 * _RUNS] for run in _runs_of(frame, count)]
        rows = pl.concat(runs if len(frames) == 1 else (run.cast(pl.String) for run in runs))
        # For each row, the run that it lies in: only within one is no row missing.
        self.runs = np.repeat(np.arange(len(runs)), [run.height for run in runs])
        roots = Counter(name.split(".")[0] for name in self.names if "." in name)
        self._profiles = {
            cells.name: Profile(_heading(cells.name, roots) * has_header, place, cells)
            for place, cells in enumerate(rows.get_columns())
        }
        self.width = sum(cells.count() > 0 for cells in rows)  # without the empty columns
        self._readings: dict[Names, list[Times]] = {(): []}
        self._orders: dict[Names, Longs] = {}

    def __len__(self) -> int:
        return len(self.runs)

    def __getitem__(self, name: str) -> Profile:
        return self._profiles[name]

    def columns(self, without: Collection[str]) -> list[Profile]:
        free = (each for name, each in self._profiles.items() if name not in without)
        return [
            c for c in free if c.place < _FIRST_COLUMNS or names_a_role(c.heading.split(".")[-1])
        ]

    def codes(self, names: Names, *, within_runs: bool = False) -> Longs:
        """Equal for the rows that agree in all these columns."""
        return joined(self.runs * within_runs, *(self[name].codes for name in names))

    def followers(self, cause: Profile) -> int:
        """How many columns follow from it, as a class does from a name or an age from a patient."""
        effects, by_chance, shuffled = self._varying
        order = np.argsort(cause.codes[shuffled].astype(np.int16), kind="stable")
        is_pair = np.diff(cause.codes[shuffled[order]]) == 0
        if is_pair.sum() < _FEWEST_PAIRS:
            return 0
        agreeing = (effects[order[:-1][is_pair]] == effects[order[1:][is_pair]]).mean(axis=0)
        return max(int((agreeing - by_chance >= ALWAYS * (1 - by_chance)).sum()) - 1, 0)

    @cached_property
    def _varying(self) -> tuple[Longs, np.typing.NDArray[np.float64], Longs]:
        """Random rows: their codes, how often two agree in each column, and their places."""
        rows = np.random.default_rng(0).permutation(len(self))[:1500]
        codes = np.column_stack([each.codes[rows] for each in self.columns(without=())])
        by_chance = (codes == np.roll(codes, 1, axis=0)).mean(axis=0)
        return codes[:, by_chance < 0.9], by_chance[by_chance < 0.9], rows

    def texts(self, names: Names) -> pl.DataFrame:
        return pl.DataFrame([tidy_text(self[name].cells) for name in names])

    def kinds_in_all_rows(self, names: Names) -> int:
        distinct = (frame.select(names).unique().cast(pl.String) for frame in self.frames)
        return pl.concat(distinct).n_unique()

    def variety_in_all_rows(self, column: Profile) -> float:
        """The rows of a case may lie so far apart that the sample holds one of each."""
        height = sum(frame.height for frame in self.frames)
        if column.variety < 0.3 or height == len(self) or column.never_falls:
            return column.variety
        about = pl.col(column.name).to_physical().approx_n_unique()
        return min(int(sum(frame.select(about).item() for frame in self.frames)) / height, 1)

    def readings(self, names: Names) -> list[Times]:
        """The rows' times by these columns, in each way that they can be read."""
        if names not in self._readings:
            given = self._given
            options = ReadOptions(names, time_format=given.time_format, time_unit=given.time_unit)
            try:
                self._readings[names] = in_every_way(self.texts(names), options, Job())
            except InputError:
                self._readings[names] = []
        return self._readings[names]

    def times(self, names: Names) -> Times | None:
        return next(iter(self.readings(names)), None)

    def order(self, time: Names, groups: Longs) -> Longs:
        """The rows by group, and within each by time."""
        if time not in self._orders:
            times = self.times(time)
            ticks = self.runs if times is None else times.ticks
            self._orders[time] = np.argsort(ticks, kind="stable")
        rows = self._orders[time]
        keys = groups[rows].astype(np.min_scalar_type(groups.max()))  # short ones sort far faster
        return rows[np.argsort(keys, kind="stable")]


def joined(*codes: Longs) -> Longs:
    together = codes[0]
    for each in codes[1:]:
        together = together * (each.max() + 1) + each
        if together.max() >= 2**31:
            together = np.unique(together, return_inverse=True)[1]
    return together


def group_alike(one: Longs, other: Longs) -> bool:
    kinds = [pl.Series(each).n_unique() for each in (one, other, joined(one, other))]
    return kinds[2] <= 1.1 * min(kinds)


def follows_from(effect: Longs, cause: Longs) -> float:
    """1 if rows that agree in `cause` always agree in `effect`; 0 if no more often than any two.

    This counts pairs of rows, so unlike an entropy it is not biased by rare values.
    """
    pairs = _agreeing_pairs(cause)
    by_chance = _agreeing_pairs(effect) / max(len(effect) * (len(effect) - 1) // 2, 1)
    if pairs < _FEWEST_PAIRS or by_chance == 1:
        return 0
    return (_agreeing_pairs(joined(cause, effect)) / pairs - by_chance) / (1 - by_chance)


def _agreeing_pairs(codes: Longs) -> int:
    is_dense = codes.max() < 8 * len(codes)
    counts = np.bincount(codes) if is_dense else np.unique(codes, return_counts=True)[1]
    return int(counts @ (counts - 1)) // 2


def _runs_of(frame: pl.DataFrame, count: int) -> list[pl.DataFrame]:
    length = _RUN_ROWS * (2 if count == 1 else 1)
    if frame.height <= count * length:
        return [frame]
    starts = np.linspace(0, frame.height - length, count, dtype=int)
    return [frame.slice(start, length) for start in starts.tolist()]


def _heading(name: str, roots: Counter[str]) -> str:
    """In a dotted path, `events.ts` is about ts; but `type.name` and `end.time` need both parts."""
    *parents, last = name.split(".")
    is_vague = set(words_of(last)) <= clues.ID_WORDS | {"name", "type"} or " " in name
    is_vague |= bool(set(parents[-1:]) & (clues.END_WORDS | {"type", "start"}))
    if parents and roots[parents[0]] == 1:
        return name  # no other starts alike, so it is no path: R writes dots for spaces
    return " ".join([*parents[-1:], last]) if is_vague else last
