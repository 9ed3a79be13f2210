"""Fminevent's count: occurrences that share no event, though they may interleave."""

from episode_studio.mining.counting.base import Counting
from episode_studio.mining.search.walking import Selection

NON_REDUNDANT = Counting(
    selection=lambda track: Selection(), indexes=("conf", "coh", "conf_b"), is_capped=True
)
