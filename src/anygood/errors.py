"""The error that bad input raises."""


class InputError(ValueError):
    """Input that cannot be judged. The message names the cause and the way out."""
