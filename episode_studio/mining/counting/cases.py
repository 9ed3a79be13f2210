"""Support: the cases that contain the pattern."""

from episode_studio.mining.counting.base import Counting
from episode_studio.mining.search.lists import Groups
from episode_studio.mining.search.walking import Selection

CASES = Counting(
    selection=lambda track: Selection(resume=track.case_end),
    groups=lambda track: Groups(track.case_end - 1, track.case_end),
)
