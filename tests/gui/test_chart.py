import numpy as np
import pytest
from PySide6.QtGui import QColor

from episode_studio.gui import theme
from episode_studio.gui.widgets.axis import Axis
from episode_studio.gui.widgets.chart import Chart


@pytest.mark.parametrize("count", [3, 30])
def test_points_are_smooth_and_in_place_however_many(qtbot, count):
    def plot(chart):
        chart.set_axes(Axis(0, 1), Axis(0, 1), grid=False)
        chart.add_points([0.5, np.nan, *[0.1] * (count - 2)], [0.5] * count, QColor("red"), 9)

    qtbot.addWidget(chart := Chart())
    chart.resize(300, 200)
    chart.show_plot(plot)
    image, centre = chart.grab().toImage(), chart.point_of(0.5, 0.5).toPoint()
    assert image.pixelColor(centre) == QColor("red")
    near = {image.pixel(centre.x() + x, centre.y() + y) for x in range(7) for y in range(7)}
    assert theme.colour("base").rgb() in near
    assert len(near) > 4  # the edge is blended
