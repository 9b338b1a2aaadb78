"""Appends, edits, kills and a full disk at random moments leave every line run once, and every file of
the user's intact. SEED and STEPS in the environment choose the events, and how many."""
import collections
import contextlib
import json
import os
import random
import re
import signal
import subprocess
import time
import unittest

import reference
from harness import CliTest, res64

PRIMES = [p for p in range(131, 20_000) if all(p % q for q in range(2, int(p**0.5) + 1))]
NAMES = "worktodo.txt", "worktodo.add", "worktodo.add.txt"


class Property(CliTest):
    program = "lehmer_faulty"

    def test_on_a_usual_file_system(self):
        self.campaign({})

    def test_on_one_without_links_that_hides_its_writers(self):
        self.campaign({"FAULT_PLAIN": "1"})

    def campaign(self, faults):
        self.random = random.Random(int(os.environ.get("SEED", 1)))
        self.full = self.switch("FAULT_FULL")
        self.complaints = self.full.with_name("stderr")
        self.faults = {**self.environment, **faults}
        self.exponents = iter(PRIMES)
        self.added, self.comments, self.writers = [], [], {}
        self.theirs = {"worktodo.txt.new": b"Test=127\n", "worktodo.txt.bak": b"Test=107\n"}
        self.write_all({**self.theirs, "worktodo.txt": ""})
        self.processes = [self.start_run(), self.start_run()]
        self.counts = collections.Counter()
        actions = [self.append] * 4 + [self.write_slowly] * 3 + [self.edit, self.edit, self.kill,
                                                                 self.fill_or_free_the_disk]
        for _ in range(int(os.environ.get("STEPS", 130))):
            self.random.choice(actions)()
            time.sleep(self.random.random() * 0.08)
            self.restart_the_dead()
        self.drain()
        self.check()
        print(f"\n{len(self.added)} lines:", dict(self.counts))

    def start_run(self):
        self.environment = {**self.faults, "FAULT_KILL_AT": str(self.random.randint(1, 200))}
        with open(self.complaints, "ab") as file:
            return self.start("--wait", "-c", 200, "--workers", self.random.randint(1, 2),
                              stdout=subprocess.DEVNULL, stderr=file)

    def restart_the_dead(self):
        for i, process in enumerate(self.processes):
            if process.poll() is not None:
                self.assertEqual(process.returncode, -signal.SIGKILL,
                                 self.complaints.read_text()[-4000:])
                self.counts["kills"] += 1
                self.processes[i] = self.start_run()

    def new_line(self):
        """With files of the user's whose names are near its own."""
        p = next(self.exponents)
        aid = self.random.choice([None, f"{p:032X}"])
        kind = self.random.choice(["LL", "LL", "PRP-3"])
        self.added.append((p, aid, kind))
        name = self.random.choice([f"{p}/proof/1", f"M{p}.points/notes", f"M{p}.progress",
                                   f"c{p}.new", f"p{p:07}", f"M{p}.ll.prime"])
        self.theirs[name] = f"notes on {p}".encode()
        self.write(name, self.theirs[name])
        fields = f"Test={{}},{p},60,1" if kind == "LL" else f"PRP={{}},1,2,{p},-1"
        return fields.format(aid or "N/A").encode() + b"\n"

    def append(self):
        if (name := self.random.choice(NAMES)) not in self.writers:
            with open(self.folder / name, "ab", buffering=0) as file:
                file.write(self.new_line())
            self.counts["appends"] += 1

    def write_slowly(self):
        """Opens a file and writes a part of a line, or else writes the rest."""
        if (name := self.random.choice(NAMES)) in self.writers:
            return self.finish_line(name)
        line, file = self.new_line(), open(self.folder / name, "ab", buffering=0)
        self.addCleanup(file.close)
        cut = self.random.randrange(len(line))
        file.write(line[:cut])
        self.writers[name] = file, line[cut:]
        self.counts["slow lines"] += 1

    def finish_line(self, name):
        file, rest = self.writers.pop(name)
        with file:
            file.write(rest)

    def edit(self):
        """Under the lock, as AutoPrimeNet does: in place, or by a rename."""
        path = self.folder / "worktodo.txt"
        if "worktodo.txt" in self.writers:
            self.finish_line("worktodo.txt")
        line, comment = self.new_line(), f"# note {len(self.comments)}\n".encode()
        shuffler = random.Random(self.random.random())
        with self.work_file_lock():
            lines = (path.read_bytes().splitlines(True) if path.exists() else []) + [line, comment]
            shuffler.shuffle(lines)
            target = shuffler.choice([path, self.folder / "edited"])
            target.write_bytes(b"".join(lines))
            target.replace(path)
        self.comments.append(comment)
        self.counts["edits"] += 1

    @contextlib.contextmanager
    def work_file_lock(self):
        """Unlike `locked`, this makes no work file, and gets a dead run's lock taken over."""
        lock = self.folder / "worktodo.txt.lck"
        self.wait_until(lambda: self.try_lock(lock))
        yield
        lock.unlink()

    def try_lock(self, lock):
        try:
            lock.touch(exist_ok=False)
        except FileExistsError:
            self.restart_the_dead()
            return False
        return True

    def kill(self):
        self.random.choice(self.processes).kill()

    def fill_or_free_the_disk(self):
        """It is not freed between a last save that fails and the result, which both come under the lock:
        a kill just after that does repeat a test that has no ID."""
        if self.full.exists():
            with self.work_file_lock():
                return self.full.unlink()
        self.full.touch()
        self.counts["full disks"] += 1

    def drain(self):
        for name in list(self.writers):
            self.finish_line(name)
        for process in self.processes:
            process.kill()
            process.wait()
        self.full.unlink(missing_ok=True)
        self.environment = self.faults
        self.run_program("--workers", 2, "-c", 200)

    def check(self):
        # A kill in the middle of a write stands for a power cut, and leaves a part of a line.
        results = [json.loads(line) for line in self.read("results.txt").splitlines()
                   if re.search(rb'"timestamp":.*"}$', line)]
        self.assertCountEqual([(r["exponent"], r.get("aid"), r["worktype"]) for r in results],
                              self.added)
        for result in results:
            p = result["exponent"]
            if result["worktype"] == "LL":
                self.assertEqual(result.get("res64", "0" * 16), res64(p, p - 2).upper())
            else:
                power = result["proof"]["power"]
                self.assertEqual(self.read(f"proof/{p}-{power}.proof"), reference.proof(p, power))
        self.assertEqual(set(self.read("worktodo.txt").splitlines(True)), set(self.comments))
        self.assert_intact(self.theirs)


if __name__ == "__main__":
    unittest.main()
