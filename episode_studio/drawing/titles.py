"""The titles of findings, such as `A → {B, C} ⇒ D`, made short for a reader."""

import re
from collections.abc import Sequence
from itertools import groupby

# A label that holds a mark of the notation stands in quotes.
_STEP = re.compile(r'(?:"[^"]*"|[^"→⇒])+')
_SIDE = re.compile(r'(?:"[^"]*"|[^"⇒])+')
_LABEL = re.compile(r'(?:"[^"]*"|[^"→⇒,{}])+')
_SHORT_LABEL = 24  # characters; one of these is never cut


def times_text(count: int) -> str:
    return f" ×{count}" if count > 1 else ""


def compact(title: str) -> str:
    """What repeats stands once, as `A ×4`."""

    def step(text: str) -> str:
        is_set = text.startswith("{") and text.endswith("}")
        return "{" + ", ".join(_once(_LABEL.findall(text))) + "}" if is_set else text

    sides = ([step(each.strip()) for each in _STEP.findall(side)] for side in _SIDE.findall(title))
    return " ⇒ ".join(" → ".join(_once(steps)) for steps in sides)


def fitted(title: str, most: int) -> str:
    """In `most` characters. Long labels give way first, and then the middle of the title."""
    whole = title = compact(title)
    longest = most
    while len(title) > most and longest > _SHORT_LABEL:
        longest -= 1
        title = _with_labels_of(longest + 2, whole)  # with the spaces around them
    return shortened(title, most)


def shortened(text: str, most: int) -> str:
    """One line, without its middle if it has more than `most` characters."""
    line = " ".join(text.splitlines())
    return (
        line if len(line) <= most else f"{line[: most // 2]}…{line[len(line) - (most - 1) // 2 :]}"
    )


def told_apart(names: Sequence[str]) -> list[str]:
    """Long names lose the first words that they share, so that a cut leaves them unlike."""

    def own_part(name: str) -> str:
        for space in reversed(list(re.finditer(" (?=.)", name))):
            if any(other != name and other.startswith(name[: space.end()]) for other in names):
                return "…" + name[space.end() :]
        return name

    return [own_part(name) if len(name) > _SHORT_LABEL else name for name in names]


def _with_labels_of(most: int, title: str) -> str:
    return _LABEL.sub(lambda label: shortened(label[0], most), title)


def _once(parts: list[str]) -> list[str]:
    return [part + times_text(len(list(run))) for part, run in groupby(map(str.strip, parts))]
