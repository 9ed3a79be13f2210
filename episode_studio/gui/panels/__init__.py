"""The panels of the side bar."""
