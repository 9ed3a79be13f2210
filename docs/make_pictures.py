"""Remakes docs/images by going through the tutorial in the real window.

python docs/make_pictures.py
"""

import os
import sys
from pathlib import Path
from tempfile import TemporaryDirectory

from PySide6.QtCore import QSettings
from PySide6.QtGui import QFont
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication

DOCS = Path(__file__).parent
sys.path.insert(0, str(DOCS.parent))

from episode_studio.wording import spoken_by  # noqa: E402
from tests.gui.driving import retype  # noqa: E402
from tests.gui.user import User  # noqa: E402

TRIP = "Oil low → Vibration → Motor hot → Pump tripped"


def go_through_the_tutorial(user):
    def picture(name, part=None):
        user.settle()
        user.window.setFocus()
        QTest.qWait(400)  # for the timeline to end its glide
        (part or user.window).grab().save(str(DOCS / "images" / f"{name}.png"))

    views, results = user.views, user.views.tabs.parent()
    user.click("Pump alarms")
    picture("first-result")
    user.press("Ctrl+2")
    user.pick(TRIP)
    user.press("F3")
    views.inspector.tabs.setCurrentIndex(views.inspector.tabs.currentIndex() + 1)  # Gaps
    picture("occurrence")
    user.press("Ctrl+3")
    user.choose("Direction", "What leads to it")
    user.type("Search the rules", "tripped")
    user.settle()
    user.pick("Motor hot ⇒ Pump tripped", views["rules"].tree)
    views.inspector.tabs.setCurrentWidget(views.inspector.exceptions)
    picture("rules", results)
    user.state.work.change_parameters("predict", target=("Pump tripped",))
    user.press("Ctrl+5")
    picture("predict", results)
    user.press("Ctrl+K")
    retype(views["ask"].edit, "Door open -> Pump tripped")
    user.settle()
    views.inspector.tabs.setCurrentWidget(views.inspector.by_k)
    picture("ask", results)


def show_off(user):
    """The README's picture."""
    user.click("Pump alarms")
    user.press("Ctrl+D")
    for _ in range(4):
        user.press("Ctrl+=")
    user.window.setFocus()
    QTest.qWait(400)
    user.window.grab().save(str(DOCS / "images" / "window.png"))


def main():
    os.environ.update(QT_QPA_PLATFORM="offscreen", QT_SCALE_FACTOR="1.5")
    application = QApplication(["pictures"])
    application.setOrganizationName("episode-studio")
    application.setFont(QFont(["Inter", "sans-serif"], 9))
    (DOCS / "images").mkdir(exist_ok=True)
    with TemporaryDirectory() as home, spoken_by("window"):
        QSettings.setDefaultFormat(QSettings.Format.IniFormat)
        QSettings.setPath(QSettings.Format.IniFormat, QSettings.Scope.UserScope, home)
        for script in (go_through_the_tutorial, show_off):
            user = User(1400, 780)
            script(user)
            user.leave()


if __name__ == "__main__":
    main()
