"""Figures as SVG, made without a display."""
