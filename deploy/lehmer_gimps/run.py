"""lehmer-gimps run: AutoPrimeNet and lehmer as one process, for a terminal or a container."""
import os
import signal
import subprocess
import sys
import time
from pathlib import Path

from . import Failure, autoprimenet
from .program import Lehmer
from .settings import read_ini


def _catch_stop_signals() -> list[int]:
    """The list fills as they come."""
    caught: list[int] = []
    for name in ("SIGINT", "SIGTERM", "SIGBREAK" if sys.platform == "win32" else "SIGHUP"):
        number = getattr(signal, name)
        if name != "SIGHUP" or signal.getsignal(number) != signal.SIG_IGN:  # as under nohup
            signal.signal(number, lambda one, _frame: caught.append(one))
    return caught


def _interrupt(processes: list[subprocess.Popen[bytes]]) -> None:
    """AutoPrimeNet removes its lock files only at this signal."""
    if sys.platform == "win32":
        os.kill(0, signal.CTRL_C_EVENT)  # to all of the console
    else:
        for process in processes:
            process.send_signal(signal.SIGINT)


def run(folder: Path, lehmer: Lehmer, flags: list[str]) -> int:
    """The end of either program ends the other. Returns lehmer's exit code."""
    is_leaving = read_ini(folder).is_leaving
    messenger_command = autoprimenet.command(folder)
    lehmer.machine()  # so that no work is reserved for a machine without a card
    if is_leaving:
        print("This folder fetches no more work, so the run ends when its queue is empty. To change "
              f"that, run `python3 {autoprimenet.COPY} --resume-work` in it.", file=sys.stderr)
    defaults = [["-d", "all"]] if is_leaving else [["-d", "all"], ["--wait"]]
    flags = [*(word for default in defaults if default[0] not in flags for word in default), *flags]

    caught = _catch_stop_signals()
    started: list[subprocess.Popen[bytes]] = []
    try:
        for command in [str(lehmer.path), *flags], messenger_command:
            # In a session of its own it gets Ctrl-C once, from here. A progress bar would be
            # broken up by the other's lines.
            started.append(subprocess.Popen(command, cwd=folder, stdin=subprocess.DEVNULL,
                                            env={**os.environ, "TERM": "dumb"}, start_new_session=True))
        while not caught and all(process.poll() is None for process in started):
            time.sleep(0.1)
        messenger_code = None if caught else started[1].returncode
    finally:
        _interrupt(started)
        for process in started:
            process.wait()
    if messenger_code is not None:
        raise Failure(f"AutoPrimeNet has ended with code {messenger_code}, so lehmer was stopped too")
    code = started[0].returncode
    if code == -signal.SIGINT:  # before it caught signals, and so before it had anything to save
        return 0
    return code if code >= 0 else 128 - code
