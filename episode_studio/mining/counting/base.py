"""What a way of counting must say about itself."""

from collections.abc import Callable
from dataclasses import dataclass

from episode_studio.mining.indexed_log import IndexedLog
from episode_studio.mining.search.end_lists import Groups
from episode_studio.mining.search.picking import Picking


@dataclass(frozen=True)
class Counting:
    # Which occurrences count. This defines the count, and gives the highlights.
    picking: Callable[[IndexedLog], Picking]
    # Where that equals the number of groups with an occurrence, the search counts those.
    groups: Callable[[IndexedLog], Groups] | None = None
    # Whether a count is lowered to that of its prefix and of its large suffix.
    is_capped: bool = False
