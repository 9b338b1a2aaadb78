"""Files that a later setup writes again. A last line shows that each is ours, and unchanged."""
import hashlib
import os
import tempfile
from pathlib import Path

from . import Failure

_MARK = b"\n# Written by lehmer-gimps. SHA-256 of the above: "


def _sealed(content: bytes) -> bytes:
    return content + _MARK + hashlib.sha256(content).hexdigest().encode() + b"\n"


def check_replaceable(path: Path) -> None:
    if not path.exists():
        return
    found = path.read_bytes()
    if found != _sealed(found.rpartition(_MARK)[0]):
        raise Failure(f"{path} has been changed, or is not from lehmer-gimps, so nothing has been "
                      "written. Move it away, and try again")


def write_whole(path: Path, content: bytes) -> None:
    with tempfile.TemporaryDirectory(dir=path.parent) as folder:
        with open(Path(folder, path.name), "wb") as file:
            file.write(content)
            file.flush()
            os.fsync(file.fileno())
        os.replace(file.name, path)


def write_own(path: Path, content: bytes) -> None:
    write_whole(path, _sealed(content))
