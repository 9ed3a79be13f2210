"""The summary: a few motifs that explain a log, each event counted once."""
