"""Paths through the links."""

from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence

Pair = tuple[int, int]


class Graph:
    """Of links between label numbers. Among equally short paths, earlier links are preferred."""

    def __init__(self, links: Iterable[Pair] = ()) -> None:
        self.effects: dict[int, list[int]] = defaultdict(list)
        self.causes: dict[int, list[int]] = defaultdict(list)
        for cause, effect in links:
            self.add(cause, effect)

    def add(self, cause: int, effect: int) -> None:
        self.effects[cause].append(effect)
        self.causes[effect].append(cause)

    def has(self, cause: int, effect: int) -> bool:
        return cause in self.causes.get(effect, ())

    def path(self, first: int, last: int) -> list[int] | None:
        """The labels of a shortest path, with both its ends."""
        return _paths_from(last, self.causes).get(first)

    def common_cause(self, first: int, second: int) -> int | None:
        """The nearest label that leads to both, which may be one of the two."""
        up_first, up_second = _paths_from(first, self.causes), _paths_from(second, self.causes)
        shared = [label for label in up_first if label in up_second]
        return min(shared, key=lambda a: len(up_first[a]) + len(up_second[a]), default=None)

    def sides_of(self, label: int) -> tuple[set[int], set[int]]:
        """The labels that lead to it, and those it leads to. In a cycle the shorter way counts."""
        up, down = _paths_from(label, self.causes), _paths_from(label, self.effects)
        before = {a for a in up if a not in down or len(up[a]) < len(down[a])}
        return before, {a for a in down if a not in up or len(down[a]) < len(up[a])}

    def around(self, label: int, *, whole_chains: bool) -> set[Pair]:
        """The links into and out of a label, or all that lead to it or on from it."""
        before, after = (
            _paths_from(label, way) if whole_chains else [label]
            for way in (self.causes, self.effects)
        )
        into = {(cause, each) for each in before for cause in self.causes.get(each, ())}
        return into | {(each, effect) for each in after for effect in self.effects.get(each, ())}


def connected_parts(pairs: Sequence[Pair]) -> list[list[int]]:
    """The groups of labels that these pairs join, in the order of their first pairs."""
    neighbours = Graph([*pairs, *((second, first) for first, second in pairs)]).effects
    parts: list[list[int]] = []
    seen: set[int] = set()
    for label, _ in pairs:
        if label not in seen:
            parts.append(sorted(_paths_from(label, neighbours)))
            seen.update(parts[-1])
    return parts


def _paths_from(start: int, neighbours: Mapping[int, Sequence[int]]) -> dict[int, list[int]]:
    """For each label that can be reached, a shortest way back from it to the start."""
    paths, queue = {start: [start]}, [start]
    for label in queue:
        for neighbour in neighbours.get(label, ()):
            if neighbour not in paths:
                paths[neighbour] = [neighbour, *paths[label]]
                queue.append(neighbour)
    return paths
