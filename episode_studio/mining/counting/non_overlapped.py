"""Laxman's count: the most occurrences such that each starts after the last one ended."""

from episode_studio.mining.counting.base import Counting
from episode_studio.mining.search.walking import Selection

NON_OVERLAPPED = Counting(selection=lambda track: Selection(resume=track.after, after_last=True))
