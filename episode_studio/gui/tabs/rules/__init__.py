"""The rules, as a tree and as a list."""
