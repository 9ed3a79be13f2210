"""Patterns and rules in the text format of SPMF's results."""

import re
from typing import BinaryIO

import polars as pl

from episode_studio.analyses.episodes import ChosenEpisodes, Mined
from episode_studio.errors import InputError
from episode_studio.job import Job
from episode_studio.run.facts import data_notices
from episode_studio.run.running import Run
from episode_studio.run.tables import pieces

_ITEM_NUMBER = re.compile(r"0|[1-9][0-9]{0,8}")


def write_spmf(file: BinaryIO, run: Run, job: Job) -> None:
    findings = run.findings
    if not isinstance(findings, Mined):
        raise InputError("SPMF's format holds episodes, sequences and rules. Choose another.")
    items = _items(findings)
    if any(label != item for label, item in items.items()):
        names = (f"@ITEM={item}={_one_line(label)}\n" for label, item in items.items())
        file.write("".join(["@CONVERTED_FROM_TEXT\n", *names]).encode())
    comments = [] if findings.complete else ["Cut short: other patterns may be missing."]
    for comment in comments + data_notices(run.project, run.log):
        file.write(f"# {_one_line(comment)}\n".encode(errors="replace"))

    for piece in pieces(run, None, job):

        def steps(column: str, piece: pl.DataFrame = piece) -> pl.Expr:
            step = pl.element().replace_strict(items, return_dtype=pl.String)
            if piece.schema[column] != pl.List(pl.String):
                step = pl.element().list.eval(step).list.join(" ")
            joint = " " if findings.method.name == "parallel" else " -1 "
            return pl.col(column).list.eval(step).list.join(joint)

        count = findings.method.count_name
        if findings.noun == "rules":
            sides = steps("pre"), steps("post")
            line = pl.format("{} ==> {} #SUP: {} #CONF: {}", *sides, count, "conf")
        else:
            labels = "steps" if "steps" in piece.columns else findings.method.labels_key
            line = pl.format("{} -1 #SUP: {}", steps(labels), count)
        file.write(piece.select(line).write_csv(include_header=False).encode())


def _one_line(text: str) -> str:
    return " ".join(text.splitlines())


def _items(findings: Mined) -> dict[str, str]:
    """SPMF's items are numbers: the labels themselves if they all are, else 1, 2, 3..."""
    names = set(findings.log.label_names)
    if isinstance(findings, ChosenEpisodes):  # a starred pattern may hold a label that is gone
        names.update(*(findings.pattern(row).labels for row in range(len(findings))))
    labels = sorted(names)
    if all(_ITEM_NUMBER.fullmatch(label) for label in labels):
        return {label: label for label in labels}
    return {label: str(number) for number, label in enumerate(labels, 1)}
