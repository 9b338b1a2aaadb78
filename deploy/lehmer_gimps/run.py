"""lehmer-gimps run: AutoPrimeNet and the workers as one process, for a terminal or a container."""
import os
import signal
import subprocess
import sys
import time
from pathlib import Path

from . import autoprimenet
from .program import Lehmer
from .settings import read_ini

Process = subprocess.Popen[bytes]


def _say(text: str) -> None:
    try:
        print(f"lehmer-gimps: {text}", file=sys.stderr, flush=True)
    except OSError:
        pass  # the terminal is gone, and the others must still be stopped


def _interrupt(processes: list[Process]) -> None:
    """lehmer saves at any signal. AutoPrimeNet removes its lock files only at this one."""
    if sys.platform == "win32":
        os.kill(0, signal.CTRL_C_EVENT)  # to all of the console
    else:
        for process in processes:
            process.send_signal(signal.SIGINT)


def run(folder: Path, lehmer: Lehmer, flags: list[str]) -> int:
    """Ends with the last worker or with AutoPrimeNet, and returns the first failure's exit code."""
    settings = read_ini(folder)
    messenger_command = autoprimenet.command(folder)
    cards, count = len(lehmer.machine().cards), len(settings.workers)
    if count > cards or count < cards and "all" not in settings.workers[0].flags:
        _say(f"the number of cards is {cards}, but that of this folder's workers is {count}. Each "
             f"worker needs a card, and a card a worker: see docs/gimps.md.")
    if settings.is_leaving:
        _say("this folder fetches no more work, so the run ends when its queue is empty. To change "
             f"that, run `python3 {autoprimenet.COPY} --resume-work` in it.")
    elif "--wait" not in flags:
        flags = [*flags, "--wait"]

    signals: list[int] = []
    for name in ("SIGINT", "SIGTERM", "SIGBREAK" if sys.platform == "win32" else "SIGHUP"):
        signal.signal(getattr(signal, name), lambda number, _frame: signals.append(number))

    started: list[Process] = []

    def start(command: list[str]) -> Process:
        # In a session of its own it gets Ctrl-C once, from here. Progress bars would mix.
        started.append(subprocess.Popen(command, cwd=folder, stdin=subprocess.DEVNULL,
                                        env={**os.environ, "TERM": "dumb"}, start_new_session=True))
        return started[-1]

    codes: list[int] = []
    workers: dict[str, Process] = {}
    try:
        for worker in settings.workers:
            workers[worker.name] = start([str(lehmer.path), *worker.flags, *flags])
        messenger = start(messenger_command)
        while workers and not signals:
            if messenger.poll() is not None:
                _say(f"AutoPrimeNet has ended with code {messenger.returncode}, so lehmer stops too.")
                codes.append(1)
                break
            for name, process in list(workers.items()):
                if (code := process.poll()) is not None:
                    _say(f"{name} has ended with code {code}.")
                    codes.append(code)
                    del workers[name]
            time.sleep(0.1)
    finally:
        _interrupt(started)
        for process in started:
            process.wait()
    # A worker that had yet to catch signals had nothing to save either.
    codes += [worker.returncode for worker in workers.values() if worker.returncode != -signal.SIGINT]
    return next((code if code > 0 else 128 - code for code in codes if code != 0), 0)
