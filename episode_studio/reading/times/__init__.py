"""From the cells of a time column to exact ticks."""
