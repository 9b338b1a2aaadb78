"""lehmer-gimps leave. AutoPrimeNet exits with 0 even if it failed, so each step is checked."""
import subprocess
from pathlib import Path

from . import Failure, autoprimenet
from .program import Assignment, Lehmer
from .settings import Worker, read_ini


def _lines(path: Path) -> set[bytes]:
    return set(filter(bytes.strip, path.read_bytes().splitlines())) if path.exists() else set()


def _unsent(folder: Path, workers: list[Worker]) -> list[str]:
    return [*(worker.results_file for worker in workers
              if _lines(folder / worker.results_file) - _lines(folder / worker.sent_file)),
            *(f"proof/{proof.name}" for proof in sorted(folder.glob("proof/*.proof")))]


def leave(folder: Path, lehmer: Lehmer, *, abandon: bool) -> None:
    workers = read_ini(folder).workers

    def ask(flag: str) -> None:
        done = subprocess.run([*autoprimenet.command(folder), flag], cwd=folder, check=False)
        if done.returncode != 0:
            raise Failure(f"AutoPrimeNet failed at {flag}. Keep the folder, and try again")

    def queue() -> list[Assignment]:
        return [one for worker in workers for one in lehmer.queue(folder, worker.work_file)]

    def names(assignments: list[Assignment]) -> str:
        return ", ".join(f"M{one.exponent}" for one in assignments)

    if running := [one for one in queue() if one.state == "running"]:
        raise Failure(f"lehmer is still testing {names(running)}. Let it finish, or stop it")
    ask("--no-more-work")
    ask("--upload-proofs")
    if unsent := _unsent(folder, workers):
        raise Failure(f"not all has been sent: {', '.join(unsent)}. Keep the folder, and try again")
    if (begun := [one for one in queue() if one.state != "waiting"]) and not abandon:
        raise Failure(f"all results have been sent, but work on {names(begun)} has begun. Finish it, "
                      "move the folder to another machine, or give it up with --abandon")
    ask("--unreserve-all")
    if held := [one for one in queue() if one.aid]:
        raise Failure(f"{names(held)} could not be given back. Keep the folder, and try again")
    print("Every result and proof has been sent, and no assignment is held.")
    if (folder / "lehmer-results.txt").exists():
        print("Keep lehmer-results.txt: it has results that AutoPrimeNet does not send.")
