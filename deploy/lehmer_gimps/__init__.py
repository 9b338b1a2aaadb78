"""The code of the command lehmer-gimps."""


class Failure(Exception):
    """Its text says what is wrong, and what to do about it."""
