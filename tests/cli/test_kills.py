"""SIGKILL at random steps of writing checkpoints, results and the queue. KILLS and SEED in the
environment set how many, and which."""
import collections
import json
import os
import random
import re
import signal
import unittest

from harness import CliTest, res64

EXPONENTS = [1279, 1283, 1289, 1291]  # the first gives a prime
INTERVAL = 300
KEPT = "# a comment\nPminus1=1,2,9973,-1,1000,10000\n"


def aid_of(p):
    return f"{p:032X}" if p % 4 == 3 else None


def line_of(p):
    return f"DoubleCheck={aid_of(p) or 'N/A'},{p},60,1\n"


def kind_of(file):
    for part, kind in (".lck", "lock"), ("results", "result"), ("worktodo", "queue"):
        if part in file:
            return kind
    return "checkpoint" if re.match(r"[Mct]\d", file) else "folder"


class Kills(CliTest):
    program = "lehmer_faulty"

    def test_every_result_is_right_and_comes_once(self):
        self.random = random.Random(int(os.environ.get("SEED", 1)))
        self.kills = collections.Counter()
        queues = 0
        while self.kills.total() < int(os.environ.get("KILLS", 40)):
            self.setUp()
            self.write("worktodo.txt", KEPT + "".join(map(line_of, EXPONENTS[:2])))
            self.write("worktodo.add", "".join(map(line_of, EXPONENTS[2:])))
            self.drain()
            self.check_the_end()
            queues += 1
        print(f"\n{self.kills.total()} kills in {queues} queues:", dict(self.kills))

    def drain(self):
        safe = collections.defaultdict(int)  # the iteration that each exponent must not fall behind
        while True:
            self.environment = {"FAULT_KILL_AT": str(self.random.randint(1, 90))}
            process = self.start("--json", "-c", INTERVAL, "-x", INTERVAL)
            out, err = process.communicate(timeout=240)
            for event in map(json.loads, out.splitlines()):
                if event["event"] == "start":
                    p = event["exponent"]
                    # The last step to a prime is always done again.
                    self.assertGreaterEqual(event["iteration"], min(safe[p], p - 3), out + err)
                    safe[p] = event["iteration"]
                elif event["event"] == "progress":  # the save before it may still be under way
                    safe[p] = max(safe[p], event["iteration"] - 2 * INTERVAL)
            # Only the save that was under way may be lost.
            for done in map(json.loads, re.findall(r"^saving (.*)", err, re.M)[:-1]):
                safe[done["exponent"]] = max(safe[done["exponent"]], done["iteration"])
            if process.returncode == 0:
                return
            self.assertEqual(process.returncode, -signal.SIGKILL, out + err)
            self.kills[kind_of(re.search(r"^killed at \w+ (.*)", err, re.M)[1])] += 1

    def check_the_end(self):
        # Half a line is what a power cut may leave; SIGKILL cannot split a write so short.
        whole = [json.loads(line) for line in self.read("results.txt").splitlines()
                 if line.endswith(b'"}')]
        self.assertEqual(
            [(r["exponent"], r.get("res64", "0" * 16), r.get("aid"), r["error-code"]) for r in whole],
            [(p, res64(p, p - 2).upper(), aid_of(p), "00000000") for p in EXPONENTS])
        self.assertEqual(self.read("worktodo.txt").decode(), KEPT)
        self.assertIn("M1279.ll.prime", self.files())


if __name__ == "__main__":
    unittest.main()
