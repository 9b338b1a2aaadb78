"""Runs AutoPrimeNet up to its first request, which goes to the file `request` and not to a server.

The arguments are its command line.
"""
import importlib
import os
import runpy
import sys
from pathlib import Path


def forbid_network(event: str, _arguments: tuple[object, ...]) -> None:
    if event in {"socket.connect", "socket.getaddrinfo", "socket.gethostbyname", "socket.sendto"}:
        raise PermissionError("this trial has no network")


def record(_session: object, *arguments: object, **options: object) -> None:
    Path("request").write_text(repr((arguments, options)), encoding="utf-8")
    os._exit(0)  # past its handlers, which would try again


if __name__ == "__main__":
    sys.addaudithook(forbid_network)
    try:
        requests = importlib.import_module("requests")
    except ImportError:
        sys.exit(f"AutoPrimeNet needs Requests: install python3-requests, or run "
                 f"`{sys.executable} -m pip install requests`")
    requests.Session.request = record
    del sys.argv[0]
    runpy.run_path(sys.argv[0], run_name="__main__")
