"""A selection too large to hold an object for each pattern."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, overload

from episode_studio.events.arrays import Ints
from episode_studio.model.pattern import Pattern

if TYPE_CHECKING:
    from episode_studio.mining.result import Result

MOST_AS_OBJECTS = 500


@dataclass(frozen=True, eq=False)
class ManyPatterns(Sequence[Pattern]):
    """Nodes of a result, which become patterns only as they are read. Read a slice, or `nodes`."""

    result: Result
    nodes: Ints

    def __len__(self) -> int:
        return len(self.nodes)

    @overload
    def __getitem__(self, index: int) -> Pattern: ...
    @overload
    def __getitem__(self, index: slice) -> tuple[Pattern, ...]: ...
    def __getitem__(self, index: int | slice) -> Pattern | tuple[Pattern, ...]:
        if isinstance(index, slice):
            return tuple(map(self.result.pattern, self.nodes[index].tolist()))
        return self.result.pattern(int(self.nodes[index]))
