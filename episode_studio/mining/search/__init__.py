"""The search and its compiled kernels: growing, counting and collecting patterns."""
