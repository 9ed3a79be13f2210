"""What is searched for and shown, as plain data: no compiler and no Qt."""
