"""Tests of Mersenne numbers 2^p - 1, and arithmetic modulo them, on an NVIDIA GPU or the CPU.

Every call releases the GIL, and Ctrl-C interrupts it. Notices go to the logger "lehmer".
"""
from . import _hooks, _native  # noqa: F401  (the native module calls the first)
from ._devices import Device, devices
from ._errors import DeviceError, Error, InvalidProofError, NoDeviceError
from ._ring import Mod, Ring
from ._tests import Factoring, Verdict, lucas_lehmer, pm1, prp, verify

__version__: str = _native.version()

__all__ = [
    "Device", "DeviceError", "Error", "Factoring", "InvalidProofError", "Mod", "NoDeviceError", "Ring",
    "Verdict", "devices", "lucas_lehmer", "pm1", "prp", "verify",
]
