"""The failures that Python has no exception of its own for."""


class Error(RuntimeError):
    """The base of the others. By itself: checks that keep failing, or a fault in lehmer."""


class InvalidProofError(Error):
    """The file is no proof, or does not prove what it claims."""


class DeviceError(Error):
    """The GPU has failed or hung."""


class NoDeviceError(DeviceError):
    """There is no such GPU, no driver for it, or no CUDA in this build."""
