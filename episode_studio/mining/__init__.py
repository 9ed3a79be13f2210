"""From a log to a prefix tree of patterns, and the questions that can be asked of it."""
