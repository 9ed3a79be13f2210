"""The ways of counting an ordered pattern: one module each, and one entry here."""

from episode_studio.mining.counting.base import Counting
from episode_studio.mining.counting.cases import CASES
from episode_studio.mining.counting.head import HEAD
from episode_studio.mining.counting.non_overlapped import NON_OVERLAPPED
from episode_studio.mining.counting.non_redundant import NON_REDUNDANT

COUNTINGS: dict[str, Counting] = {
    "non-redundant": NON_REDUNDANT,
    "non-overlapped": NON_OVERLAPPED,
    "head": HEAD,
    "cases": CASES,
}
