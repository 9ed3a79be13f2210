"""What to search for and what to show: the frozen parameters that all three fronts share."""

from dataclasses import dataclass, replace
from typing import Literal

from episode_studio.model.pattern import Kind

CountingName = Literal["non-redundant", "non-overlapped", "head"]

RESULT_LIMIT = 2_000_000
SIGNIFICANCE_LEVEL = 0.05
CHANCE_COLUMNS = ("expected", "lift", "p")


@dataclass(frozen=True)
class Search:
    """The parameters that need mining again when they change. Durations are kept as typed."""

    kind: Kind = "serial"
    k: str | None = None  # None: suggested, or no bound for sequences and head counting
    min_fr: int | None = None  # episodes; None: suggested
    min_sup: str | None = None  # sequences: "58" or "5%"; None: suggested
    max_size: int | None = None  # None: the method's default
    counting: CountingName = "non-redundant"
    min_gap: str | None = None
    max_span: str | None = None
    top: int | None = None  # in place of min_fr: this many of at least `min_size` events
    min_size: int = 1
    starts_with: str | None = None
    ends_with: str | None = None
    no_repeats: bool = False
    chance: bool = False  # also work out `expected`, `lift` and `p`
    seed: int = 0
    limit: int = RESULT_LIMIT
    threads: int | None = None  # None: every core

    def filled_from(self, used: "Search") -> "Search":
        """With what was suggested, or needed, for the search that was run in its place."""
        return replace(
            self,
            k=self.k or used.k,
            min_fr=self.min_fr or used.min_fr,
            min_sup=self.min_sup or used.min_sup,
            chance=self.chance or used.chance,
        )


@dataclass(frozen=True)
class Quality:
    """Q_f, then maximal or closed: applied to a result at once, without mining again."""

    min_conf: float | None = None
    min_coh: float | None = None
    min_conf_b: float | None = None
    any: bool = False  # join the three thresholds by "or"
    where: str | None = None  # a typed condition, which must hold as well
    significant: bool = False
    maximal: bool = False
    closed: bool = False


@dataclass(frozen=True)
class Shape:
    """Narrows a table by the look of its patterns, after `Quality`."""

    min_size: int = 1
    max_size: int | None = None
    contains: tuple[str, ...] = ()
    starts_with: str | None = None
    ends_with: str | None = None
    no_repeats: bool = False


@dataclass(frozen=True)
class Listing:
    """Which of any analysis's rows are listed, and in what order."""

    sort: str | None = None  # None: the analysis's own order
    starred: bool = False


@dataclass(frozen=True)
class Heading:
    """What a report opens with."""

    title: str = ""
    conclusion: str = ""


PAPER_QUALITY = Quality(min_conf=0.8, min_coh=0.8, min_conf_b=0.5)
