"""The Python API, which the package gives out under its own name."""
