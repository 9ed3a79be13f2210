"""What the user has put on patterns: stars, notes and names. These outlive every result."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field

from episode_studio.model.pattern import Pattern

Texts = Mapping[Pattern, str]


@dataclass(frozen=True)
class Marks:
    stars: frozenset[Pattern] = frozenset()
    notes: Texts = field(default_factory=dict)  # none is empty
    names: Texts = field(default_factory=dict)

    def __bool__(self) -> bool:
        return bool(self.stars or self.notes or self.names)

    @property
    def patterns(self) -> list[Pattern]:
        return sorted({*self.stars, *self.notes, *self.names}, key=lambda p: (p.kind, p.steps))

    @property
    def starred(self) -> list[Pattern]:
        return [each for each in self.patterns if each in self.stars]

    def renamed(self, new_names: Mapping[str, str]) -> "Marks":
        """The marks after labels were renamed. Patterns that become one keep all their texts."""

        def moved(texts: Texts, joint: str) -> Texts:
            gathered: dict[Pattern, list[str]] = {}
            for pattern, text in texts.items():
                gathered.setdefault(pattern.renamed(new_names), []).append(text)
            return {pattern: _joined(each, joint) for pattern, each in gathered.items()}

        stars = frozenset(pattern.renamed(new_names) for pattern in self.stars)
        return Marks(stars, moved(self.notes, "\n\n"), moved(self.names, " / "))

    def merged(self, other: "Marks", since: "Marks") -> "Marks":
        """With the changes of both, which began as `since`. Where both wrote, both texts stay."""

        def texts(ours: Texts, theirs: Texts, before: Texts, joint: str) -> Texts:
            outcome = {}
            for pattern in {*ours, *theirs}:
                old = before.get(pattern, "")
                versions = ours.get(pattern, ""), theirs.get(pattern, "")
                if text := _joined([each for each in versions if each != old] or [old], joint):
                    outcome[pattern] = text
            return outcome

        stars = (self.stars & other.stars) | ((self.stars | other.stars) - since.stars)
        return Marks(
            stars,
            texts(self.notes, other.notes, since.notes, "\n\n"),
            texts(self.names, other.names, since.names, " / "),
        )


def _joined(texts: Iterable[str], joint: str) -> str:
    return joint.join(dict.fromkeys(text for text in texts if text))
