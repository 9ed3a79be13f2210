"""What a way of counting must say about itself."""

from collections.abc import Callable
from dataclasses import dataclass

from episode_studio.mining.search.lists import Groups
from episode_studio.mining.search.picking import Picking
from episode_studio.mining.track import Track


@dataclass(frozen=True)
class Counting:
    # Which occurrences count. This defines the count, and gives the highlights.
    picking: Callable[[Track], Picking]
    # Where that equals the number of groups with an occurrence, the search counts those.
    groups: Callable[[Track], Groups] | None = None
    # Whether a count is lowered to that of its prefix and of its large suffix.
    is_capped: bool = False
