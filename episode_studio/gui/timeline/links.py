"""Occurrences drawn as dots joined by links."""

from dataclasses import dataclass

import numpy as np
from PySide6.QtCore import QLineF, QPointF, QRectF, Qt
from PySide6.QtGui import QColor, QPainter

from episode_studio.events.arrays import Floats, Ints, Longs
from episode_studio.events.occurrences import Occurrences
from episode_studio.gui import theme
from episode_studio.gui.timeline.frame import NAMED_HEIGHT, Frame
from episode_studio.gui.timeline.panning import draw_tag
from episode_studio.gui.timeline.scene import Chains, Highlight, heights_in_lane
from episode_studio.gui.widgets import paint

_MOST_NAMED = 40  # chains that may carry the name of their case
_SAMPLED_LINKS = 300
_CROWD = 60  # dots above which links are drawn thinner


@dataclass(frozen=True, eq=False)
class Stop:
    """The occurrence or exception that the user has stepped to."""

    highlight: Highlight
    events: Ints
    wait: int = 0  # for an exception: the ticks in which the consequent was due
    remark: str = ""


def draw_chains(painter: QPainter, frame: Frame, chains: Chains, seen: Longs, dim: bool) -> None:
    found = chains.occurrences.take(seen)
    points = _points(frame, found, seen)
    colour, crowded = chains.highlight.colour, len(points) > _CROWD
    radius = float(np.interp(len(points), (_CROWD / 2, 5 * _CROWD), (3.4, 1.9)))
    radius = min(radius, max(frame.thinnest / 2, 1.4))
    with paint.smooth(painter, frame.area):
        links = _clipped_links(frame, points, found.owners)
        _draw_links(painter, links, paint.faded(colour, 0.4 if dim else 0.75), crowded)
        dots = paint.faded(colour, 0.6 if dim else 1)
        _draw_dots(painter, frame, points, dots, radius, chains.highlight)
        if frame.scene.mixes_cases and len(seen) <= _MOST_NAMED and len(points) > len(seen):
            _name_cases(painter, frame, found, points)


