"""Saves a view as a figure for a paper: PNG, SVG or PDF, always on a light background."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Protocol, runtime_checkable

from PySide6.QtCore import QBuffer, QByteArray, QMarginsF, QPointF, QRect, QRectF, QSize, QSizeF
from PySide6.QtGui import (
    QFontInfo,
    QImage,
    QImageWriter,
    QPageSize,
    QPaintDevice,
    QPainter,
    QPdfWriter,
)
from PySide6.QtSvg import QSvgGenerator
from PySide6.QtWidgets import QApplication

from episode_studio.errors import InputError
from episode_studio.gui import theme
from episode_studio.gui.widgets.paint import plot_font
from episode_studio.saving.atomic import atomic_path

_DPI = 96
_PLOT_FONT_POINTS = 8.25  # of `plot_font`, at that resolution
_MARGIN = 8
_PNG_SCALE = 3
_INCHES_IN_METRE = 39.37


@runtime_checkable
class Figure(Protocol):
    def paint_figure(self, painter: QPainter, rect: QRectF) -> None: ...


@dataclass(frozen=True)
class FigureSize:
    width: float = 19  # cm
    height: float = 11
    font_size: float = 8  # points

    @property
    def pixels(self) -> QSize:
        return (QSizeF(self.width, self.height) * _DPI * _INCHES_IN_METRE / 100).toSize()

    @property
    def zoom(self) -> float:
        """Views draw text of one size, so larger text is a smaller drawing, magnified."""
        return self.font_size / _PLOT_FONT_POINTS


def draw_figure(
    view: Figure, path: str | Path, size: FigureSize | None = None
) -> Callable[[], None]:
    """Paints now, as widgets demand, in the format of the extension. The call that it returns
    compresses and writes, and belongs in a worker."""
    path = Path(path)
    if (draw := _FORMATS.get(path.suffix.lower())) is None:
        raise InputError(f"A figure is saved as .png, .svg or .pdf; got {path.name}.")
    return partial(_write, draw(view, size or FigureSize()), path)


def _write(drawn: QImage | QByteArray, path: Path) -> None:
    if isinstance(drawn, QImage):
        buffer = _open_buffer()
        QImageWriter(buffer, b"png").write(drawn)
        drawn = buffer.data()
    with atomic_path(path) as temporary:
        temporary.write_bytes(drawn.data())


def _open_buffer() -> QBuffer:
    buffer = QBuffer()
    buffer.open(QBuffer.OpenModeFlag.WriteOnly)
    return buffer


def _paint(view: Figure, size: FigureSize, device: QPaintDevice) -> None:
    with theme.on_paper(), QPainter(device) as painter:
        painter.scale(size.zoom, size.zoom)
        page = QRectF(QPointF(), QSizeF(size.pixels) / size.zoom)
        painter.fillRect(page, theme.colour("base"))
        font = plot_font(QApplication.font())
        font.setFamily(QFontInfo(font).family())  # other programs do not know Qt's aliases
        painter.setFont(font)
        view.paint_figure(painter, page.adjusted(_MARGIN, _MARGIN, -_MARGIN, -_MARGIN))


def _draw_png(view: Figure, size: FigureSize) -> QImage:
    image = QImage(size.pixels * _PNG_SCALE, QImage.Format.Format_RGB32)
    image.setDevicePixelRatio(_PNG_SCALE)
    _paint(view, size, image)
    image.setDotsPerMeterX(round(_DPI * _PNG_SCALE * _INCHES_IN_METRE))
    image.setDotsPerMeterY(image.dotsPerMeterX())
    return image


def _draw_svg(view: Figure, size: FigureSize) -> QByteArray:
    buffer, svg = _open_buffer(), QSvgGenerator(QSvgGenerator.SvgVersion.Svg11)
    svg.setOutputDevice(buffer)
    svg.setResolution(_DPI)
    svg.setSize(size.pixels)
    svg.setViewBox(QRect(0, 0, size.pixels.width(), size.pixels.height()))
    svg.setTitle("Episode Studio figure")
    _paint(view, size, svg)
    return buffer.data()


def _draw_pdf(view: Figure, size: FigureSize) -> QByteArray:
    buffer = _open_buffer()
    pdf = QPdfWriter(buffer)
    pdf.setResolution(_DPI)
    pdf.setPageSize(QPageSize(QSizeF(size.pixels) / _DPI, QPageSize.Unit.Inch))
    pdf.setPageMargins(QMarginsF())
    pdf.setCreator("Episode Studio")
    _paint(view, size, pdf)
    return buffer.data()


_FORMATS: dict[str, Callable[[Figure, FigureSize], QImage | QByteArray]] = {
    ".png": _draw_png,
    ".svg": _draw_svg,
    ".pdf": _draw_pdf,
}
