"""Numbers modulo 2^p - 1 that stay on their device."""
from __future__ import annotations

import operator
from collections.abc import Callable
from typing import SupportsIndex

from . import _native
from ._arguments import Progress, callback, integer, text


def _bytes_of(number: int) -> bytes:
    return number.to_bytes((number.bit_length() + 7) // 8, "little")


class Ring:
    """The integers modulo 2^exponent - 1 on one device. Calling it with an int makes a Mod."""

    def __init__(self, exponent: SupportsIndex, *, device: str = "auto", engine: str = "auto") -> None:
        self._exponent = integer("the exponent", exponent)
        self._native = _native.Ring.new(self._exponent, text("the device", device),
                                        text("the engine", engine))

    @property
    def exponent(self) -> int:
        return self._exponent

    @property
    def engine(self) -> str:
        """The engine that it has got; "gmp" is the CPU's."""
        return self._native.engine()

    def __call__(self, value: SupportsIndex) -> Mod:
        return Mod(self, value)

    def __repr__(self) -> str:
        return f"lehmer.Ring({self.exponent}, engine={self.engine!r})"


class Mod:
    """A number of a Ring. It never changes, and mixes with ints and the numbers of that ring."""

    __slots__ = ("_number", "_ring")

    def __init__(self, ring: Ring, value: SupportsIndex) -> None:
        if not isinstance(ring, Ring):
            raise TypeError(f"the ring must be a lehmer.Ring, not {type(ring).__name__}")
        number = operator.index(value)
        if number < 0:
            number %= (1 << ring.exponent) - 1
        self._ring = ring
        self._number = ring._native.set(_bytes_of(number))

    @property
    def ring(self) -> Ring:
        return self._ring

    def square(self, count: SupportsIndex = 1, *, progress: Progress | None = None) -> Mod:
        """This number squared `count` times, in batches that run at the speed of a test."""
        times = integer("the count of squarings", count)
        return self._holding(self._ring._native.square(self._number, times, callback(progress)))

    def __int__(self) -> int:
        return int.from_bytes(_native.Ring.get(self._number, (self._ring.exponent + 7) // 8), "little")

    def __bool__(self) -> bool:
        return int(self) != 0

    def __eq__(self, other: object) -> bool:
        if isinstance(other, Mod):
            return self._ring.exponent == other._ring.exponent and int(self) == int(other)
        if isinstance(other, SupportsIndex):
            return int(self) == operator.index(other) % ((1 << self._ring.exponent) - 1)
        return NotImplemented

    def __repr__(self) -> str:
        return f"<lehmer.Mod modulo 2^{self._ring.exponent} - 1, res64 {int(self) & (2**64 - 1):016x}>"

    def __add__(self, other: Mod | SupportsIndex) -> Mod:
        return self._combined(self._ring._native.add, self, other)

    def __radd__(self, other: SupportsIndex) -> Mod:
        return self._combined(self._ring._native.add, other, self)

    def __sub__(self, other: Mod | SupportsIndex) -> Mod:
        return self._combined(self._ring._native.subtract, self, other)

    def __rsub__(self, other: SupportsIndex) -> Mod:
        return self._combined(self._ring._native.subtract, other, self)

    def __mul__(self, other: Mod | SupportsIndex) -> Mod:
        return self._combined(self._ring._native.multiply, self, other)

    def __rmul__(self, other: SupportsIndex) -> Mod:
        return self._combined(self._ring._native.multiply, other, self)

    def __neg__(self) -> Mod:
        return 0 - self

    def __pow__(self, power: SupportsIndex) -> Mod:
        if not isinstance(power, SupportsIndex):
            return NotImplemented
        number = operator.index(power)
        if number < 0:
            raise ValueError("the power cannot be negative")
        return self._holding(self._ring._native.power(self._number, _bytes_of(number)))

    def _combined(self, operation: Callable[[_native.Number, _native.Number], _native.Number],
                  *operands: object) -> Mod:
        numbers = []
        for operand in operands:
            if isinstance(operand, Mod):
                numbers.append(operand._number)
            elif isinstance(operand, SupportsIndex):
                numbers.append(Mod(self._ring, operand)._number)
            else:
                return NotImplemented  # type: ignore[no-any-return]  # for an operator to pass on
        return self._holding(operation(*numbers))

    def _holding(self, number: _native.Number) -> Mod:
        result = object.__new__(Mod)
        result._ring, result._number = self._ring, number
        return result
