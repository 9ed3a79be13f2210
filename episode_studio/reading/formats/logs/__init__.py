"""Raw logs: text that a program or a person wrote a line at a time, and that is no table."""
