"""The timeline: a lane for each label, with the occurrences of the selection."""
