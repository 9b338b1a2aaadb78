"""SIGKILL at random steps of writing checkpoints, proofs, results and the queue. KILLS and SEED in the
environment set how many, and which."""
import bisect
import collections
import functools
import hashlib
import json
import os
import random
import re
import signal
import unittest

import reference
from harness import CliTest, res64

EXPONENTS = [1279, 1283, 1289, 1291]  # the first gives a prime
INTERVAL = 300
KEPT = "# a comment\nPplus1=1,2,9973,-1,1000,10000\n"


def aid_of(p):
    return f"{p:032X}" if p % 4 == 3 else None


def line_of(p):
    return f"DoubleCheck={aid_of(p) or 'N/A'},{p},60,1\n"


def kind_of(file):
    for part, kind in ((".lck", "lock"), ("results", "result"), ("worktodo", "queue"),
                       (r"^\d|middle|proof|points|plan", "proof")):
        if re.search(part, file):
            return kind
    return "checkpoint" if re.match(r"[Mct]\d", file) else "folder"


class Kills(CliTest):
    program = "lehmer_faulty"

    def test_every_result_is_right_and_comes_once(self):
        self.campaign(self.fill_with_ll, self.check_ll)

    def test_so_does_every_proof_and_cert(self):
        self.campaign(self.fill_with_prp, self.check_prp)

    def test_and_every_factor(self):
        self.campaign(self.fill_with_pm1, self.check_pm1)

    def test_no_checkpoint_gets_ahead_of_the_points_before_it(self):
        for step in list(range(8, 20)) * 2:
            self.setUp()
            self.environment = {"FAULT_KILL_AT": str(step)}
            self.run_program("--prp", 2207, "--proof-power", 3, code=-signal.SIGKILL)
            self.environment = {}
            self.assertEqual(self.events("--prp", 2207, "--iters", 2000, "--proof-power", 3,
                                         kind="proof-plan")[0]["power"], 3)

    def test_the_next_run_removes_the_checkpoints_of_a_line_that_has_gone(self):
        for line in "Test=1283", "PRP=1283", "Cert=1,2,1283,-1,700", "Pminus1=1,2,1283,-1,30,300":
            has_gone_at = functools.partial(self.line_has_gone_after_a_kill, line)
            step = bisect.bisect_left(range(256), True, 1, key=has_gone_at) - 3
            while not has_gone_at(step):  # the steps of the threads may vary a little
                step += 1
            self.assertTrue(self.checkpoints_of(1283), line)
            self.assertEqual(self.events("--status", kind="queued"), [], line)
            self.run_program(2203, "--iters", 100)
            self.run_program()
            self.assertEqual(self.checkpoints_of(1283), [], line)
            self.assertTrue(self.checkpoints_of(2203))
            self.assertEqual(len(self.results()), 1)

    def line_has_gone_after_a_kill(self, line, step):
        self.setUp()
        self.write("worktodo.txt", line + "\n")
        self.write("M1283.cert", reference.as_bytes(1283, 12345))
        self.environment = {"FAULT_KILL_AT": str(step)}
        self.start("--proof-power", 0).communicate()
        self.environment = {}
        return not self.read("worktodo.txt")

    def checkpoints_of(self, p):
        return [file for file in self.files() if file.startswith(f"M{p}.") and ".ckpt" in file]

    def campaign(self, fill, check):
        self.random = random.Random(int(os.environ.get("SEED", 1)))
        self.kills = collections.Counter()
        queues = 0
        while self.kills.total() < int(os.environ.get("KILLS", 40)):
            self.setUp()
            fill()
            self.drain()
            # Half a line is what a power cut may leave; SIGKILL cannot split a write so short.
            check([json.loads(line) for line in self.read("results.txt").splitlines()
                   if re.search(rb'"timestamp":.*"}$', line)])
            self.assertEqual(self.read("worktodo.txt").decode(), KEPT)
            queues += 1
        print(f"\n{self.kills.total()} kills in {queues} queues:", dict(self.kills))

    def fill_with_ll(self):
        self.write("worktodo.txt", KEPT + "".join(map(line_of, EXPONENTS[:2])))
        self.write("worktodo.add", "".join(map(line_of, EXPONENTS[2:])))

    def fill_with_prp(self):
        lines = [f"PRP={aid_of(p) or 'N/A'},1,2,{p},-1\n" for p in EXPONENTS[:3]]
        self.write("worktodo.txt", KEPT + "".join(lines) + "Cert=1,2,1297,-1,700\n")
        self.write("M1297.cert", reference.as_bytes(1297, 12345))
        self.write("CUDALucas.ini", "ProofPower=3\n")

    def fill_with_pm1(self):
        self.write("worktodo.txt", KEPT + f"Pminus1={aid_of(2083)},1,2,2083,-1,300,349\n"
                   f"B1=300,B2=999;PRP={aid_of(1283)},1,2,1933,-1,20,1\n"
                   "B1=300,B2=999;DoubleCheck=1277,60,0\nPminus1=1,2,2017,-1,5,463\n")

    def check_pm1(self, whole):
        self.assertEqual([(r["exponent"], r["worktype"], r["status"]) for r in whole],
                         [(2083, "P-1", "F"), (1933, "P-1", "F"), (1277, "P-1", "NF"),
                          (1277, "LL", "C"), (2017, "P-1", "F")])
        for index, factor in (0, "7269671"), (1, "645881023"), (4, "9338711"):
            self.assertIn(factor, whole[index]["factors"])

    def drain(self):
        safe = collections.defaultdict(int)  # the iteration that each exponent must not fall behind
        while True:
            self.environment = {"FAULT_KILL_AT": str(self.random.randint(1, 90))}
            process = self.start("--json", "-c", INTERVAL, "-x", INTERVAL)
            out, err = process.communicate(timeout=240)
            for event in map(json.loads, out.splitlines()):
                if event["event"] == "start" and event["test"] != "P-1":
                    p = event["exponent"]
                    # The last step to a prime is always done again.
                    self.assertGreaterEqual(event["iteration"], min(safe[p], p - 3), out + err)
                    safe[p] = event["iteration"]
                elif event["event"] == "progress":  # the save before it may still be under way
                    safe[p] = max(safe[p], event["iteration"] - 2 * INTERVAL)
            # Only the save that was under way may be lost.
            for done in map(json.loads, re.findall(r"^saving (.*)", err, re.M)[:-1]):
                if done["test"] != "P-1":  # whose iterations only measure progress
                    safe[done["exponent"]] = max(safe[done["exponent"]], done["iteration"])
            if process.returncode == 0:
                return
            self.assertEqual(process.returncode, -signal.SIGKILL, out + err)
            self.kills[kind_of(re.search(r"^killed at \w+ (.*)", err, re.M)[1])] += 1

    def check_ll(self, whole):
        self.assertEqual(
            [(r["exponent"], r.get("res64", "0" * 16), r.get("aid"), r["error-code"]) for r in whole],
            [(p, res64(p, p - 2).upper(), aid_of(p), "00000000") for p in EXPONENTS])
        self.assertIn("M1279.ll.prime", self.files())

    def check_prp(self, whole):
        self.assertEqual(whole[0]["sha3-hash"], reference.cert_hash(1297, 12345, 700))
        proofs = {p: reference.proof(p, 3) for p in EXPONENTS[:3]}
        self.assertEqual(
            [(r["exponent"], r["res64"], r.get("aid"), r["error-code"], r["proof"]["md5"])
             for r in whole[1:]],
            [(p, reference.prp_res64(p), aid_of(p), "00000000", hashlib.md5(proof).hexdigest())
             for p, proof in proofs.items()])
        self.assertEqual({p: self.read(f"proof/{p}-3.proof") for p in proofs}, proofs)
        self.assertIn("M1279.prp.prime", self.files())
        self.assertEqual([f for f in self.files() if f.endswith((".cert", ".points", ".proof"))], [])


if __name__ == "__main__":
    unittest.main()
