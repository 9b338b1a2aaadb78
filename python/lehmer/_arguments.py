"""From Python's values to C's. The library itself judges their ranges."""
import operator
import os
from collections.abc import Callable
from typing import SupportsIndex

FileName = str | os.PathLike[str]
Progress = Callable[[float], object]


def integer(name: str, value: SupportsIndex) -> int:
    if isinstance(value, bool) or not isinstance(value, SupportsIndex):
        raise TypeError(f"{name} must be an integer, not {type(value).__name__}")
    number = operator.index(value)
    if number.bit_length() > 63:
        raise ValueError(f"{name} is out of range: it has {number.bit_length()} bits")
    return number


def text(name: str, value: str) -> bytes:
    if not isinstance(value, str):
        raise TypeError(f"{name} must be a str, not {type(value).__name__}")
    return path(name, value)


def path(name: str, value: FileName) -> bytes:
    encoded = os.fsencode(value)
    if b"\0" in encoded:
        raise ValueError(f"{name} holds a null character")
    return encoded


def callback(progress: Progress | None) -> Progress | None:
    if progress is not None and not callable(progress):
        raise TypeError(f"progress must be callable, not {type(progress).__name__}")
    return progress
