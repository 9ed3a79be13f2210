"""The graph of links as an SVG figure."""

from collections.abc import Sequence

from episode_studio.analyses.links.layout import BOX_HEIGHT, Layout, Point, arrow_width
from episode_studio.drawing.markup import Markup, tag
from episode_studio.drawing.plot import PAGE, label_class, svg
from episode_studio.events.arrays import Floats
from episode_studio.events.log import EventLog

LEGEND = "On each arrow: the typical delay, and the effects for each cause."
_INK = "#8c94a3"


def graph_figure(layout: Layout, log: EventLog, shares: Floats, listed: int) -> Markup:
    shapes = []
    for arrow in layout.arrows:
        width = arrow_width(shares[arrow.row])
        path = f"M{_listed(arrow.points[:1])}" + "".join(f"C{_listed(c)}" for c in arrow.curves())
        shapes.append(tag("path", d=path, fill="none", stroke=_INK, stroke_width=width))
        shapes.append(tag("polygon", points=_listed(arrow.head), fill=_INK))
        shapes.append(tag("text", arrow.caption, x=arrow.caption_at[0], y=arrow.caption_at[1] + 4))
    for label, text, x, y, width in layout.boxes:
        place = {"x": x - width / 2, "y": y - BOX_HEIGHT / 2, "width": width, "height": BOX_HEIGHT}
        title = tag("title", log.label_names[label])
        shapes.append(tag("rect", title, **place, rx=5, class_=f"pale {label_class(log, label)}"))
        shapes.append(tag("text", text, x=x, y=y + 4.5, class_="strong"))
    legend = LEGEND
    if listed > len(layout.arrows):
        legend += f" Of {listed:,} links, the {len(layout.arrows)} with the most pairs are drawn."
    shapes.append(tag("text", legend, x=14, y=layout.height + 10, class_="start"))
    return svg(max(layout.width, PAGE), layout.height + 20, "Links from roots to effects", shapes)


def _listed(points: Sequence[Point]) -> str:
    return " ".join(f"{x:.1f},{y:.1f}" for x, y in points)
