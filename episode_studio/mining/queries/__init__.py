"""Questions about one pattern, rule or event of a result."""
