"""From bytes to a table of rows and columns: one module a format."""
