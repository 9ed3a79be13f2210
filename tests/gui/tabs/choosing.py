"""Works a picker as a user does, and writes generated rows as a file to open."""

from datetime import datetime, timedelta

import polars as pl
from PySide6.QtTest import QTest

from tests.gui.driving import LEFT, PLAIN, click
from tests.gui.user import settle


def offered(picker):
    return [picker.list.item(row).text().strip() for row in range(picker.list.count())]


def pick(picker, text, modifier=PLAIN):
    """Two clicks: on the button, and on the first choice that holds the text."""
    if not picker.popup.isVisible():
        click(picker)
    item = picker.list.item(next(row for row, each in enumerate(offered(picker)) if text in each))
    picker.list.scrollToItem(item)
    point = picker.list.visualItemRect(item).center()
    QTest.mouseClick(picker.list.viewport(), LEFT, modifier, point)
    settle()


def written(path, rows, case="case"):
    """From rows (label, seconds since the start of 2026, case)."""
    start = datetime(2026, 1, 1)
    cells = [
        (start + timedelta(seconds=round(time)), label, str(name)) for label, time, name in rows
    ]
    pl.DataFrame(cells, ["time", "event", case], orient="row").sort("time").write_csv(path)
    return path
