"""What sets off what."""
