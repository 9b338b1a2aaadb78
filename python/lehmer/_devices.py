"""What there is to compute on."""
from dataclasses import dataclass

from . import _native


@dataclass(frozen=True)
class Device:
    id: str  # for the argument `device`
    name: str
    memory_bytes: int  # 0 for the CPU


def devices() -> list[Device]:
    """The usable GPUs, and then the CPU."""
    return [Device(*row) for row in _native.devices()]
