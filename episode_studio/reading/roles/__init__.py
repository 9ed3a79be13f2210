"""Which columns hold the time, the event and the case."""
