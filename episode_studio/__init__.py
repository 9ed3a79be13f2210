"""Find the recurring patterns in a log of events."""
