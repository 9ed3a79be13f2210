"""Places a graph in layers from roots to effects, for the window and the figure alike.

This is Sugiyama's method. Between two layers of labels lies one for the arrows' captions, and an
arrow has a slot in every layer that it passes, so that it crosses no text. Lengths are in pixels.
"""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from graphlib import TopologicalSorter
from itertools import pairwise
from typing import NamedTuple
from unicodedata import east_asian_width

import numpy as np

from episode_studio.analyses.links.graph import Graph, connected_parts
from episode_studio.drawing.titles import shortened
from episode_studio.events.arrays import Floats

MOST_ARROWS = 400
READABLE = 0.68  # the least scale at which captions can be read
BOX_HEIGHT = 24.0
_LONGEST_NAME = 26  # characters
_LETTER, _SMALL_LETTER = 7.6, 6.2  # widths
_BEND = 34.0  # the least room between two layers
_HEAD = 9.0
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
    points: list[Point]  # from the cause to the effect; at each it runs with the graph's flow
    caption: str
    caption_at: Point  # its centre
    runs_down: bool  # or else to the right

    @property
    def head(self) -> list[Point]:
        tip, back = self.points[-1], self._head_base
        dx, dy = (4, 0) if self.runs_down else (0, 4)
        return [tip, (back[0] - dx, back[1] - dy), (back[0] + dx, back[1] + dy)]

    def curves(self) -> Iterator[tuple[Point, Point, Point]]:
        """From its first point to its head: each Bézier curve's control points and end."""
        for (x0, y0), (x1, y1) in pairwise([*self.points[:-1], self._head_base]):
            x, y = (x0 + x1) / 2, (y0 + y1) / 2
            yield ((x0, y), (x1, y), (x1, y1)) if self.runs_down else ((x, y0), (x, y1), (x1, y1))

    @property
    def _head_base(self) -> Point:
        (x0, y0), (x, y) = self.points[-2:]
        return x - _HEAD * np.sign(x - x0), y - _HEAD * np.sign(y - y0)


class Layout(NamedTuple):
    boxes: list[Box]
    arrows: list[Arrow]
    width: float
    height: float

    def scale_in(self, width: float, height: float) -> float:
        return min(width / self.width, height / self.height)


Arrows = Mapping[int, tuple[int, int, str]]  # by row: cause, effect and caption


def lay_out(arrows: Arrows, names: Sequence[str], width: float, height: float) -> Layout:
    """To the right, or downward if that suits the room much better.

    In a cycle, the arrow that is given last runs backward.
    """
    groups = connected_parts([(cause, effect) for cause, effect, _ in arrows.values()])
    group_of = {label: index for index, group in enumerate(groups) for label in group}
    members: list[dict[int, tuple[int, int, str]]] = [{} for _ in groups]
    for row, arrow in arrows.items():
        members[group_of[arrow[0]]][row] = arrow
    parts = [_Part(each, names) for each in members]

    aspect = width / height

    def running(down: bool, spread: float = 1) -> Layout:
        return _pack([part.placed(down, aspect, spread) for part in parts], aspect)

    rightward = running(False)
    if (scale := rightward.scale_in(width, height)) >= READABLE:
        return rightward
    if (downward := running(True)).scale_in(width, height) > 1.2 * scale:
        return downward
    # A long, flat graph has to shrink, so it may as well use the height.
    spread = min(0.8 * height / scale / rightward.height, 3)
    return running(False, spread) if spread > 1 and len(parts) == 1 else rightward


def arrow_width(share: float) -> float:
    return 1 + 2.5 * share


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
        for arrow in part.arrows:
            at, *points = ((x + left, y + top) for x, y in (arrow.caption_at, *arrow.points))
            arrows.append(arrow._replace(points=points, caption_at=at))
        top += part.height
        width, height = max(width, left + part.width), max(height, top)
    return Layout(boxes, arrows, width, height)


def _ranks(arrows: Arrows) -> dict[int, int]:
    """Each label's layer: after all its causes, and as near to its effects as that allows."""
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


