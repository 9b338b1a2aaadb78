"""Our copy of AutoPrimeNet. The original sends only the results of programs that it knows."""
import ast
import http.client
import json
import subprocess
import sys
import tempfile
import urllib.request
from pathlib import Path

from . import Failure
from .settings import INI, parse_ini

SOURCE = "https://raw.githubusercontent.com/tdulcet/AutoPrimeNet/main/autoprimenet.py"
COPY = "autoprimenet-lehmer.py"

_ADDED = b"""RESULT_PATTERN = re.compile('"lehmer"|' + RESULT_PATTERN.pattern, RESULT_PATTERN.flags)\n"""


def command(folder: Path) -> list[str]:
    """To be run in the folder."""
    if not (folder / COPY).exists():
        raise Failure(f"{folder} has no {COPY}: run `lehmer-gimps setup` for it first")
    return [sys.executable, COPY]


def fetch(source: str) -> bytes:
    if "://" not in source:
        return Path(source).read_bytes()
    try:
        with urllib.request.urlopen(source, timeout=60) as response:
            return bytes(response.read())
    except (OSError, ValueError, http.client.HTTPException) as cause:
        raise Failure(f"cannot download {source}: {cause}. Get the file another way, and name it "
                      "with --autoprimenet") from cause


def _with_our_name(code: bytes, tree: ast.Module) -> bytes:
    """A statement is added after the pattern's own, so its layout makes no difference."""
    ends = [node.end_lineno for node in tree.body
            if isinstance(node, ast.Assign) and ast.unparse(node.targets[0]) == "RESULT_PATTERN"]
    if not ends:
        return code
    lines = code.splitlines(keepends=True)
    return b"".join([*lines[:ends[-1]], _ADDED, *lines[ends[-1]:]])


def _why_not_sent(code: bytes, ini: str, sample: str) -> str | None:
    """Has the code report the sample, with no network. Nothing if it tries to send it."""
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        (folder / COPY).write_bytes(code)
        registered = ini.replace("[PrimeNet]\n", f"[PrimeNet]\nComputerGUID = {'0' * 32}\n", 1)
        (folder / INI).write_text(registered, encoding="utf-8")
        (folder / parse_ini(ini).results_file).write_text(sample, encoding="utf-8")
        probe = Path(__file__).with_name("probe.py").read_text(encoding="utf-8")
        try:
            done = subprocess.run(
                [sys.executable, "-c", probe, COPY, "--report-results"], cwd=folder, timeout=120,
                stdin=subprocess.DEVNULL, capture_output=True, text=True, errors="replace", check=False)
        except subprocess.TimeoutExpired:
            return "it did not end within two minutes"
        request = folder / "request"
        text = request.read_text(encoding="utf-8") if request.exists() else ""
        if json.loads(sample)["res64"] in text and '"lehmer"' in text:
            return None
        return "\n".join(done.stderr.splitlines()[-5:]) or "it gave no cause"


def proven_copy(code: bytes, ini: str, sample: str) -> bytes:
    """The code, edited if need be, once it has been seen to send the sample under these settings."""
    try:
        tree = ast.parse(code)
    except (SyntaxError, ValueError) as cause:
        raise Failure("that is not AutoPrimeNet's Python source. Its Windows executable cannot learn "
                      "lehmer's name: give autoprimenet.py, or leave out --autoprimenet") from cause
    if _why_not_sent(code, ini, sample) is None:
        return code
    edited = _with_our_name(code, tree)
    if (why := _why_not_sent(edited, ini, sample)) is not None:
        raise Failure(f"this AutoPrimeNet would not send lehmer's results, so nothing has been "
                      f"written. Version 1.2.2 is known to work. Its trial ended with:\n{why}")
    return edited
