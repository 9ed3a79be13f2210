"""The graph of links as an SVG figure."""

from itertools import pairwise

from episode_studio.analyses.links.layout import BOX_HEIGHT, Arrow, Layout, arrow_head, arrow_width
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
        head = " ".join(f"{x:.1f},{y:.1f}" for x, y in arrow_head(arrow))
        shapes.append(tag("path", d=_path(arrow), fill="none", stroke=_INK, stroke_width=width))
        shapes.append(tag("polygon", points=head, fill=_INK))
        shapes.append(tag("text", arrow.caption, x=arrow.caption_at[0], y=arrow.caption_at[1]))
    for label, text, x, y, width in layout.boxes:
        place = {"x": x - width / 2, "y": y - BOX_HEIGHT / 2, "width": width, "height": BOX_HEIGHT}
        title = tag("title", log.label_names[label])
        shapes.append(tag("rect", title, **place, rx=5, class_=f"pale {label_class(log, label)}"))
        shapes.append(tag("text", text, x=x, y=y + 4.5, class_="strong"))
    legend = LEGEND
    if listed > len(layout.arrows):
        legend += f" These are the first {len(layout.arrows)} of {listed:,} links."
    shapes.append(tag("text", legend, x=14, y=layout.height + 10, class_="start"))
    return svg(max(layout.width, PAGE), layout.height + 20, "Links from roots to effects", shapes)


def _path(arrow: Arrow) -> str:
    return "M{:.1f} {:.1f}".format(*arrow.line[0]) + "".join(
        f"C{(x0 + x1) / 2:.1f} {y0:.1f} {(x0 + x1) / 2:.1f} {y1:.1f} {x1:.1f} {y1:.1f}"
        for (x0, y0), (x1, y1) in pairwise(arrow.line)
    )
