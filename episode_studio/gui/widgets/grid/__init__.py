"""A table of findings that stays quick with millions of rows."""
