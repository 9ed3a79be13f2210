"""The views of what was found, a tab for each question."""
