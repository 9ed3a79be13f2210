"""The log as arrays, its exact time, its preparation and the synthetic generator."""
