"""The inspector: everything about the selected pattern."""
