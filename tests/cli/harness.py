"""Runs the built program as a user would, in a scratch folder."""
import contextlib
import hashlib
import json
import os
import shutil
import signal
import subprocess
import sys
import tempfile
import threading
import time
import unittest
from pathlib import Path

import reference

BUILD = Path(os.environ.get("LEHMER_BUILD", Path(__file__).parents[2] / "build")).resolve()
DATA = Path(__file__).parents[1] / "data"
PATIENCE = float(os.environ.get("LEHMER_PATIENCE", 600))  # seconds that one process may take
SKIPPED = 77
AID = "0123456789ABCDEF0123456789ABCDEF"
OTHER_AID = "B" * 32
SLOW = 756839  # an hour on the CPU


def is_prime(n):
    return all(n % q for q in range(2, int(n**0.5) + 1))


def lucas_lehmer(p, k):
    """s_k, by Python's own integers."""
    s, modulus = 4, 2**p - 1
    for _ in range(k):
        s = (s * s - 2) % modulus
    return s


def res64(p, k):
    return f"{lucas_lehmer(p, k) % 2**64:016x}"


def known_factors(least=0, largest=2**32):
    """The exponent, the factors, B1 and B2 of each such row of factors.tsv."""
    rows = [line.split() for line in (DATA / "factors.tsv").read_text().splitlines() if line[0] != "#"]
    return [(int(p), factors.split("*"), int(b1), int(b2)) for p, factors, b1, b2 in rows
            if least <= int(p) <= largest]


class CliTest(unittest.TestCase):
    program = "lehmer"
    environment = {"CUDA_VISIBLE_DEVICES": "-1"}

    def setUp(self):
        self.folder = Path(self.scratch())
        self.cache = Path(self.scratch())

    def scratch(self):
        folder = tempfile.TemporaryDirectory(prefix="lehmer-test-")
        self.addCleanup(folder.cleanup)
        return folder.name

    def start(self, *arguments, program=None, **options):
        process = subprocess.Popen(
            [BUILD / (program or self.program), *map(str, arguments)],
            cwd=self.folder,
            env={**os.environ, "XDG_CACHE_HOME": str(self.cache), "TERM": "xterm",
                 **self.environment},
            text=True,
            errors="replace",
            **{"stdin": subprocess.DEVNULL, "stdout": subprocess.PIPE, "stderr": subprocess.PIPE,
               **options})
        self.addCleanup(process.__exit__, None, None, None)
        self.addCleanup(process.kill)
        watchdog = threading.Timer(PATIENCE, process.kill)  # which ends any wait for its output
        watchdog.start()
        self.addCleanup(watchdog.cancel)
        return process

    def run_program(self, *arguments, code=0, **options):
        """Standard output, then standard error."""
        process = self.start(*arguments, **options)
        out, err = process.communicate(timeout=240)
        self.assertEqual(process.returncode, code, f"{arguments}\n{out}{err}")
        return out, err

    def events(self, *arguments, kind, **options):
        out, _ = self.run_program("--json", *arguments, **options)
        return [event for event in map(json.loads, out.splitlines()) if event["event"] == kind]

    def results(self, name="results.txt"):
        return [json.loads(line) for line in self.read(name).splitlines()]

    def read(self, name):
        return (self.folder / name).read_bytes()

    def write(self, name, content):
        path = self.folder / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(content.encode() if isinstance(content, str) else content)

    def write_all(self, files):
        for name, content in files.items():
            self.write(name, content)

    def assert_intact(self, files):
        self.assertEqual({name: self.read(name) for name in files}, files)

    def answered(self, name="results.txt"):
        """The exponent and the ID of each result."""
        results = self.results(name) if (self.folder / name).exists() else []
        return [(result["exponent"], result.get("aid")) for result in results]

    def assert_proven(self, power, p=2207, results="results.txt", folder="proof"):
        result, expected = self.results(results)[-1], reference.proof(p, power)
        self.assertEqual(result["res64"], reference.prp_res64(p))
        self.assertEqual(result["proof"], {"version": 2, "power": power, "hashsize": 64,
                                           "md5": hashlib.md5(expected).hexdigest()})
        self.assertEqual(self.read(f"{folder}/{p}-{power}.proof"), expected)

    def switch(self, fault):
        """The path that turns a fault of lehmer_faulty on, while it exists."""
        path = Path(self.scratch()) / "on"
        self.environment = {fault: str(path)}
        return path

    def copy_in(self, *names):
        for name in names:
            shutil.copyfile(DATA / name, self.folder / name)

    def wait_until(self, condition):
        deadline = time.monotonic() + PATIENCE / 5
        while not condition():
            self.assertLess(time.monotonic(), deadline, "it did not happen")
            time.sleep(0.01)

    def next_event(self, process, kind, **fields):
        """Of a process that was started with --json."""
        for event in map(json.loads, process.stdout):
            if event["event"] == kind and fields.items() <= event.items():
                return event
        self.fail(f"it ended without a {kind} event: {process.stderr.read()}")

    def next_warning(self, process, part):
        while part not in (message := self.next_event(process, "warning")["message"]):
            pass
        return message

    def run_until_stuck(self, *arguments):
        """Stops it once it cannot record a result, and returns standard error."""
        process = self.start("--json", *arguments)
        self.next_warning(process, "Trying again until")
        process.terminate()
        _, err = process.communicate()
        self.assertEqual(process.returncode, 1, err)
        return err

    @contextlib.contextmanager
    def locked(self, name):
        """The file, open for appending, under the lock as AutoPrimeNet takes it."""
        lock = self.folder / f"{name}.lck"

        def take():
            try:
                lock.touch(exist_ok=False)
            except FileExistsError:
                return False
            return True

        self.wait_until(take)
        with open(self.folder / name, "a") as file:
            yield file
        lock.unlink()

    def files(self):
        """Without the record for --status, which only a run of some length writes."""
        return sorted(path.name for path in self.folder.iterdir() if path.name != "lehmer-runs")

    def status(self, kind, *arguments):
        return self.events("--status", *arguments, kind=kind)

    def stop(self, process):
        process.terminate()
        _, err = process.communicate()
        self.assertEqual(process.returncode, 0, err)


