"""One side's rates against the other's, on logarithmic axes."""

import math
from collections.abc import Sequence

import numpy as np

from episode_studio.drawing.markup import Markup, tag
from episode_studio.drawing.plot import HALF, Plot
from episode_studio.events.arrays import Floats
from episode_studio.events.axis_marks import Ticks

_MOST_DOTS = 500
_KEY = "Numbered: the differences. Grey: labels. On the line: equal rates."


class RateAxis:
    """Places are powers of ten. A rate of 0 stands a little below the least that can occur."""

    def __init__(self, label_rates: Floats, least: Floats) -> None:
        self.zero = math.log10(least.min()) - 0.5
        self.low = self.zero - 0.2
        self.high = math.log10(label_rates.max()) + 0.2

    def places(self, rates: Floats) -> Floats:
        return np.log10(np.maximum(rates, 10**self.zero))

    @property
    def marks(self) -> list[tuple[float, str]]:
        powers = range(math.ceil(self.zero + 0.45), math.floor(self.high) + 1)
        return [(self.zero, "0"), *((power, f"{10.0**power:,g}") for power in powers)]

    def share(self, place: float) -> float:
        return (place - self.low) / (self.high - self.low)


def rates_figure(axis: RateAxis, labels: Floats, marked: Floats, titles: Sequence[str]) -> Markup:
    """From arrays [side, item]: every label in grey, and the listed rows by their numbers."""
    plot = Plot(HALF + 70, 400, left=62, top=26)

    def points(rates: Floats) -> list[tuple[float, float]]:
        return [(plot.x(axis.share(x)), plot.y(axis.share(y))) for x, y in axis.places(rates).T]

    commonest = np.argsort(-labels.sum(axis=0), kind="stable")[:_MOST_DOTS]
    shapes = [tag("line", x1=plot.x(0), y1=plot.y(0), x2=plot.x(1), y2=plot.y(1), class_="axis")]
    shapes += [
        tag("circle", cx=x, cy=y, r=2.5, class_="grey")
        for x, y in points(labels[:, commonest[labels[:, commonest].any(axis=0)]])
    ]
    for number, ((x, y), rates) in enumerate(zip(points(marked), marked.T, strict=True), 1):
        shapes.append(tag("circle", cx=x, cy=y, r=4.5, class_=f"c{int(rates[1] > rates[0])}"))
        shapes.append(tag("text", str(number), x=x + 7, y=y + 4, class_="start"))
    shapes.append(tag("text", _KEY, x=plot.x(0), y=12, class_="start"))
    marks = tuple((axis.share(place), text) for place, text in axis.marks)
    return plot.svg(shapes, Ticks(marks, titles[0]), Ticks(marks, titles[1]))
