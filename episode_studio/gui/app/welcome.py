"""The page that a new window shows: open a file, try an example, or pick up earlier work."""

from pathlib import Path

from PySide6.QtCore import QSize, Qt
from PySide6.QtGui import QIcon
from PySide6.QtWidgets import (
    QFrame,
    QHBoxLayout,
    QLabel,
    QLayout,
    QPushButton,
    QScrollArea,
    QSizePolicy,
    QWidget,
)

from episode_studio.gui import theme
from episode_studio.gui.app.document import Document
from episode_studio.gui.app.examples import EXAMPLES
from episode_studio.gui.app.origin import Origin, recent
from episode_studio.gui.app.recovery import Leftover, leftovers
from episode_studio.gui.widgets import (
    column_in,
    described,
    push_button,
    row_in,
    set_role,
    text_label,
)
from episode_studio.resource_files import RESOURCES

_WIDTH = 780
_ICON_SIZE = QSize(26, 26)
_RECENT_SHOWN = 5
_FORMATS = "CSV and other text, Excel, JSON, Parquet, XES, SPMF, or an .episodes project"


class Welcome(QScrollArea):
    def __init__(self, document: Document) -> None:
        super().__init__(widgetResizable=True)
        self.setFrameShape(QFrame.Shape.NoFrame)
        self.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        self._document = document
        self.open = push_button("Open a log…", "Choose one file or several (Ctrl+O)", "primary")
        self.open.clicked.connect(document.choose_files)
        self.cards = {
            key: _Card(each.icon, each.title, each.line) for key, each in EXAMPLES.items()
        }
        for key, card in self.cards.items():
            card.clicked.connect(lambda _=False, key=key: document.open(Origin(example=key)))
        line = "Choose the labels, rates, chains and delays, and see whether mining finds them."
        self.cards["generate"] = _Card("dice-multiple-outline", "Generate your own", line)
        self.cards["generate"].clicked.connect(document.generate)
        self.drop_zone = self._drop_zone()
        self._recovered, self._recent = column_in(), column_in(spacing=0)
        self._lay_out()
        document.changed.connect(self._list_earlier_work)
        self._list_earlier_work()

    def show_drag(self, is_over: bool) -> None:
        set_role(self.drop_zone, "target" if is_over else "")

    def _drop_zone(self) -> QFrame:
        zone = QFrame()
        zone.setObjectName("drop")
        column = column_in(zone, spacing=8, margins=(20, 26, 20, 24))
        self.open.setMinimumSize(170, 36)
        for part in (self.open, text_label("or drop files here"), text_label(_FORMATS, "muted")):
            column.addWidget(part, alignment=Qt.AlignmentFlag.AlignHCenter)
        return zone

    def _lay_out(self) -> None:
        logo = QLabel()
        logo.setPixmap(QIcon(str(RESOURCES / "episode-studio.svg")).pixmap(60, 60))
        words = column_in(spacing=0)
        words.addWidget(text_label("Episode Studio", "title"))
        words.addWidget(text_label("Find what keeps happening in a log of events.", "subtitle"))
        head, cards = row_in(spacing=16), row_in(spacing=12)
        head.addWidget(logo)
        head.addLayout(words, 1)
        for card in self.cards.values():
            cards.addWidget(card, 1)

        content = QWidget(maximumWidth=_WIDTH)
        column = column_in(content, spacing=8)
        column.addStretch(2)
        column.addLayout(head)
        column.addSpacing(10)
        column.addLayout(self._recovered)
        column.addWidget(self.drop_zone)
        column.addSpacing(10)
        column.addWidget(text_label("Or start with an example", "heading"))
        column.addLayout(cards)
        column.addSpacing(10)
        column.addLayout(self._recent)
        column.addStretch(3)
        page = QWidget()
        row = QHBoxLayout(page)
        row.addStretch()
        row.addWidget(content, _WIDTH)
        row.addStretch()
        self.setWidget(page)

    def _list_earlier_work(self) -> None:
        _empty(self._recovered)
        _empty(self._recent)
        for left in leftovers():
            self._recovered.addWidget(self._offer_to_recover(left))
        if origins := recent()[:_RECENT_SHOWN]:
            self._recent.addWidget(text_label("Recent", "heading"))
            self._recent.addSpacing(4)
        for origin in origins:
            self._recent.addWidget(self._recent_row(origin))

    def _recent_row(self, origin: Origin) -> QPushButton:
        button = described(QPushButton(), f"Open {origin.title}", "\n".join(origin.paths))
        button.setProperty("role", "row")
        button.clicked.connect(lambda: self._document.open(origin))
        folder = text_label(str(Path(origin.paths[0]).parent), "muted")
        folder.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Preferred)
        row = row_in(button, spacing=14, margins=(8, 0, 8, 0))
        row.addWidget(text_label(origin.title, "link"))
        row.addWidget(folder, 1)
        return button

    def _offer_to_recover(self, left: Leftover) -> QFrame:
        frame = QFrame()
        frame.setObjectName("recovered")
        text = f"The program ended before your stars and notes on {left.origin.title} were saved."
        recover = push_button("Recover", "Open that log again, with its stars and notes")
        discard = push_button("Discard", "Delete those stars and notes")
        recover.clicked.connect(lambda: self._document.open(left.origin))
        discard.clicked.connect(lambda: self._discard(left))
        row = QHBoxLayout(frame)
        row.addWidget(text_label(text, wrap=True), 1)
        row.addWidget(recover)
        row.addWidget(discard)
        return frame

    def _discard(self, left: Leftover) -> None:
        left.path.unlink(missing_ok=True)
        self._list_earlier_work()


class _Card(QPushButton):
    def __init__(self, icon: str, title: str, line: str) -> None:
        super().__init__()
        described(self, title, line).setProperty("role", "card")
        self.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Fixed)
        self.setFixedHeight(4 * self.fontMetrics().height() + 54)
        self._icon, self._picture = icon, QLabel()
        self._picture.setFixedSize(_ICON_SIZE)
        head = QHBoxLayout()
        head.addWidget(self._picture)
        head.addWidget(text_label(title, "heading"), 1)
        column = column_in(self, margins=(14, 12, 14, 10))
        column.addLayout(head)
        words = text_label(line, "muted", wrap=True)
        words.setAlignment(Qt.AlignmentFlag.AlignTop)
        column.addWidget(words, 1)
        theme.signals.changed.connect(self.draw_icon)

    def draw_icon(self) -> None:
        self._picture.setPixmap(theme.icon(self._icon, "accent").pixmap(_ICON_SIZE))


def _empty(layout: QLayout) -> None:
    while (item := layout.takeAt(0)) is not None:
        if (widget := item.widget()) is not None:
            widget.hide()
            widget.deleteLater()
