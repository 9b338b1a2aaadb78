"""Runs the built program as a user would, in a scratch folder."""
import json
import os
import shutil
import subprocess
import sys
import tempfile
import time
import unittest
from pathlib import Path

BUILD = Path(os.environ.get("LEHMER_BUILD", Path(__file__).parents[2] / "build")).resolve()
DATA = Path(__file__).parents[1] / "data"
SKIPPED = 77


def lucas_lehmer(p, k):
    """s_k, by Python's own integers."""
    s, modulus = 4, 2**p - 1
    for _ in range(k):
        s = (s * s - 2) % modulus
    return s


def res64(p, k):
    return f"{lucas_lehmer(p, k) % 2**64:016x}"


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
        (self.folder / name).write_bytes(content.encode() if isinstance(content, str) else content)

    def copy_in(self, *names):
        for name in names:
            shutil.copyfile(DATA / name, self.folder / name)

    def wait_until(self, condition):
        deadline = time.monotonic() + 120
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

    def files(self):
        return sorted(path.name for path in self.folder.iterdir())


def main_with_gpu():
    info = subprocess.run([BUILD / "lehmer", "-info", "--status"], capture_output=True, text=True,
                          check=True)
    if "GPU 0:" not in info.stdout:
        print("skipped:", info.stdout)
        sys.exit(SKIPPED)
    unittest.main()