class TwoCards(CliTest):
    """The emulator's, with NVIDIA's management library."""
    program = "lehmer_emulated"

    def setUp(self):
        super().setUp()
        self.switches = Path(self.scratch())
        self.environment = {"EMULATE_GPUS": str(self.switches),
                            "LD_LIBRARY_PATH": str(BUILD / "emulated")}

    def start(self, *arguments, **options):
        """The cards' processes must be gone too before the folder is removed."""
        process = super().start(*arguments, start_new_session=True, **options)
        self.addCleanup(self.kill_all_of, process)
        return process

    def kill_all_of(self, process):
        if process.poll() is None:
            children = self.children_of(process)
            os.killpg(process.pid, signal.SIGKILL)
            process.wait()
            self.wait_until(lambda: not any(os.path.exists(f"/proc/{pid}/cwd") for pid in children))

    def cards(self):
        return {card["index"]: card for card in self.status("card")}

    def wait_for_card(self, index, **fields):
        self.wait_until(lambda: fields.items() <= self.cards().get(index, {}).items())

    @staticmethod
    def children_of(process):
        children = []
        for name in filter(str.isdigit, os.listdir("/proc")):
            with contextlib.suppress(OSError):
                fields = Path(f"/proc/{name}/stat").read_text().rpartition(")")[2].split()
                if int(fields[1]) == process.pid:
                    children.append(int(name))
        return children


def main_with_gpu():
    """Without a card the tests are skipped, or with LEHMER_REQUIRE_GPU=1 they fail."""
    info = subprocess.run([BUILD / "lehmer", "-info", "--status"], capture_output=True, text=True,
                          check=True)
    if "GPU 0:" not in info.stdout:
        if os.environ.get("LEHMER_REQUIRE_GPU") == "1":
            sys.exit(f"LEHMER_REQUIRE_GPU=1, but there is no GPU: {info.stdout}")
        print("skipped:", info.stdout)
        sys.exit(SKIPPED)
    unittest.main()
