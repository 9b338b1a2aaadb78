"""Mixed assignments on two emulated cards, with kills, a card that fails and comes back, and a work
file that is edited meanwhile. ASSIGNMENTS and SEED in the environment set how many, and which."""
import collections
import contextlib
import hashlib
import math
import os
import random
import re
import signal
import subprocess
import time
import unittest

import reference
from harness import TwoCards, is_prime, res64

B1, B2 = 30, 300
LINES = {"LL": "DoubleCheck={aid},{p},60,1", "PRP-3": "PRP={aid},1,2,{p},-1,60,0",
         "Cert": "Cert={aid},1,2,{p},-1,150", "P-1": f"Pminus1={{aid}},1,2,{{p}},-1,{B1},{B2}"}


def pm1_must_find(p):
    modulus = 2**p - 1
    x = pow(3, 2 * p * math.lcm(*range(1, B1 + 1)), modulus)
    product = x - 1
    for q in filter(is_prime, range(B1 + 1, B2 + 1)):
        product = product * (pow(x, q, modulus) - 1) % modulus
    return math.gcd(product, modulus)


class Soak(TwoCards):
    def test_every_result_is_right_and_there_once_and_the_status_is_true(self):
        self.random = random.Random(int(os.environ.get("SEED", 1)))
        count = int(os.environ.get("ASSIGNMENTS", 24))
        exponents = self.random.sample([p for p in range(200, 2000) if is_prime(p)][:count + 8], count)
        self.work = {p: list(LINES)[i % 4] for i, p in enumerate(exponents)}
        self.unlisted, self.removed = list(self.work), set()
        self.process = self.start_run()
        actions = [self.add_lines, self.kill_a_card_process, self.shuffle_and_remove_a_line,
                   self.add_lines, self.fail_a_card, self.add_lines, self.kill_everything]
        done = collections.Counter()
        while self.unlisted:
            action = actions[sum(done.values()) % len(actions)]
            action()
            done[action.__name__] += 1
            time.sleep(self.random.uniform(0, 0.4))
            self.check_queue_status()
        self.wait_until(lambda: self.status("queue")[0]["assignments"] == 0)
        self.stop(self.process)
        print(dict(done))
        self.assertEqual(len(done), len(set(actions)))

        results = self.results()
        self.assertCountEqual([result["exponent"] for result in results], exponents)
        for result in results:
            self.check(result)
        self.assertEqual([last["exponent"] for last in self.status("last-result")],
                         [result["exponent"] for result in results[-5:]])
        self.assertEqual({row["exponent"] for row in self.status("queued")} - {30011, 30013}, set())
        self.assertNotIn("working", [card["state"] for card in self.cards().values()])

    def start_run(self):
        return self.start("-d", "all", "--wait", "--engine", "cufft", "-f", 96, "-c", 50,
                          stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)

    def listed(self):
        text = self.read("worktodo.txt").decode() if "worktodo.txt" in self.files() else ""
        return {int(aid, 16) for aid in re.findall(r"=(\w{32})", text)}

    def add_lines(self):
        self.wait_until(lambda: len(self.listed()) <= 4)
        with self.locked(self.random.choice(["worktodo.txt", "worktodo.add"])) as file:
            for p in self.unlisted[:5]:
                if self.work[p] == "Cert":
                    self.write(f"M{p}.cert", reference.as_bytes(p, p**5))
                print(LINES[self.work[p]].format(aid=f"{p:032X}", p=p), file=file)
        del self.unlisted[:5]

    def shuffle_and_remove_a_line(self):
        """It comes back later, even if it has had its result meanwhile."""
        with self.locked("worktodo.txt"):
            lines = self.read("worktodo.txt").decode().splitlines(keepends=True)
            first = [int(aid, 16) for aid in re.findall(r"=(\w{32})", "".join(lines[:1]))]
            self.unlisted += first
            self.removed.update(first)
            self.write("edited", "".join(self.random.sample(lines[1:], len(lines[1:]))))
            os.replace(self.folder / "edited", self.folder / "worktodo.txt")

    def kill_a_card_process(self):
        with contextlib.suppress(IndexError, OSError):  # both may be between two lives
            os.kill(self.random.choice(self.children_of(self.process)), signal.SIGKILL)

    def kill_everything(self):
        self.kill_all_of(self.process)
        self.wait_until(lambda: self.status("queue")[0]["running"] == 0)
        self.assertNotIn("working", [card["state"] for card in self.cards().values()])
        self.process = self.start_run()

    def fail_a_card(self):
        """An idle card would not notice, so two long tests keep both busy."""
        self.wait_until(lambda: [card["state"] in ("idle", "working")
                                 for card in self.cards().values()] == [True, True])
        before = self.cards()[1]
        (self.switches / "fail-1").touch()
        self.write("worktodo-0.txt", "Test=30011,2K\nTest=30013,2K\n")
        self.wait_for_card(1, state="dead")
        self.write("worktodo-0.txt", "")
        (self.switches / "fail-1").unlink()
        self.wait_until(lambda: self.cards()[1]["state"] != "dead")
        after = self.cards()[1]
        self.assertGreater(after["errors"], before["errors"])
        self.assertGreater(after["recoveries"], before["recoveries"])

    def check_queue_status(self):
        before = self.listed()
        finished = {p for p, _ in self.answered()} - before - self.removed
        shown = {row["exponent"] for row in self.status("queued") if row["work-file"]}
        self.assertLessEqual(before & self.listed(), shown)
        self.assertEqual(shown & (finished | set(self.unlisted)), set())

    def check(self, result):
        p = result["exponent"]
        self.assertEqual((result["worktype"], result["aid"]), (self.work[p], f"{p:032X}"))
        if self.work[p] == "LL":
            self.assertEqual(result.get("res64", "0" * 16).lower(), res64(p, p - 2))
        elif self.work[p] == "PRP-3":
            power = result["proof"]["power"]
            self.assertEqual(result["res64"], reference.prp_res64(p))
            self.assertEqual(self.read(f"proof/{p}-{power}.proof"), reference.proof(p, power))
            self.assertEqual(result["proof"]["md5"], hashlib.md5(reference.proof(p, power)).hexdigest())
        elif self.work[p] == "Cert":
            self.assertEqual(result["sha3-hash"], reference.cert_hash(p, p**5, 150))
        else:
            found = math.prod(map(int, result.get("factors", [])))
            self.assertEqual(((2**p - 1) % found, result["status"]), (0, "F" if found > 1 else "NF"))
            if pm1_must_find(p) != 2**p - 1:
                self.assertEqual(found % pm1_must_find(p), 0)


if __name__ == "__main__":
    unittest.main()
