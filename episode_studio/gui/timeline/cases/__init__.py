"""The timeline's second mode, with a row for each case."""
