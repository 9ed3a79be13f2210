"""Settings that suit a log, for those that the user left open."""
