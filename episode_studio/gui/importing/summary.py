"""The two lines at the foot of both dialogs: the counts and the span of a log."""

from PySide6.QtWidgets import QSizePolicy, QVBoxLayout, QWidget

from episode_studio.events.log import EventLog
from episode_studio.gui.widgets import text_label
from episode_studio.wording import counted


def summarise(log: EventLog, remark: str = "") -> tuple[str, str]:
    """Not for the GUI thread: it looks at every event."""
    counts = ((len(log), "event"), (len(log.label_names), "type"), (log.case_count, "case"))
    first, last = log.time_range
    if log.clock.is_order:
        span = f"No times: up to {counted(last, 'step')} in order"
    else:
        span = f"From {log.clock.time_text(first)} to {log.clock.time_text(last)}"
        span += f" ({log.clock.duration_text(last - first)})" if log.clock.unit else ""
    return " · ".join(counted(*each) for each in counts) + remark, span


class Summary(QWidget):
    def __init__(self) -> None:
        super().__init__()
        self.counts, self.span = text_label(role="heading"), text_label(role="muted")
        layout = QVBoxLayout(self)
        layout.setContentsMargins(0, 0, 0, 0)
        layout.setSpacing(2)
        for label in (self.counts, self.span):
            label.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Fixed)
            layout.addWidget(label)

    def say(self, counts: str = "", span: str = "") -> None:
        self.counts.setText(counts)
        self.span.setText(span)
