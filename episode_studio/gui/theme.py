"""The look: colours by role in a light and a dark set, icons, and users' text made safe."""

import html
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cache
from string import Template
from typing import TYPE_CHECKING, Literal, cast
from weakref import WeakKeyDictionary

import numpy as np
from PySide6.QtCore import QObject, Qt, Signal
from PySide6.QtGui import QColor, QIcon, QPalette
from PySide6.QtWidgets import QApplication

from episode_studio.events.arrays import Ints
from episode_studio.resource_files import RESOURCES

if TYPE_CHECKING:
    from episode_studio.events.log import EventLog
    from episode_studio.events.source import Source

Choice = Literal["system", "light", "dark"]


_ROLES = {  # light, dark
    "window": ("#f3f4f7", "#1c1f25"),  # panels and bars
    "base": ("#ffffff", "#14161b"),  # plots, tables and fields
    "alternate": ("#f7f8fa", "#191c22"),  # every second row or lane
    "button": ("#ffffff", "#2a2e37"),
    "hover": ("#e6e9ef", "#343945"),
    "text": ("#1c2230", "#e4e7ed"),
    "muted": ("#5b6475", "#9ba3b2"),  # hints, axes and units
    "disabled": ("#a3aab7", "#606877"),
    "border": ("#d3d8e0", "#383e4a"),
    "grid": ("#e9ecf1", "#262a33"),
    "accent": ("#1668c7", "#62a8f5"),
    "on_accent": ("#ffffff", "#0b1523"),
    "selection": ("#d9e8fb", "#223c5c"),  # behind ordinary text
    "warning": ("#8a5300", "#f0bd5e"),
    "warning_base": ("#fff4dc", "#382d16"),
    "danger": ("#b8380f", "#ff8f6b"),
    "good": ("#007a5a", "#3fcfa3"),
    "star": ("#d99100", "#f5c043"),
}
# Hues of Okabe and Ito and of Tol, which colour-blind eyes tell apart, shaded for each background.
# The safest come first; a label's colour is never shown without its name.
_SERIES = (
    ("#0072b2", "#56b4e9"),
    ("#d55e00", "#f5873b"),
    ("#009e73", "#2fc79b"),
    ("#b8549a", "#e091c2"),
    ("#c48a00", "#ecd24a"),
    ("#4b3ba8", "#9d92f5"),
    ("#2aa5a5", "#8fe8dc"),
    ("#882255", "#d9558f"),
    ("#808019", "#b3c24a"),
    ("#d1495b", "#ff9ea8"),
    ("#117733", "#7fd47a"),
    ("#8c510a", "#d6a671"),
)
SERIES_COUNT = len(_SERIES)


class _Signals(QObject):
    changed = Signal()  # connect a QObject's method, so that the connection ends with the object


signals = _Signals()
_dark = False
_loaded_ranks: "WeakKeyDictionary[Source, dict[str, int]]" = WeakKeyDictionary()
_label_series: "WeakKeyDictionary[EventLog, Ints]" = WeakKeyDictionary()


def is_dark() -> bool:
    return _dark


def colour(role: str, alpha: int = 255) -> QColor:
    """The colour of a role in `_ROLES`. Ask again after `signals.changed`."""
    shade = QColor(_ROLES[role][_dark])
    shade.setAlpha(alpha)
    return shade


def series_colour(index: int) -> QColor:
    """The colour of the index-th selected pattern, or of a plot's index-th line."""
    return QColor(_SERIES[index % len(_SERIES)][_dark])


def label_series(log: "EventLog") -> Ints:
    """By label, the number of its colour. The commonest labels of the log as it was loaded never
    share one, and each keeps its own when others are left out or merged."""
    if log not in _label_series:
        ranks = _loaded_ranks.get(log.source, {})
        own = zip(log.label_names, log.label_ranks.tolist(), strict=True)
        _label_series[log] = np.array([ranks.get(*pair) for pair in own], np.int32) % SERIES_COUNT
    return _label_series[log]


def label_colour(log: "EventLog", label: int) -> QColor:
    return series_colour(int(label_series(log)[label]))


def fix_label_colours(log: "EventLog") -> None:
    """Deal the colours to the labels of a log as it was loaded."""
    _loaded_ranks[log.source] = dict(zip(log.label_names, log.label_ranks.tolist(), strict=True))


@contextmanager
def on_paper() -> Iterator[None]:
    """Within this block every colour is the light theme's, as figures want."""
    global _dark
    was_dark, _dark = _dark, False
    try:
        yield
    finally:
        _dark = was_dark


@cache
def icon(name: str, role: str = "text") -> QIcon:
    """A Material Design icon, such as `star-outline`, that follows the theme by itself."""
    from episode_studio.gui.icons import KeptIcon  # the window appears before its font is read

    off = QIcon.Mode.Disabled
    return QIcon(KeptIcon(name, lambda mode: colour("disabled" if mode == off else role)))


def plain(text: str) -> str:
    """Text for a tooltip, which Qt would otherwise read as markup. Long lines wrap."""
    return f'<p style="white-space: pre-wrap">{html.escape(text)}</p>' if text else ""


def apply(choice: Choice) -> None:
    """Dress the whole application."""
    global _dark
    application = cast(QApplication, QApplication.instance())
    system_is_dark = application.styleHints().colorScheme() == Qt.ColorScheme.Dark
    was_dark, _dark = _dark, system_is_dark if choice == "system" else choice == "dark"
    if application.styleSheet() and _dark == was_dark:
        return
    if not application.styleSheet():
        application.setStyle("Fusion")
    application.setStyleSheet("")  # replacing one sheet by another takes five times as long
    application.setPalette(_palette())
    sheet = Template((RESOURCES / "style.qss").read_text(encoding="utf-8"))
    colours = {role: colour(role).name() for role in _ROLES}
    shade = "dark" if _dark else "light"
    application.setStyleSheet(sheet.substitute(colours, folder=RESOURCES.as_posix(), shade=shade))
    signals.changed.emit()


def _palette() -> QPalette:
    palette = QPalette(colour("button"), colour("window"))
    part = QPalette.ColorRole
    texts = (part.WindowText, part.Text, part.ButtonText, part.HighlightedText, part.ToolTipText)
    for role, parts in {
        "base": (part.Base, part.ToolTipBase),
        "alternate": (part.AlternateBase,),
        "text": texts,
        "muted": (part.PlaceholderText,),
        "border": (part.Mid,),
        "accent": (part.Accent, part.Link, part.LinkVisited),
        "selection": (part.Highlight,),
    }.items():
        for each in parts:
            palette.setColor(each, colour(role))
    for each in texts:
        palette.setColor(QPalette.ColorGroup.Disabled, each, colour("disabled"))
    return palette
