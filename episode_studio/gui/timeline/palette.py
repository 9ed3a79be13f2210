"""Colours as numbers of one byte, so that a whole picture can be computed as an array."""

from collections.abc import Container, Sequence
from functools import cache

import numpy as np
from PySide6.QtCore import QRectF
from PySide6.QtGui import QColor, QImage, QPainter

from episode_studio.events.arrays import Bytes, Ints
from episode_studio.gui import theme
from episode_studio.wording import counted

Key = tuple[tuple[int, str], ...]  # numbers of colours, and what they stand for
Look = int | str  # the number of a series, or a role of the theme

_ROLES = ("danger", "good", "warning", "accent", "muted", "text", "star")
CLEAR = 0
GREY = 1
BETWEEN = 2  # the span of a case, between its events
_FIRST_ROLE = 3
_FURTHER_SERIES = _FIRST_ROLE + _ROLES.index("muted")
_FIRST_SERIES = _FIRST_ROLE + len(_ROLES)
# Each of these may be added to any colour.
FADED = 32
LASTING = 64


def colour_of(look: Look) -> QColor:
    return theme.series_colour(look) if isinstance(look, int) else theme.colour(look)


def number_of(look: Look) -> int:
    if isinstance(look, int):
        return _FIRST_SERIES + look % theme.SERIES_COUNT
    return _FIRST_ROLE + _ROLES.index(look)


def numbers_of(series: Ints) -> Bytes:
    """Grey stands for a series below 0. Those beyond the theme's colours share one more."""
    numbers = [*map(number_of, range(theme.SERIES_COUNT)), _FURTHER_SERIES, GREY]
    return np.array(numbers, np.uint8)[np.minimum(series, theme.SERIES_COUNT)]


def group_key(names: Sequence[str], but_for: Container[str]) -> Key:
    """What the colours of an overlay's groups stand for, with grey first."""
    coloured = enumerate(names[: theme.SERIES_COUNT])
    key = [(number_of(series), name) for series, name in coloured if name not in but_for]
    if (further := len(names) - theme.SERIES_COUNT) > 0:
        key.append((_FURTHER_SERIES, counted(further, "further motif")))
    return ((GREY, "unexplained"), *key)


def colour_at(number: int) -> QColor:
    return QColor.fromRgba(_table(theme.is_dark())[number])


def draw_cells(painter: QPainter, rect: QRectF, cells: Bytes) -> None:
    cells = np.ascontiguousarray(cells)
    height, width = cells.shape
    image = QImage(cells.data, width, height, width, QImage.Format.Format_Indexed8)
    image.setColorTable(_table(theme.is_dark()))
    painter.drawImage(rect, image)


@cache
def _table(_is_dark: bool) -> list[int]:
    plain = [QColor(0, 0, 0, 0), theme.colour("muted", 100), theme.colour("muted", 30)]
    plain += map(colour_of, (*_ROLES, *range(FADED - _FIRST_SERIES)))
    table: list[int] = []
    for opacity in (1, 0.35, 0.45, 0.2):  # plain, faded, lasting, and both
        for number, colour in enumerate(map(QColor, plain)):
            if number >= _FIRST_ROLE:  # the greys are faint already
                colour.setAlphaF(opacity)
            elif len(table) >= LASTING:
                colour.setAlphaF(colour.alphaF() / 2)
            table.append(colour.rgba())
    return table
