"""Finds patterns by typed words. It loads no kernels, so a text field may use it while typing."""

from __future__ import annotations

import re
from collections.abc import Sequence
from typing import TYPE_CHECKING

import numpy as np

from episode_studio.events.arrays import Bools

if TYPE_CHECKING:
    from episode_studio.mining.result import Result

SEPARATOR = re.compile(r"->|[→⇒,{}]")


def labels_holding(word: str, names: Sequence[str]) -> list[str]:
    folded = word.casefold()
    return [name for name in names if folded in name.casefold()]


def labels_meant(search: str, names: Sequence[str]) -> dict[str, list[str]]:
    """For each typed word or phrase, the label that it is, or else the labels that hold it."""
    meant = {}
    for typed in [search] if search in names else SEPARATOR.split(search):
        phrase = typed if typed in names else typed.strip(' "')
        for word in [phrase] if phrase and labels_holding(phrase, names) else phrase.split():
            meant[word] = [word] if word in names else labels_holding(word, names)
    return meant


def matching(result: Result, search: str) -> Bools:
    """By node, whether it holds a label for each of the typed words."""
    names, tree = result.log.label_names, result.tree
    matches = np.ones(len(tree), np.bool_)
    for labels in map(set, labels_meant(search, names).values()):
        is_meant = np.array([name in labels for name in names])
        matches &= tree.with_descendants(is_meant[tree.label])
    return matches
