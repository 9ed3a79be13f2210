"""The two ways in which work ends early without anything being broken."""


class InputError(ValueError):
    """A file or a parameter cannot be used. The message is shown to the user as it stands."""


class Cancelled(Exception):
    """The user stopped a job that has nothing partial to give back."""
