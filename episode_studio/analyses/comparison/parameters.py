"""The settings of a comparison."""

from dataclasses import dataclass

from episode_studio.options import Group


@dataclass(frozen=True)
class ComparisonParameters:
    # Exactly one of the first five gives the sides.
    by: str | None = None
    split: str | None = None
    cases_with: str | None = None
    chosen_cases: tuple[str, ...] = ()
    against: tuple[str, ...] = ()
    k: str | None = None  # None: suggested


OPTIONS = Group.of(
    "comparing (give one of the first five)",
    ComparisonParameters,
    by=("COL[=VALUE]", "the two values of a column, or one value against the rest"),
    split=("TIME|P%", "before this point against after it"),
    cases_with=("LABEL", "the cases that have this event, up to it, against the other cases"),
    chosen_cases=("CASE", "this case against the others; repeat for more"),
    against=("FILE", "the log against another, read and prepared alike; repeat for more files"),
    k=("GAP", "the largest gap from one step to the next (default: suggested)"),
).one_of("by", "split", "cases_with", "chosen_cases", "against")
