"""Laxman's count: the most occurrences such that each starts after the last one ended."""

from episode_studio.mining.counting.base import Counting
from episode_studio.mining.search.picking import Picking

NON_OVERLAPPED = Counting(picking=lambda indexed: Picking(resume=indexed.after, after_last=True))
