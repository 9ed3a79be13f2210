"""The frequent patterns: their table, their map, a sweep over k, and asking for any one."""
