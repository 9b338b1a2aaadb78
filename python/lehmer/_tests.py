"""Whole tests. They share these arguments:

device    "auto", "cpu", "gpu" or "gpu:N"
engine    "auto", "fused", "ntt", "cufft" or "gmp"
folder    an existing folder for checkpoints, the result line and a proof; a test resumes from it
progress  gets the share that is done, from 0 to 1; an exception from it cancels the test
"""
from dataclasses import dataclass
from decimal import Decimal
from pathlib import Path
from typing import SupportsIndex

from . import _native
from ._arguments import FileName, Progress, callback, integer, path, text

_DEFAULT_PROOF = -1


@dataclass(frozen=True)
class Verdict:
    exponent: int
    is_prime: bool  # for PRP and proofs, a probable prime
    res64: int
    factors: tuple[int, ...] = ()  # of a proof that is about the cofactor which these leave
    proof_file: Path | None = None

    def __bool__(self) -> bool:
        # Otherwise `if lucas_lehmer(p):` would find every number prime.
        return self.is_prime


@dataclass(frozen=True)
class Factoring:
    exponent: int
    factors: tuple[int, ...]  # in rising order, and prime unless one resists splitting
    b1: int
    b2: int

    def __bool__(self) -> bool:
        return bool(self.factors)


def lucas_lehmer(exponent: SupportsIndex, *, device: str = "auto", engine: str = "auto",
                 folder: FileName | None = None, progress: Progress | None = None) -> Verdict:
    """The Lucas-Lehmer test of 2^exponent - 1."""
    settings = _settings(device, engine, folder, progress)
    return _verdict(_native.lucas_lehmer(settings, integer("the exponent", exponent)))


def prp(exponent: SupportsIndex, *, proof_power: SupportsIndex | None = None, device: str = "auto",
        engine: str = "auto", folder: FileName | None = None,
        progress: Progress | None = None) -> Verdict:
    """Fermat's test of 2^exponent - 1 to the base 3. With a folder it writes a proof, unless
    proof_power is 0."""
    power = _DEFAULT_PROOF if proof_power is None else integer("the proof power", proof_power)
    if proof_power is not None and power < 0:
        raise ValueError(f"the proof power cannot be negative, but is {power}")
    settings = _settings(device, engine, folder, progress)
    return _verdict(_native.prp(settings, integer("the exponent", exponent), power))


def pm1(exponent: SupportsIndex, b1: SupportsIndex = 0, b2: SupportsIndex = 0, *,
        device: str = "auto", engine: str = "auto", folder: FileName | None = None,
        progress: Progress | None = None) -> Factoring:
    """Looks for factors of 2^exponent - 1 by P-1. A bound of 0 is chosen by lehmer, and with
    b2 = b1 there is no stage 2."""
    result = _native.pm1(_settings(device, engine, folder, progress),
                         integer("the exponent", exponent), integer("B1", b1), integer("B2", b2))
    return Factoring(result["exponent"], _factors(result), result["b1"], result["b2"])


def verify(proof_file: FileName, *, device: str = "auto", engine: str = "auto",
           progress: Progress | None = None) -> Verdict:
    """What anyone's proof of a PRP test proves. Raises InvalidProofError if it proves nothing."""
    settings = _settings(device, engine, None, progress)
    return _verdict(_native.verify(settings, path("the proof's name", proof_file)))


def _settings(device: str, engine: str, folder: FileName | None,
              progress: Progress | None) -> "_native.Settings":
    return (text("the device", device), text("the engine", engine),
            None if folder is None else path("the folder's name", folder), callback(progress))


def _factors(result: "_native.Result") -> tuple[int, ...]:
    return tuple(int(Decimal(digits)) for digits in result["factors"])  # int() limits its digits


def _verdict(result: "_native.Result") -> Verdict:
    proof = result["proof_file"]
    return Verdict(result["exponent"], result["is_prime"], result["res64"], _factors(result),
                   None if proof is None else Path(proof))
