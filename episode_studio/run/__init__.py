"""From settings to listed rows: the one run under the window, the command line and the API."""
