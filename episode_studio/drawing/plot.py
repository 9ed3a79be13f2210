"""What all figures share: the element, its axes and the colours of labels.

Colours and fonts come from the classes of `resources/figure.css`.
"""

from collections.abc import Iterable
from typing import Any

from episode_studio.drawing.markup import Markup, tag
from episode_studio.events.axis_marks import Ticks
from episode_studio.events.log import EventLog
from episode_studio.resource_files import RESOURCES

PAGE, HALF = 880, 430  # widths
PIXELS_A_MARK = 85
AXES_HEIGHT = 52
_RIGHT, _BOTTOM = 22, 42
_COLOURS = 12


def svg(
    width: float, height: float, description: str, *shapes: Markup | Iterable[Markup]
) -> Markup:
    size: dict[str, Any] = {
        "width": width,
        "height": height,
        "viewBox": f"0 0 {width:g} {height:g}",
    }
    return tag("svg", *shapes, **size, role="img", aria_label=description)


def standalone(figure: Markup) -> str:
    """The figure as a file of its own, with its style and a white ground."""
    opening, _, rest = figure.partition(">")
    style = tag("style", Markup((RESOURCES / "figure.css").read_text(encoding="utf-8")))
    ground = tag("rect", width="100%", height="100%", fill="#fff")
    return f'{opening} xmlns="http://www.w3.org/2000/svg">{style}{ground}{rest}\n'


def colour_class(index: int) -> str:
    return f"c{index % _COLOURS}"


def label_class(log: EventLog, label: int) -> str:
    """The same for a label in every figure of a log; the commonest labels all differ."""
    return colour_class(int(log.label_ranks[label]))


class Plot:
    """A pair of axes. Places on them are shares, from 0 at the left and bottom to 1."""

    def __init__(self, width: int, height: int, left: int = 52, top: int = 10) -> None:
        self._width, self._height, self._left, self._top = width, height, left, top

    def x(self, share: float) -> float:
        return self._left + share * (self._width - self._left - _RIGHT)

    def y(self, share: float) -> float:
        return self._top + (1 - share) * (self._height - self._top - _BOTTOM)

    def svg(self, shapes: Iterable[Markup], across: Ticks, up: Ticks) -> Markup:
        left, right, bottom = self.x(0), self.x(1), self.y(0)
        axes = [tag("line", x1=left, x2=right, y1=bottom, y2=bottom, class_="axis")]
        for share, text in across.marks:
            x = self.x(share)
            axes.append(tag("line", x1=x, x2=x, y1=bottom, y2=bottom + 4, class_="axis"))
            axes.append(tag("text", text, x=x, y=bottom + 17))
        for share, text in up.marks:
            y = self.y(share)
            axes.insert(0, tag("line", x1=left, x2=right, y1=y, y2=y, class_="grid"))
            axes.append(tag("text", text, x=left - 7, y=y + 4, class_="end"))
        title = across.title + (f"; first mark: {across.context}" if across.context else "")
        axes.append(tag("text", title, x=self.x(0.5), y=bottom + 35))
        # Long numbers need the room of the axis's title; the caption names what is counted.
        if all(len(text) <= 5 for _, text in up.marks):
            turn = f"translate(10 {self.y(0.5):.1f}) rotate(-90)"
            axes.append(tag("text", up.title, transform=turn))
        return svg(self._width, self._height, f"{up.title}: {title}", axes, shapes)
