"""The summary's figure: when each motif occurs."""

from collections.abc import Sequence

import numpy as np

from episode_studio.analyses.summary.motif import Motif
from episode_studio.drawing.charts import time_marks
from episode_studio.drawing.markup import Markup, tag
from episode_studio.drawing.plot import AXES_HEIGHT, PAGE, Plot, colour_class
from episode_studio.drawing.titles import fitted
from episode_studio.events.axis_marks import Ticks

_MOST_ROWS = 20
_ROW_HEIGHT, _BARS_HEIGHT = 42, 19
_LEFT, _LONGEST_TITLE = 22, 120
_BINS = 200


def motif_rows(motifs: Sequence[Motif]) -> Markup:
    """A strip of bars over the log's time for each of the first motifs."""
    motifs, log = motifs[:_MOST_ROWS], motifs[0].log
    plot = Plot(PAGE, AXES_HEIGHT + _ROW_HEIGHT * len(motifs), left=_LEFT)
    shapes = []
    for row, motif in enumerate(motifs):
        ground, counts = plot.y(1 - (row + 1) / len(motifs)), motif.over_time(_BINS)
        heights = np.maximum(counts / max(counts.max(), 1) * _BARS_HEIGHT, 2)
        bars = "".join(
            f"M{plot.x(index / len(counts)):.1f} {ground:.1f}v{-heights[index]:.1f}"
            f"H{plot.x((index + 0.85) / len(counts)):.1f}V{ground:.1f}"
            for index in np.flatnonzero(counts)
        )
        title = str(motif.pattern)
        short = f"{row + 1}. {fitted(title, _LONGEST_TITLE)}"
        top = ground - _BARS_HEIGHT - 5
        shapes += [
            tag("line", x1=plot.x(0), x2=plot.x(1), y1=ground, y2=ground, class_="grid"),
            tag("path", d=bars, class_=f"filled {colour_class(row)}"),
            tag("text", tag("title", title), short, x=_LEFT, y=top, class_="start"),
        ]
    strays = sum(np.count_nonzero((motif.begins < 0) | (motif.begins > 1)) for motif in motifs)
    return plot.svg(shapes, time_marks(log, *motifs[0].period, int(strays)), Ticks((), ""))
