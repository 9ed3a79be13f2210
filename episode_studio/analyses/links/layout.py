"""Places a graph in columns from roots to effects, for the window and the figure alike.

This is Sugiyama's method. Between two columns of labels lies one for the arrows' captions, and an
arrow has a slot in every column that it passes, so that it crosses no text. Lengths are in pixels.
"""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from graphlib import TopologicalSorter
from itertools import pairwise
from typing import NamedTuple
from unicodedata import east_asian_width

import numpy as np

from episode_studio.analyses.links.graph import Graph, connected_parts
from episode_studio.events.arrays import Floats, Longs

MOST_ARROWS = 400
BOX_HEIGHT = 24.0
_LONGEST_NAME = 26  # characters
_LETTER, _SMALL_LETTER = 7.6, 6.2  # widths
_BEND = 34.0  # the least room between two columns
_MARGIN = 14.0
_SWEEPS = 12

Point = tuple[float, float]


class Box(NamedTuple):
    label: int
    text: str
    x: float  # of its centre
    y: float
    width: float


class Arrow(NamedTuple):
    row: int
    points: list[Point]  # from the cause to the effect; it is level at each of them
    caption: str
    caption_at: Point  # the middle of the text's base line

    @property
    def line(self) -> list[Point]:
        """The points up to its head."""
        return [*self.points[:-1], (arrow_head(self)[1][0], self.points[-1][1])]


class Layout(NamedTuple):
    boxes: list[Box]
    arrows: list[Arrow]
    width: float
    height: float


Arrows = Mapping[int, tuple[int, int, str]]  # by row: cause, effect and caption


def lay_out(arrows: Arrows, names: Sequence[str], aspect: float) -> Layout:
    """For a room `aspect` times as wide as high. In a cycle, the last arrow runs backward."""
    groups = connected_parts([(cause, effect) for cause, effect, _ in arrows.values()])
    group_of = {label: index for index, group in enumerate(groups) for label in group}
    members: list[dict[int, tuple[int, int, str]]] = [{} for _ in groups]
    for row, arrow in arrows.items():
        members[group_of[arrow[0]]][row] = arrow
    return _pack([_lay_out_part(each, names, aspect) for each in members], aspect)


def arrow_width(share: float) -> float:
    return 1 + 2.5 * share


def arrow_head(arrow: Arrow) -> list[Point]:
    (before, _), (x, y) = arrow.points[-2:]
    back = x - 9 if x > before else x + 9
    return [(x, y), (back, y - 4), (back, y + 4)]


def _pack(parts: Sequence[Layout], aspect: float) -> Layout:
    """One below the other, and on to the right when that grows too tall."""
    area = sum(part.width * part.height for part in parts)
    tallest = max([1.2 * (area / aspect) ** 0.5, 200, *(part.height for part in parts)])
    boxes, arrows = [], []
    left = top = width = height = 0.0
    for part in sorted(parts, key=lambda part: -part.width):
        if top + part.height > tallest:
            left, top = width, 0.0
        boxes += [box._replace(x=box.x + left, y=box.y + top) for box in part.boxes]
        for row, points, caption, at in part.arrows:
            moved = [(x + left, y + top) for x, y in (at, *points)]
            arrows.append(Arrow(row, moved[1:], caption, moved[0]))
        top += part.height
        width, height = max(width, left + part.width), max(height, top)
    return Layout(boxes, arrows, width, height)


def _ranks(arrows: Arrows) -> dict[int, int]:
    """Each label's column: after all its causes, and as near to its effects as that allows."""
    forward = Graph()
    for cause, effect, _ in arrows.values():
        forward.add(*((effect, cause) if forward.path(effect, cause) else (cause, effect)))
    order = list(TopologicalSorter(forward.causes).static_order())
    ranks: dict[int, int] = {}
    for label in order:
        ranks[label] = max((ranks[cause] + 1 for cause in forward.causes[label]), default=0)
    for label in reversed(order):
        if len(forward.effects[label]) > len(forward.causes[label]):
            ranks[label] = min(ranks[effect] for effect in forward.effects[label]) - 1
    return ranks


