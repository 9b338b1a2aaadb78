"""What is asked of lehmer itself."""
import json
import subprocess
import tempfile
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from . import Failure


@dataclass(frozen=True)
class Card:
    name: str
    megahertz: int
    memory_mib: int


@dataclass(frozen=True)
class Machine:
    version: str  # of lehmer
    cards: list[Card]  # at least one


@dataclass(frozen=True)
class Assignment:
    exponent: int
    aid: str
    state: str  # running, paused or waiting


@dataclass(frozen=True)
class Lehmer:
    path: Path

    def _events(self, folder: Path | str, *flags: str) -> list[dict[str, Any]]:
        done = subprocess.run([self.path, "--json", *flags], cwd=folder, capture_output=True,
                              encoding="utf-8", errors="replace", check=False)
        if done.returncode != 0:
            raise Failure(f"{self.path} {' '.join(flags)} failed: {done.stderr.strip()}")
        return [json.loads(line) for line in done.stdout.split("\n") if line]

    def machine(self) -> Machine:
        with tempfile.TemporaryDirectory() as folder:
            events = self._events(folder, "-info", "--status")
        cards = [Card(event["name"], event["core-megahertz"], event["memory-bytes"] >> 20)
                 for event in events if event["event"] == "device"]
        if not cards:
            cause = next((event["message"] for event in events if event["event"] == "notice"), "")
            raise Failure(f"GIMPS's work would take years on the CPU. {cause}")
        return Machine(next(event["version"] for event in events if event["event"] == "build"), cards)

    def sample_result(self) -> str:
        """The line of a test that takes no time. It is composite, since a prime sets off alarms."""
        with tempfile.TemporaryDirectory() as folder:
            self._events(folder, "--engine", "gmp", "2207")
            return Path(folder, "results.txt").read_text(encoding="utf-8")

    def queue(self, folder: Path) -> list[Assignment]:
        return [Assignment(event["exponent"], event["aid"], event["state"])
                for event in self._events(folder, "--status") if event["event"] == "queued"]
