"""The numbers of the summary and of its further tables."""

from episode_studio.model.columns import Column

MOTIF_COLUMNS = (
    Column("count", "Count", "The number of its occurrences.", "count"),
    Column("events", "Events", "The events in all its occurrences.", "count"),
    Column("share", "Share", "Its events as a share of the log.", "percent"),
    Column(
        "span", "Span", "The median time from an occurrence's first event to its last.", "duration"
    ),
    Column("when", "When", "How far into the log's time its middle occurrence begins.", "percent"),
)
ACTIVE = Column("active", "Active", "How long any of its events was active.", "duration")
LABEL_COLUMNS = (
    Column("step", "Step", "The step that it belongs to.", "count"),
    Column("present", "Present", "The share of the occurrences that have it.", "percent"),
    Column("first", "First", "The share of the occurrences in which none is earlier.", "percent"),
    Column("repeats", "Repeats", "Its mean number of events in an occurrence that has it."),
    Column("taken", "Taken", "The share of its events that are in this motif.", "percent"),
)
RESIDUE_COLUMNS = (
    Column("residue", "Residue", "Its events that no motif explains.", "count"),
    Column("events", "Events", "All its events.", "count"),
    Column("share", "Share", "The share of its events that no motif explains.", "percent"),
)