def _lay_out_part(arrows: Arrows, names: Sequence[str], aspect: float) -> Layout:
    ranks = _ranks(arrows)
    texts = [_shortened(names[label]) for label in ranks]
    # The first slots are those of the labels.
    slot_of = {label: slot for slot, label in enumerate(ranks)}
    columns = [2 * rank for rank in ranks.values()]
    sizes = [(_length(text) * _LETTER + 20, BOX_HEIGHT + 12) for text in texts]
    routes = []
    for cause, effect, caption in arrows.values():
        first, last = 2 * ranks[cause], 2 * ranks[effect]
        passed = range(first, last, 1 if last > first else -1)[1:]
        routes.append(
            [slot_of[cause], *range(len(columns), len(columns) + len(passed)), slot_of[effect]]
        )
        columns += passed
        sizes += [(len(caption) * _SMALL_LETTER, 21.0)] + [(0.0, 9.0)] * (len(passed) - 1)
    widths, heights = np.array(sizes).T
    column_widths = np.zeros(max(columns) + 1)
    np.maximum.at(column_widths, columns, widths)
    ys = _heights_of(np.array(columns), heights, routes)
    ys += _MARGIN - (ys - heights / 2).min()
    height = (ys + heights / 2).max() + _MARGIN
    ys[[route[1] for route in routes]] += 6  # a caption stands on its line
    # A tall graph is spread out sideways, or its arrows would be too steep to follow.
    bend = max(_BEND, (0.8 * aspect * height - column_widths.sum()) / max(columns))
    xs = (np.cumsum(column_widths + bend) - bend - column_widths / 2 + _MARGIN)[columns]

    boxes = [
        Box(label, texts[slot], xs[slot], ys[slot], widths[slot]) for label, slot in slot_of.items()
    ]
    ports = _ports(routes, columns, ys)
    drawn = []
    for index, (row, route) in enumerate(zip(arrows, routes, strict=True)):
        way = 1 if columns[route[-1]] > columns[route[0]] else -1
        points = []
        for slot in route:
            y, half = ports.get((index, slot), ys[slot]), way * column_widths[columns[slot]] / 2
            own = way * widths[slot] / 2
            ends = -half, half
            if slot == route[0]:
                ends = own, half
            elif slot == route[-1]:
                ends = -half - 10 * way, -own  # with room for the head
            points += [(xs[slot] + end, y) for end in ends]
        drawn.append(Arrow(row, points, arrows[row][2], (xs[route[1]], ys[route[1]] - 4)))
    width = column_widths.sum() + bend * max(columns) + 2 * _MARGIN
    return Layout(boxes, drawn, width, height)


def _heights_of(columns: Longs, heights: Floats, routes: Sequence[Sequence[int]]) -> Floats:
    """Sweeping to and fro, each slot moves level with its neighbours, as far as there is room."""
    steps = np.array([step for route in routes for step in pairwise(route)])
    slots, neighbours = np.concatenate([steps, steps[:, ::-1]]).T
    ys = np.zeros(len(columns))
    order = [(np.flatnonzero(columns == c), columns[slots] == c) for c in range(columns.max() + 1)]
    for sweep in range(_SWEEPS):
        way = -1 if sweep % 2 else 1
        # The last sweeps look both ways, which straightens the arrows.
        counts = (way * (columns[slots] - columns[neighbours]) > 0) | (sweep >= _SWEEPS - 4)
        for members, is_here in order[::way]:
            here = is_here & counts
            totals = np.bincount(slots[here], ys[neighbours[here]], len(ys))[members]
            numbers = np.bincount(slots[here], minlength=len(ys))[members]
            wanted = np.where(numbers > 0, totals / np.maximum(numbers, 1), ys[members])
            ranked = np.lexsort((ys[members], wanted))
            stacked = np.cumsum(heights[members[ranked]]) - heights[members[ranked]] / 2
            slack = wanted[ranked] - stacked
            pushed_down, pushed_up = (
                np.maximum.accumulate(slack),
                np.minimum.accumulate(slack[::-1]),
            )
            ys[members[ranked]] = stacked + (pushed_down + pushed_up[::-1]) / 2
    return ys


def _ports(
    routes: Sequence[Sequence[int]], columns: Sequence[int], ys: Floats
) -> dict[tuple[int, int], float]:
    """By route and label's slot, where they meet: arrows fan out over the side of a box."""
    sides = defaultdict(list)
    for index, route in enumerate(routes):
        for slot, beside in ((route[0], route[1]), (route[-1], route[-2])):
            sides[slot, columns[beside]].append((ys[beside], index))
    return {
        (index, slot): ys[slot]
        + (place - (len(side) - 1) / 2) * min(7, (BOX_HEIGHT - 6) / len(side))
        for (slot, _), side in sides.items()
        for place, (_, index) in enumerate(sorted(side))
    }


def _shortened(name: str) -> str:
    """Long names often differ only at their ends, so the middle goes."""
    name, half = " ".join(name.split()), _LONGEST_NAME // 2
    return name if len(name) <= _LONGEST_NAME else f"{name[:half]}…{name[1 - half :]}"


def _length(text: str) -> float:
    return sum(1.8 if east_asian_width(c) in "WF" else 1.2 if c.isupper() else 1 for c in text)
