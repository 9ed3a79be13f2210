from PySide6.QtWidgets import QWidget

from episode_studio.gui.app.handler_faults import guard_event_handlers


def test_a_built_in_error_in_a_handler_is_reported_and_survived(qtbot):
    class Faulty(QWidget):
        __module__ = "episode_studio.gui.faulty"

        def resizeEvent(self, event):
            return {}["missing"]

    guard_event_handlers()
    guard_event_handlers()
    qtbot.addWidget(widget := Faulty())
    with qtbot.captureExceptions() as faults:
        widget.show()
    assert [kind for kind, *_ in faults] == [KeyError]
    assert widget.isVisible()
