"""What chance alone would give, and what stands out from it."""
