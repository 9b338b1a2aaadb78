"""lehmer-gimps leave. AutoPrimeNet exits with 0 even if it failed, so each step is checked."""
import subprocess
from pathlib import Path

from . import Failure, autoprimenet
from .program import Assignment, Lehmer
from .settings import read_ini


def _results(path: Path) -> set[bytes]:
    lines = path.read_bytes().splitlines() if path.exists() else []
    return {line for line in lines if b'"lehmer"' in line}


def _unsent(folder: Path) -> list[str]:
    files = [folder / "results.txt", *sorted(folder.glob("results-*.txt"))]
    return [*(file.name for file in files
              if _results(file) - _results(folder / file.name.replace("results", "results_sent"))),
            *(f"proof/{proof.name}" for proof in sorted(folder.glob("proof/*.proof")))]


def leave(folder: Path, lehmer: Lehmer, *, abandon: bool) -> None:
    read_ini(folder)  # which fails unless the files have the names that are checked here

    def ask(flag: str) -> None:
        done = subprocess.run([*autoprimenet.command(folder), flag], cwd=folder, check=False)
        if done.returncode != 0:
            raise Failure(f"AutoPrimeNet failed at {flag}. Keep the folder, and try again")

    def names(assignments: list[Assignment]) -> str:
        return ", ".join(f"M{one.exponent}" for one in assignments)

    if running := [one for one in lehmer.queue(folder) if one.state == "running"]:
        raise Failure(f"lehmer is still testing {names(running)}. Let it finish, or stop it")
    ask("--no-more-work")
    ask("--upload-proofs")
    if unsent := _unsent(folder):
        raise Failure(f"not all has been sent: {', '.join(unsent)}. Keep the folder, and try again")
    if (begun := [one for one in lehmer.queue(folder) if one.state != "waiting"]) and not abandon:
        raise Failure(f"all results have been sent, but work on {names(begun)} has begun. Finish it, "
                      "move the folder to another machine, or give it up with --abandon")
    ask("--unreserve-all")
    if held := [one for one in lehmer.queue(folder) if one.aid]:
        raise Failure(f"{names(held)} could not be given back. Keep the folder, and try again")
    print("Every result and proof has been sent, and no assignment is held.")
    if (folder / "lehmer-results.txt").exists():
        print("Keep lehmer-results.txt: it has results that AutoPrimeNet does not send.")
