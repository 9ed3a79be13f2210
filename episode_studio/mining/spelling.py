"""Turns nodes into labels: one pattern, or a whole column of lists or texts at once."""

from functools import cached_property

import numpy as np
import polars as pl

from episode_studio.events.arrays import Ints, Longs
from episode_studio.mining.tree import ROOT, Tree
from episode_studio.model.pattern import Kind, Pattern, label_text


class Speller:
    """Where a method takes `after`, each node is spelled from the end of that ancestor on."""

    def __init__(self, tree: Tree, label_names: tuple[str, ...], kind: Kind) -> None:
        self._tree = tree
        self._label_names = label_names
        self._kind = kind

    def pattern(self, node: int) -> Pattern:
        steps: list[tuple[str, ...]] = []
        step: tuple[str, ...] = ()
        while node != ROOT:
            label, joins = divmod(int(self._tree.item[node]), 2)
            step = (self._label_names[label], *step)
            if not joins:
                steps.append(step)
                step = ()
            node = int(self._tree.parent[node])
        return Pattern(self._kind, tuple(reversed(steps)))

    def lists(self, nodes: Ints, after: Ints | None = None) -> pl.Series:
        """A list of labels for each episode, or a list of itemsets for each sequence."""
        items, starts = self._tree.spell(nodes, after)
        labels = pl.Series(self._label_names, dtype=pl.String).gather(items >> 1)
        if self._kind != "sequences":
            return _cut(labels, starts)
        step_starts = np.append(np.flatnonzero(~items & 1), len(items))
        return _cut(_cut(labels, step_starts), np.searchsorted(step_starts, starts))

    def texts(self, nodes: Ints, after: Ints | None = None) -> pl.Series:
        """What `str` gives for each pattern."""
        items, starts = self._tree.spell(nodes, after)
        count, places = len(self._label_names), items >> 1
        places[starts[1:] - 1] += 4 * count  # no arrow follows the last
        joining = np.flatnonzero(items & 1)
        places[joining] += 2 * count
        places[joining[joining > 0] - 1] += count
        pieces = self._pieces.gather(places)
        return _cut(pieces, starts).list.join("").alias("pattern")

    @cached_property
    def _pieces(self) -> pl.Series:
        """Each label with the marks around it: alone in its step, or first, last or inside."""
        texts = pl.Series([label_text(name) for name in self._label_names], dtype=pl.String)
        forms = [texts, "{" + texts + ", ", texts + "}", texts + ", "]
        arrows = (" → ", "", " → ", "")
        return pl.concat([form + arrow for form, arrow in zip(forms, arrows, strict=True)] + forms)


def _cut(values: pl.Series, starts: Longs) -> pl.Series:
    """The list values[starts[i]:starts[i + 1]] for each i."""
    if len(starts) == 1:
        return pl.Series(dtype=pl.List(values.dtype))
    owners = np.repeat(np.arange(len(starts) - 1, dtype=np.uint32), np.diff(starts))
    frame = pl.DataFrame({"owner": owners, "value": values}).set_sorted("owner")
    return frame.group_by("owner", maintain_order=True).agg("value")["value"]
