"""One pattern by its labels, independent of any log or result."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import Literal

Kind = Literal["serial", "parallel", "sequences"]


@dataclass(frozen=True)
class Pattern:
    """Steps that follow each other, each step being the labels that occur together.

    A serial episode has one label in each step, and a parallel episode has a single step.
    """

    kind: Kind
    steps: tuple[tuple[str, ...], ...]

    @staticmethod
    def of(kind: Kind, labels: Iterable[str]) -> "Pattern":
        """The parallel episode of these labels, or the pattern with one of them in each step."""
        if kind == "parallel":
            return Pattern(kind, (tuple(sorted(labels)),))
        return Pattern(kind, tuple((label,) for label in labels))

    @property
    def labels(self) -> tuple[str, ...]:
        return tuple(label for step in self.steps for label in step)

    def __len__(self) -> int:
        return len(self.labels)

    def __str__(self) -> str:
        return " → ".join(_step_text(step) for step in self.steps)


def label_text(label: str) -> str:
    """The label, in quotes if it holds a character that is part of a pattern's notation."""
    if label == label.strip() and not any(mark in label for mark in (*'→⇒,{}"', "->")):
        return label
    return '"' + label.replace('"', '""') + '"'


def _step_text(step: tuple[str, ...]) -> str:
    text = ", ".join(label_text(label) for label in step)
    return text if len(step) == 1 else "{" + text + "}"
