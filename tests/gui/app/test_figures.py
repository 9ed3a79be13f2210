import re
from xml.etree import ElementTree

import pytest
from PySide6.QtGui import QImage, QPainter
from PySide6.QtSvg import QSvgRenderer

from episode_studio.errors import InputError
from episode_studio.events.clock import Clock
from episode_studio.gui import theme
from episode_studio.gui.app.figures import FigureSize, draw_figure
from episode_studio.gui.inspector.view import InspectorView
from episode_studio.gui.timeline.view import TimelineView
from tests.gui.hands import is_near, pixels_of, save_figure, serial, shown
from tests.logs import log_of_columns

MILLISECOND_DATES = Clock(decimals=3, origin=1_700_000_000_000, unit="s", is_date=True)


@pytest.fixture
def views(qtbot, with_result, settle):
    times = [0, 60_000, 500_000, 590_000, 900_000]
    log = log_of_columns(times, ["A", "<B&>", "A", "<B&>", "C"], clock=MILLISECOND_DATES)
    state = with_result(log, k="2min", min_fr=2)
    views = [shown(qtbot, view(state), 600, 330) for view in (TimelineView, InspectorView)]
    state.selection.select([serial(["A", "<B&>"])])
    settle()
    return views


def words_of(path):
    return {text.strip() for text in ElementTree.parse(path).getroot().itertext()}


def rendered(path):
    image = QImage(1440, 840, QImage.Format.Format_RGB32)
    with QPainter(image) as painter:
        QSvgRenderer(str(path)).render(painter)
    return pixels_of(image)


def test_an_svg_has_its_legend_and_units_as_text_and_its_events_as_shapes(views, tmp_path):
    path = tmp_path / "figure.svg"
    save_figure(views[0], path)
    assert {"A → <B&>  (2)", "Time (UTC)", "22:20", "14 Nov 2023"} <= words_of(path)
    assert "<image" not in path.read_text()
    assert is_near(rendered(path)[100:, 300:], theme.series_colour(0)).sum() > 200
    save_figure(views[1], path)
    assert {"<B&>", "Time from A (s)", "2 occurrences"} <= words_of(path)


@pytest.mark.parametrize(
    ("tab", "words"),
    [
        (1, {"Gap (s)", "median 1.25 min, tallest bar 1 of 2"}),
        (2, {"Hour of the day"}),
        (6, {"Frequency"}),
    ],
)
def test_the_inspector_saves_the_plot_on_show(views, tmp_path, settle, tab, words):
    views[1].tabs.setCurrentIndex(tab)
    settle()
    save_figure(views[1], tmp_path / "figure.svg")
    assert words | {"0"} <= words_of(tmp_path / "figure.svg")
    assert "<image" not in (tmp_path / "figure.svg").read_text()
    # Qt's own renderer passes over clips, but a browser does not.
    clipped = ElementTree.parse(tmp_path / "figure.svg").findall(".//*[@clip-path]/*")
    assert theme.series_colour(0).name() not in {group.get("fill") for group in clipped}
    assert "Sans Serif" not in {group.get("font-family") for group in clipped}
    assert is_near(rendered(tmp_path / "figure.svg"), theme.series_colour(0)).sum() > 200


def test_a_png_is_light_in_the_dark_theme(views, tmp_path):
    theme.apply("dark")
    save_figure(views[0], tmp_path / "figure.PNG")
    pixels = pixels_of(QImage(str(tmp_path / "figure.PNG")))
    assert pixels.shape[1] > 2000 and pixels.mean() > 240 and theme.is_dark()


def test_a_figure_takes_a_size_and_a_font_size(views, tmp_path):
    def legend_dot(size):
        draw_figure(views[1], tmp_path / "figure.png", size)()
        pixels = pixels_of(QImage(str(tmp_path / "figure.png")))
        return pixels.shape[1], is_near(
            pixels[: int(14 * size.font_size), : int(9 * size.font_size)], theme.series_colour(0)
        ).any(axis=0).sum()

    (width, dot), (half_width, large_dot) = (
        legend_dot(FigureSize()),
        legend_dot(FigureSize(9.5, 9, 16)),
    )
    assert (half_width, large_dot) == pytest.approx((width / 2, 2 * dot), rel=0.1)


def test_a_legend_is_kept_whole(qtbot, with_result, settle, tmp_path):
    names = [f"Pressure in boiler feed line {n} is far too high" for n in range(7)]
    state = with_result(log_of_columns(range(14), names * 2), k="1", min_fr=2)
    view = shown(qtbot, InspectorView(state), 400, 330)
    state.selection.select([serial(names)])
    settle()
    save_figure(view, tmp_path / "figure.svg")
    assert set(names) <= words_of(tmp_path / "figure.svg")


def test_a_pdf_is_one_page_of_the_figure_s_size(views, tmp_path):
    save_figure(views[0], tmp_path / "figure.pdf")
    boxes = re.findall(rb"/MediaBox \[0 0 (\d+)", (tmp_path / "figure.pdf").read_bytes())
    assert boxes == [b"539"]


@pytest.mark.parametrize(("name", "cause"), [("figure.gif", ".png"), ("gone/f.png", "folder")])
def test_a_bad_path_is_refused(views, tmp_path, name, cause):
    with pytest.raises(InputError, match=cause):
        save_figure(views[0], tmp_path / name)
    assert not list(tmp_path.iterdir())


@pytest.mark.parametrize(
    ("view", "words"), [(TimelineView, "No log"), (InspectorView, "No pattern")]
)
def test_an_empty_view_says_so(qtbot, state, tmp_path, view, words):
    save_figure(shown(qtbot, view(state), 400, 300), tmp_path / "figure.svg")
    assert words in (tmp_path / "figure.svg").read_text()
