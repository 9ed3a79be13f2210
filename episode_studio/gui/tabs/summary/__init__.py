"""The Summary tab: the motifs, their episodes, and the residue."""
