"""Which of a result's patterns are listed."""
