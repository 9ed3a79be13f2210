"""The views of a result: table, quality panel, rules, map, sweep and ask."""
