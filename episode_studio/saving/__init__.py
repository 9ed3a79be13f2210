"""From results to files: tables, reports and projects."""
