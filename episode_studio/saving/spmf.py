"""Patterns and rules in the text format of SPMF's results."""

import re
from collections.abc import Iterable, Sequence
from typing import BinaryIO

import polars as pl

from episode_studio.saving.listing import Listing

_ITEM_NUMBER = re.compile(r"0|[1-9][0-9]{0,8}")


def write_spmf(file: BinaryIO, listing: Listing) -> None:
    items = _items(listing)
    if any(label != item for label, item in items.items()):
        names = (f"@ITEM={item}={' '.join(label.splitlines())}\n" for label, item in items.items())
        file.write("".join(["@CONVERTED_FROM_TEXT\n", *names]).encode())
    if not listing.complete:
        file.write(b"# Cut short: other patterns may be missing.\n")

    def steps(column: str) -> pl.Expr:
        step = pl.element().replace_strict(items, return_dtype=pl.String)
        kind = listing.result.search.kind
        if kind == "sequences":
            step = pl.element().list.eval(step).list.join(" ")
        return pl.col(column).list.eval(step).list.join(" " if kind == "parallel" else " -1 ")

    count = listing.result.count_name
    if listing.noun == "rules":
        line = pl.format("{} ==> {} #SUP: {} #CONF: {}", steps("pre"), steps("post"), count, "conf")
    else:
        labels = "itemsets" if listing.noun == "patterns" else "events"
        line = pl.format("{} -1 #SUP: {}", steps(labels), count)
    for piece in listing.pieces():
        file.write(piece.select(line).write_csv(include_header=False).encode())


def _items(listing: Listing) -> dict[str, str]:
    """SPMF's items are numbers: the labels themselves if they all are, else 1, 2, 3..."""
    chosen = listing.export.patterns
    # A starred pattern may hold a label that the log no longer has.
    asked: Iterable[str] = (
        (label for pattern in chosen for label in pattern.labels)
        if isinstance(chosen, Sequence)
        else ()
    )
    labels = sorted({*listing.result.log.label_names, *asked})
    if all(_ITEM_NUMBER.fullmatch(label) for label in labels):
        return {label: label for label in labels}
    return {label: str(number) for number, label in enumerate(labels, 1)}
