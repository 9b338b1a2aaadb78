"""What the native module calls."""
import logging
from typing import NoReturn

from ._errors import DeviceError, Error, InvalidProofError, NoDeviceError

_logger = logging.getLogger("lehmer")
_logger.addHandler(logging.NullHandler())  # or Python would print the warnings

# By lehmer_status. A callback that cancels has raised its own exception, so that leaves the end of
# the interpreter, at which a daemon thread should go quietly.
_EXCEPTIONS: dict[int, type[BaseException]] = {
    1: ValueError, 2: SystemExit, 3: OSError, 4: InvalidProofError, 5: NoDeviceError, 6: DeviceError,
    8: MemoryError,
}


def fail(status: int, message: str) -> NoReturn:
    raise _EXCEPTIONS.get(status, Error)(message)


def log(is_warning: bool, text: str) -> None:
    _logger.log(logging.WARNING if is_warning else logging.INFO, text)
