"""Stands in for AutoPrimeNet: as much of its behaviour as lehmer-gimps relies on, and no network.

With a file `offline` in the folder it achieves nothing, and still exits with 0.
"""
import re
import signal
import sys
from pathlib import Path

import requests

RESULT_PATTERN = re.compile('"other"')

flags, online = sys.argv[1:], not Path("offline").exists()
if flags == ["--report-results"]:
    for file in Path().glob("results*.txt"):
        for line in filter(RESULT_PATTERN.search, file.read_text().splitlines()):
            requests.Session().request("GET", "nowhere", params={"m": line})
    print("nothing to report", file=sys.stderr)
elif flags == ["--no-more-work"]:
    ini = Path("prime.ini").read_text().replace("QuitGIMPS = 1\n", "")
    Path("prime.ini").write_text(ini.replace("[PrimeNet]\n", "[PrimeNet]\nQuitGIMPS = 1\n"))
elif flags == ["--upload-proofs"] and online:
    for file in Path().glob("results-*.txt"):
        Path(file.name.replace("-", "_sent-")).write_text(file.read_text())
    for file in Path().glob("proof/*.proof"):
        file.unlink()
elif flags == ["--unreserve-all"] and online:
    Path("worktodo-0.txt").write_text("")
elif not flags and online:
    try:
        Path("stand-in.lck").touch()
        signal.pause()
    finally:
        Path("stand-in.lck").unlink()
