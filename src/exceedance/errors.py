"""The one error that is the user's to fix."""


class InputError(ValueError):
    """A fault in the config or the data. The message gives the place, the problem, then the remedy."""
