"""Fminevent's count: occurrences that share no event, though they may interleave."""

from episode_studio.mining.counting.base import Counting
from episode_studio.mining.search.picking import Picking

NON_REDUNDANT = Counting(picking=lambda indexed: Picking(), is_capped=True)