class _Part:
    """A connected graph as slots in layers. The first slots are those of the labels."""

    def __init__(self, arrows: Arrows, names: Sequence[str]) -> None:
        ranks = _ranks(arrows)
        self.arrows, self.labels = arrows, list(ranks)
        self.texts = [shortened(names[label], _LONGEST_NAME) for label in ranks]
        slot_of = {label: slot for slot, label in enumerate(ranks)}
        layers = [2 * rank for rank in ranks.values()]
        self.routes = []  # of slots; the second of each holds the caption
        for cause, effect, _ in arrows.values():
            first, last = 2 * ranks[cause], 2 * ranks[effect]
            passed = range(first, last, 1 if last > first else -1)[1:]
            between = range(len(layers), len(layers) + len(passed))
            self.routes.append([slot_of[cause], *between, slot_of[effect]])
            layers += passed
        self.layers = np.array(layers)

    def placed(self, down: bool, aspect: float, spread: float) -> Layout:
        """It is worked out along the flow and across it, and then turned as needed."""
        widths = [_length(text) * _LETTER + 20 for text in self.texts]
        captions = [len(caption) * _SMALL_LETTER for _, _, caption in self.arrows.values()]
        # By slot: its length along the flow, and its room on either side of its line.
        sizes = np.tile([0, 4.5, 4.5], (len(self.layers), 1))
        for slot, width in enumerate(widths):
            length, breadth = (BOX_HEIGHT, width) if down else (width, BOX_HEIGHT)
            sizes[slot] = length, breadth / 2 + 6, breadth / 2 + 6
        for route, width in zip(self.routes, captions, strict=True):
            sizes[route[1]] = (12, 6, width + 6) if down else (width, 16, 5)
        lengths, before, after = sizes.T
        across = spread * self._across(before, after)
        across += _MARGIN - (across - before).min()
        breadth = (across + after).max() + _MARGIN
        depths = np.zeros(self.layers.max() + 1)
        np.maximum.at(depths, self.layers, lengths)
        # A broad graph is drawn out along the flow, or its arrows would be too steep to follow.
        roomy = 0.8 * breadth * (1 / aspect if down else aspect)
        bend = max(_BEND * (0.75 if down else 1), (roomy - depths.sum()) / (len(depths) - 1))
        along = (np.cumsum(depths + bend) - bend - depths / 2 + _MARGIN)[self.layers]

        def point(on: float, aside: float) -> Point:
            return (float(aside), float(on)) if down else (float(on), float(aside))

        ports, arrows = self._ports(across, before + after - 18), []
        for index, (row, route) in enumerate(zip(self.arrows, self.routes, strict=True)):
            way, points = np.sign(self.layers[route[-1]] - self.layers[route[0]]), []
            for slot in route:
                half, own = way * depths[self.layers[slot]] / 2, way * lengths[slot] / 2
                ends = -half, half
                if slot == route[0]:
                    ends = own, half
                elif slot == route[-1]:
                    ends = -half - way * (_HEAD + 1), -own
                points += [
                    point(along[slot] + end, ports.get((index, slot), across[slot])) for end in ends
                ]
            at = point(
                along[route[1]], across[route[1]] + (captions[index] / 2 + 3 if down else -9)
            )
            arrows.append(Arrow(row, points, self.arrows[row][2], at, down))
        boxes = [
            Box(label, self.texts[slot], *point(along[slot], across[slot]), widths[slot])
            for slot, label in enumerate(self.labels)
        ]
        length = depths.sum() + bend * (len(depths) - 1) + 2 * _MARGIN
        return Layout(boxes, arrows, *point(length, breadth))

    def _across(self, before: Floats, after: Floats) -> Floats:
        """Sweeping to and fro, each slot moves level with its neighbours, as far as it has room."""
        layers, places = self.layers, np.zeros(len(self.layers))
        steps = np.array([step for route in self.routes for step in pairwise(route)])
        slots, neighbours = np.concatenate([steps, steps[:, ::-1]]).T
        order = [(np.flatnonzero(layers == n), layers[slots] == n) for n in range(layers.max() + 1)]
        for sweep in range(_SWEEPS):
            way = -1 if sweep % 2 else 1
            # The last sweeps look both ways, which straightens the arrows.
            counts = (way * (layers[slots] - layers[neighbours]) > 0) | (sweep >= _SWEEPS - 4)
            for members, is_here in order[::way]:
                here = is_here & counts
                totals = np.bincount(slots[here], places[neighbours[here]], len(places))[members]
                numbers = np.bincount(slots[here], minlength=len(places))[members]
                wanted = np.where(numbers > 0, totals / np.maximum(numbers, 1), places[members])
                ranked = np.lexsort((places[members], wanted))
                packed = np.cumsum((before + after)[members[ranked]]) - after[members[ranked]]
                slack = wanted[ranked] - packed
                # Overlaps are undone by pushing one way, and the other; the mean is fair to both.
                pushed = np.maximum.accumulate(slack) + np.minimum.accumulate(slack[::-1])[::-1]
                places[members[ranked]] = packed + pushed / 2
        return places

    def _ports(self, across: Floats, room: Floats) -> dict[tuple[int, int], float]:
        """By route and label's slot, where they meet: arrows fan out over the side of a box."""
        sides = defaultdict(list)
        for index, route in enumerate(self.routes):
            for slot, beside in ((route[0], route[1]), (route[-1], route[-2])):
                sides[slot, self.layers[beside]].append((across[beside], index))
        return {
            (index, slot): across[slot]
            + (n - (len(side) - 1) / 2) * min(10, room[slot] / len(side))
            for (slot, _), side in sides.items()
            for n, (_, index) in enumerate(sorted(side))
        }


def _length(text: str) -> float:
    return sum(1.8 if east_asian_width(c) in "WF" else 1.2 if c.isupper() else 1 for c in text)
