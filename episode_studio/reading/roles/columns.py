"""Finds the column that a user names, and sums a column up for guessing its role."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from difflib import get_close_matches
from functools import cached_property

import polars as pl

from episode_studio.errors import InputError
from episode_studio.reading.formats.table import tidy_text
from episode_studio.reading.roles.clues import ID_WORDS, Look, look_of, words_of


@dataclass(frozen=True)
class Profile:
    name: str
    heading: str  # empty in a file without a header
    values: pl.Series  # of the first rows, as text, without the blank ones
    look: Look
    filled: float  # the share of rows with a value

    @property
    def words(self) -> set[str]:
        return set(words_of(self.heading))

    @property
    def variety(self) -> float:
        return self.values.n_unique() / max(len(self.values), 1)

    @cached_property
    def numbers(self) -> pl.Series:
        return self.values.str.replace(",", ".").cast(pl.Float64, strict=False).drop_nulls()

    @property
    def has_fractions(self) -> bool:
        return self.look == "number" and bool((self.numbers % 1 != 0).any())

    def mostly(self, pattern: str) -> bool:
        return 2 * self.values.str.contains(pattern).sum() > len(self.values)


def profile(cells: pl.Series, has_header: bool) -> Profile:
    values = tidy_text(cells).drop_nulls()
    spread = values.gather_every(len(values) // 40 + 1)
    look = Counter(map(look_of, spread)).most_common(1)[0][0] if len(values) else "blank"
    # In a dotted path, `events.ts` is about ts, not about events.
    *parents, last = cells.name.split(".")
    is_vague = set(words_of(last)) <= ID_WORDS | {"name", "type"} or " " in cells.name
    heading = " ".join([*parents[-1:], last]) if is_vague else last
    return Profile(cells.name, heading * has_header, values, look, len(values) / len(cells))


def find_column(reference: str, names: Sequence[str]) -> str | None:
    """By name, by name in any letter case, by the end of its dotted path, or by number."""
    if reference in names:
        return reference
    wanted = " ".join(reference.split()).casefold()
    alike = [name for name in names if name.casefold() == wanted]
    alike = alike or [name for name in names if name.casefold().endswith(f".{wanted}")]
    if alike:
        return min(alike, key=lambda name: name.count("."))
    is_number = wanted.isdecimal() and len(wanted) < 9 and 1 <= int(wanted) <= len(names)
    return names[int(wanted) - 1] if is_number else None


def no_such_column(reference: str, role: str, names: Sequence[str]) -> InputError:
    close = get_close_matches(reference, names, 1)
    hint = f" Did you mean {close[0]!r}?" if close else ""
    return InputError(f"There is no column {reference!r} (--{role}).{hint} {listed(names)}")


def listed(names: Sequence[str]) -> str:
    shown = ", ".join(name[:40] for name in names[:20])
    return f"The columns are: {shown}{', ...' if len(names) > 20 else ''}."