def draw_sample(painter: QPainter, frame: Frame, chains: Chains, seen: Longs) -> None:
    """The links of one chain in a power of two, so that the same ones stay while the view moves."""
    if not len(seen) or frame.thinnest < NAMED_HEIGHT:  # links would hide a thin lane's events
        return
    wanted = (chains.event_count(seen) - len(seen)) * len(frame.scene.chains)
    every = 1 << (wanted // _SAMPLED_LINKS).bit_length()
    multiples = np.arange(seen[0] // every * every, seen[-1] + 1, every)
    sample = multiples[seen[seen.searchsorted(multiples)] == multiples]
    found = chains.occurrences.take(sample)
    links = _clipped_links(frame, _points(frame, found, sample), found.owners)
    with paint.smooth(painter, frame.area):
        _draw_links(painter, links, paint.faded(chains.highlight.colour, 0.5), True)


def draw_stop(painter: QPainter, frame: Frame, stop: Stop, heights: float) -> None:
    """Drawn large, with the length of each gap."""
    points, colour = frame.points(stop.events, heights), stop.highlight.colour
    log = frame.scene.log
    times = log.times[stop.events].tolist()
    with paint.smooth(painter, frame.area):
        if stop.remark:
            _draw_wait(painter, frame, stop, times[-1])
        painter.setPen(paint.pen(colour, 2.4))
        painter.drawLines(_clipped_links(frame, points, np.zeros(len(points), np.int64)))
        _draw_dots(painter, frame, points, theme.colour("base"), 6.5, None)
        _draw_dots(painter, frame, points, colour, 5, stop.highlight)
        for step, (x, y) in enumerate(((points[:-1] + points[1:]) / 2).tolist()):
            text = log.clock.duration_text(times[step + 1] - times[step])
            fits = points[step + 1, 0] - points[step, 0] > paint.text_width(painter, text) + 22
            if fits and frame.area.contains(x, y):
                draw_tag(painter, QPointF(x, y), text, frame.area)
        if log.case_count > 1 and frame.area.contains(*points[0].tolist()):
            _tag_case(painter, frame, stop, QPointF(*points[0].tolist()))


def _points(frame: Frame, found: Occurrences, numbers: Longs) -> Floats:
    heights = heights_in_lane(numbers)[found.owners] if frame.scene.mixes_cases else 0.0
    return frame.points(found.events, heights)


def _tag_case(painter: QPainter, frame: Frame, stop: Stop, start: QPointF) -> None:
    """Left of the first event or, where there is no room, right of it."""
    log = frame.scene.log
    text = f"Case {log.case_names[int(log.cases_of(stop.events)[0])][:40]}"
    shift = QPointF(paint.text_width(painter, text) / 2 + 16, 0)
    fits_left = start.x() - 2 * shift.x() > frame.area.left()
    draw_tag(painter, start - shift if fits_left else start + shift, text, frame.area)


def _draw_wait(painter: QPainter, frame: Frame, stop: Stop, since: int) -> None:
    area = frame.area
    left, right = frame.x(since), frame.x(since + stop.wait) if stop.wait else area.right()
    band = QRectF(left, area.top(), right - left, area.height()).intersected(area)
    if not band.isEmpty():
        painter.fillRect(band, paint.faded(stop.highlight.colour, 0.1))
        draw_tag(painter, QPointF(band.center().x(), area.bottom() - 12), stop.remark, area)


def _draw_links(painter: QPainter, links: list[QLineF], colour: QColor, crowded: bool) -> None:
    line = paint.pen(colour, 1 if crowded else 1.5)
    if crowded and painter.device().devicePixelRatioF() > 1:
        line.setWidthF(1 / painter.device().devicePixelRatioF())  # wider is ten times slower
    painter.setPen(line)
    painter.drawLines(links)


def _clipped_links(frame: Frame, points: Floats, owners: Longs) -> list[QLineF]:
    """Cut at the edges here, since an end may lie further off than Qt's coordinates go."""
    is_link = owners[:-1] == owners[1:]
    starts, ends = points[:-1][is_link], points[1:][is_link]
    left, right = frame.area.left() - 4, frame.area.right() + 4
    seen = (ends[:, 0] >= left) & (starts[:, 0] <= right) & ~np.isnan(starts[:, 1] + ends[:, 1])
    (x0, y0), (x1, y1) = starts[seen].T, ends[seen].T
    slope = (y1 - y0) / np.maximum(x1 - x0, 1e-9)
    a, b = np.maximum(x0, left), np.minimum(x1, right)
    lines = np.stack([a, y0 + slope * (a - x0), b, y1 - slope * (x1 - b)], axis=1)
    return [QLineF(*line) for line in lines.tolist()]


def _draw_dots(
    painter: QPainter,
    frame: Frame,
    points: Floats,
    colour: QColor,
    radius: float,
    highlight: Highlight | None,
) -> None:
    """Exceptions are rings, so that they differ from occurrences by more than colour."""
    is_ring = highlight is not None and not isinstance(highlight.look, int)
    painter.setPen(paint.pen(colour, 1.6) if is_ring else Qt.PenStyle.NoPen)
    painter.setBrush(theme.colour("base") if is_ring else colour)
    seen = np.abs(points[:, 0] - frame.area.center().x()) < frame.area.width() / 2 + radius
    for x, y in points[seen & ~np.isnan(points[:, 1])].tolist():
        painter.drawEllipse(QPointF(x, y), radius, radius)


def _name_cases(painter: QPainter, frame: Frame, found: Occurrences, points: Floats) -> None:
    """Beside each chain's first dot, unless that would cover a dot or another name."""
    log = frame.scene.log
    taken = [QRectF(x - 3, y - 3, 6, 6) for x, y in points.tolist() if y > 0]
    cases, firsts = log.cases_of(found.firsts), points[found.starts[:-1]]
    for case, (x, y) in zip(cases.tolist(), firsts.tolist(), strict=True):
        name = log.case_names[case]
        name = f"case {name}" if name.isdigit() else name
        width = min(paint.text_width(painter, name), 90)
        box = QRectF(x - width - 5, y - 6, width, 12)
        if not np.isnan(y) and frame.area.contains(box) and not any(map(box.intersects, taken)):
            taken.append(box.adjusted(-4, 0, 0, 0))
            paint.draw_text(painter, box, name, align=paint.RIGHT)
