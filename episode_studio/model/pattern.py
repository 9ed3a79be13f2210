"""One pattern by its labels, independent of any log or result."""

import re
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from difflib import get_close_matches
from itertools import islice
from typing import Literal

from episode_studio.errors import InputError

Kind = Literal["serial", "parallel", "sequences"]  # what a search can be for
PatternKind = Literal["serial", "parallel", "sequences", "motif"]

_LONGEST_TEXT = 100_000
_MOST_LABELS_COMPARED = 5_000
_TOKEN = re.compile(r'"(?:[^"]|"")*+"|->|[→⇒,{}]|(?:(?!->)[^→⇒,{}"])+|"')


@dataclass(frozen=True)
class Pattern:
    """Steps that follow each other, each step being the labels that occur together.

    A mined serial episode has one label in each step, though one that is asked for may have
    several. A parallel episode has a single step.
    """

    kind: PatternKind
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

    def renamed(self, new_names: Mapping[str, str]) -> "Pattern":
        """With these labels replaced. Only a parallel episode holds a label twice in one step."""
        steps = ([new_names.get(label, label) for label in step] for step in self.steps)
        gather = list if self.kind == "parallel" else set
        return Pattern(self.kind, tuple(tuple(sorted(gather(step))) for step in steps))

    def contains(self, other: "Pattern") -> bool:
        """Whether the other is a subsequence of this one, contiguous or not."""
        steps = map(Counter, self.steps)
        return all(any(Counter(part) <= step for step in steps) for part in other.steps)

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


@dataclass(frozen=True)
class Rule:
    """A pattern cut in two after its first `cut` steps."""

    whole: Pattern
    cut: int

    @property
    def pre(self) -> Pattern:
        return Pattern(self.whole.kind, self.whole.steps[: self.cut])

    @property
    def post(self) -> Pattern:
        return Pattern(self.whole.kind, self.whole.steps[self.cut :])

    def __str__(self) -> str:
        return f"{self.pre} ⇒ {self.post}"


def parse_pattern(
    text: str, kind: Kind, label_names: Sequence[str], *, strict: bool = True
) -> Pattern:
    """Read `A B`, `A -> B` or `A → {B, C}`. A label may hold spaces, or stand in quotes.

    If `strict`, a label that is not among the names is refused.
    """
    if len(text) > _LONGEST_TEXT:
        raise InputError(f"A pattern can be at most {_LONGEST_TEXT:,} characters long.")
    known = frozenset(label_names)
    steps: list[list[str]] = []
    in_braces = False
    for token in [text.strip()] if text.strip() in known else _TOKEN.findall(text):
        word = token.strip()
        if word in ("{", "}"):
            if in_braces == (word == "{"):
                raise InputError("The braces do not match.")
            in_braces = word == "{"
            steps.append([])
        elif word not in ("", ",", "→", "⇒", "->"):
            for label in _labels_in(word, known, strict):
                if in_braces:
                    steps[-1].append(label)
                else:
                    steps.append([label])
    if in_braces:
        raise InputError("The braces do not match.")
    return pattern_of_steps(kind, [step for step in steps if step])


def parse_rule(text: str, kind: Kind, label_names: Sequence[str]) -> Rule:
    """Read `A ⇒ B → C`. A pattern without that arrow is cut before its last step."""
    whole, tokens = parse_pattern(text, kind, label_names), _TOKEN.findall(text)
    if len(whole.steps) == 1 or "⇒" not in tokens:
        return Rule(whole, len(whole.steps) - 1)
    start = parse_pattern("".join(tokens[: tokens.index("⇒")]), kind, label_names)
    return Rule(whole, min(len(start.steps), len(whole.steps) - 1))


def _labels_in(words: str, known: frozenset[str], strict: bool) -> list[str]:
    if words in known:
        return [words]
    quoted = len(words) > 1 and words[0] == words[-1] == '"'
    labels = [words[1:-1].replace('""', '"')] if quoted else words.split()
    if strict and not known.issuperset(labels):
        raise unknown_label(next(each for each in labels if each not in known), known, words)
    return [words] if known.isdisjoint(labels) and not quoted else labels


def unknown_label(label: str, known: Iterable[str], typed: str | None = None) -> InputError:
    """The error for a label that the log lacks, with the likeliest spelling of what was typed."""
    names = {name.casefold(): name for name in islice(known, _MOST_LABELS_COMPARED)}
    close = [names[each] for each in get_close_matches((typed or label).casefold(), names, n=1)]
    if close:
        return InputError(f"The log has no event {typed or label!r}. Did you mean {close[0]!r}?")
    return InputError(f"The log has no event {label!r}.")


def pattern_of_steps(kind: Kind, steps: Sequence[Sequence[str]]) -> Pattern:
    if not steps:
        raise InputError("Name at least one event.")
    if kind == "parallel":
        return Pattern.of(kind, (label for step in steps for label in step))
    if kind == "serial" and any(len(set(step)) < len(step) for step in steps):
        raise InputError("A step of a serial episode can hold a label only once.")
    return Pattern(kind, tuple(tuple(sorted(set(step))) for step in steps))
