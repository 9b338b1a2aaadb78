"""The work file, on the CPU engine: alone, with crashes, and shared."""
import json
import os
import shutil
import signal
import subprocess
import unittest
from pathlib import Path

from harness import AID, BUILD, SLOW, CliTest, is_prime, res64


class Queue(CliTest):
    def exponents_done(self):
        return [r["exponent"] for r in self.results()] if "results.txt" in self.files() else []

    def test_it_runs_its_lines_and_keeps_the_rest(self):
        kept = b"# caf\xe9\r\n\r\nPplus1=1,2,9973,-1 \r\nTest=15\r\n"
        self.write("worktodo.txt", b"\xef\xbb\xbf test = 521\r\n" + kept
                   + f"DoubleCheck={AID.lower()},2207,60,1".encode())
        self.write("worktodo.add", "Test=N/A,\u00a0607")
        _, err = self.run_program()
        self.assertEqual([(r["exponent"], r.get("res64"), r.get("aid")) for r in self.results()],
                         [(521, None, None), (2207, res64(2207, 2205).upper(), AID),
                          (607, None, None)])
        self.assertEqual(self.read("worktodo.txt"), kept)
        self.assertEqual(len(err.splitlines()), 2, err)
        self.assertIn("worktodo.txt, line 5: the exponent 15 is not prime", err)
        self.assertEqual(self.files(), ["M521.ll.prime", "M607.ll.prime", "lehmer.lock", "lehmer.log",
                                        "results.txt", "worktodo.txt"])

    def test_no_work_is_no_error(self):
        self.assertIn("There is no worktodo.txt", self.run_program()[0])
        self.assertEqual(self.files(), [])
        self.write("mine.txt", "")
        self.assertIn("No work is left", self.run_program("mine.txt")[0])

    def test_a_file_that_cannot_be_read_is_named_and_left(self):
        for content, cause in [("Test=521\n".encode("utf-16"), "UTF-16"),
                               ("Test=521\n".encode("utf-16-be"), "UTF-16"),
                               (b"Test=521\n" * 2_000_000, "limit of 16 MiB"),
                               (b"#\n" * 250_001, "limit of 250000 lines")]:
            self.write("worktodo.txt", content)
            self.assertIn(cause, self.run_program(code=1)[1])
            self.assertTrue(self.read("worktodo.txt") == content)

    def test_a_crash_between_the_result_and_the_line(self):
        for line in "Test=2207\n", f"Test={AID},2213\n":
            self.write("worktodo.txt", line)
            (self.folder / "worktodo.txt.lehmer-tmp").mkdir()  # so that the line cannot be removed
            self.run_until_stuck()
            before = self.read("results.txt")
            (self.folder / "worktodo.txt.lehmer-tmp").rmdir()
            out, _ = self.run_program()
            self.assertIn("results.txt already", out)
            self.assertNotIn("Testing", out)
            self.assertEqual((self.read("results.txt"), self.read("worktodo.txt")), (before, b""))
            self.assertEqual([name for name in self.files() if "22" in name], [])
        self.assertEqual(self.exponents_done(), [2207, 2213])

    def test_a_crash_before_the_checkpoint_goes_does_not_serve_a_second_assignment(self):
        for p, first in (2207, AID), (2213, "N/A"):
            self.write("worktodo.txt", f"Test={first},{p}\n")
            (self.folder / "worktodo.txt.lehmer-tmp").mkdir()
            self.run_until_stuck()
            (self.folder / "worktodo.txt.lehmer-tmp").rmdir()
            self.write("worktodo.txt", f"Test={'B' * 32},{p}\n")
            self.assertIn(f"Testing M{p}", self.run_program()[0])
        self.assertEqual([r.get("aid") for r in self.results()], [AID, "B" * 32, None, "B" * 32])

    def test_a_waiting_run_outlasts_a_work_file_that_cannot_be_read(self):
        self.write("worktodo.txt", "Test=521\n".encode("utf-16"))
        process = self.start("--json", "--wait", "--workers", 2)
        self.next_event(process, "notice", message="Waiting for more work.")
        self.write("worktodo.txt", "Test=521\n")
        self.next_event(process, "result")
        process.terminate()
        self.assertEqual(process.wait(), 0)
        self.assertEqual(self.read("lehmer.log").count(b"Trying again"), 1)

    def test_lines_that_are_slow_to_reach_the_add_file(self):
        process = self.start("--json", "--wait")
        with open(self.folder / "worktodo.add", "w") as file:
            for p in 521, 607:
                print(f"Test={p}", file=file, flush=True)
                self.next_event(process, "result", exponent=p)

    def test_folders_that_link_to_one_work_file_share_its_claims(self):
        self.write("shared.txt", f"Test={SLOW}\n")
        root = self.folder
        for name in "ab":
            (root / name).mkdir()
            (root / name / "worktodo.txt").symlink_to("../shared.txt")
        self.folder = root / "a"
        self.next_event(self.start("--json"), "start")
        self.folder = root / "b"
        self.assertIn("being done by other processes", self.run_program()[0])

    def test_the_line_stays_until_the_result_is_written(self):
        self.write("worktodo.txt", "Test=2203\n")
        (self.folder / "results.txt").mkdir()
        self.assertIn('"status":"P"', self.run_until_stuck())
        self.assertEqual(self.read("worktodo.txt"), b"Test=2203\n")
        (self.folder / "results.txt").rmdir()
        self.assertIn("Resuming M2203 at iteration 2200", self.run_program()[0])
        self.assertEqual(self.exponents_done(), [2203])

    def test_waiting(self):
        process = self.start("--json", "--wait", "--workers", 2)
        self.next_event(process, "notice", message="Waiting for more work.")
        self.write("worktodo.add", "Test=521\n")
        self.next_event(process, "result")
        self.next_event(process, "notice", message="Waiting for more work.")
        process.terminate()
        self.assertEqual((process.wait(), self.exponents_done()), (0, [521]))

    def test_a_signal_ends_the_wait_for_another_programs_lock(self):
        self.write("worktodo.txt", "Test=521\n")
        self.write("worktodo.txt.lck", "")
        process = self.start()
        self.wait_until(lambda: any(lock["awaited"] for lock in self.status("lock")))
        process.terminate()
        self.assertIn("waiting for worktodo.txt.lck", process.communicate()[0])
        self.assertEqual((process.returncode, self.exponents_done()), (0, []))
        self.assertIn("worktodo.txt.lck", self.files())

    def test_a_claim_holds_until_its_process_dies(self):
        self.write("worktodo.txt", f"Test={SLOW}\n")
        first = self.start("--json", "-c", 20)
        self.wait_until(lambda: f"c{SLOW}" in self.files())
        self.assertIn("being done by other processes", self.run_program()[0])
        self.assertIn("another lehmer is testing", self.run_program(SLOW, code=2)[1])
        second = self.start("--json", "--wait")
        self.next_event(second, "notice", message="Waiting for more work.")
        first.kill()
        self.assertGreater(self.next_event(second, "start")["iteration"], 0)

    def test_four_processes_drain_a_queue_while_one_is_killed_and_lines_come(self):
        exponents = [p for p in range(3000, 3500) if is_prime(p)][:49] + [44497]
        lines = [f"DoubleCheck={p:032X},{p},60,1\n" if p % 4 == 1 else f"Test={p}\n"
                 for p in reversed(exponents)]
        self.write("worktodo.txt", "".join(lines[:30]))
        victim = self.start("--json", "--wait", "-c", 1000)
        self.next_event(victim, "start", exponent=44497)
        self.wait_until(lambda: "c44497" in self.files())
        victim.send_signal(signal.SIGSTOP)  # so that it cannot finish before its death
        others = [self.start("--wait", "-c", 1000, stdout=subprocess.DEVNULL) for _ in range(3)]
        self.wait_until(lambda: len(self.exponents_done()) >= 10)
        victim.kill()
        for i, line in enumerate(lines[30:]):
            self.wait_until(lambda i=i: len(self.exponents_done()) >= i)
            with self.locked("worktodo.add" if i % 2 else "worktodo.txt") as file:
                file.write(line)
        self.wait_until(lambda: len(self.exponents_done()) >= 50)
        for process in others:
            process.terminate()
            self.assertEqual(process.wait(), 0)

        self.assertEqual(sorted(self.exponents_done()), exponents)
        for result in self.results():
            p = result["exponent"]
            expected = "0" * 16 if p == 44497 else res64(p, p - 2).upper()
            self.assertEqual(result.get("res64", "0" * 16), expected)
            self.assertEqual(result.get("aid"), f"{p:032X}" if p % 4 == 1 else None)
        log = self.read("lehmer.log").decode()
        self.assertEqual((log.count("Testing M"), log.count("Resuming M44497")), (50, 1))
        self.assertEqual(self.read("worktodo.txt"), b"")
        self.assertEqual([name for name in self.files() if ".prime" not in name],
                         ["lehmer.lock", "lehmer.log", "results.txt", "worktodo.txt"])

    def test_status_beside_a_run_and_after_it(self):
        self.write("worktodo.txt", f"Test={AID},{SLOW}\nTest=216091\nTest=859433\n")
        self.write("worktodo.add", "Test=1257787\n")
        self.assertIn("4 to do, 0 running. The time", self.run_program("--status")[0])
        self.assertEqual(self.files(), ["worktodo.add", "worktodo.txt"])

        self.copy_in("c216091")
        process = self.start("--json")
        self.wait_until(lambda: self.events("--status", kind="queued")[0]["iteration"] > 0)
        *rows, total = map(json.loads, self.run_program("--status", "--json")[0].splitlines())
        rows = [row for row in rows if row["event"] == "queued"]
        self.assertEqual([row["state"] for row in rows], ["running", "paused", "waiting", "waiting"])
        self.assertEqual((rows[0]["aid"], rows[0]["device"], rows[1]["iteration"]),
                         (AID, "the CPU", 200000))
        ends = [row["seconds-left"] for row in rows]
        self.assertEqual((ends, ends[-1]), (sorted(set(ends)), total["seconds-left"]))

        process.terminate()
        saved = self.next_event(process, "stop")["iteration"]
        process.wait()
        self.assertRegex(self.run_program("--status")[0],
                         rf"(?s){SLOW}  LL    paused +{saved} .*If started now, all done in .*, at 2")

    def test_status_shows_stopped_tests_from_the_command_line(self):
        self.run_program(2207, "--iters", 500)
        self.run_program(2207, "--prp", "--iters", 700)
        self.write("worktodo.txt", "Test=521\n")
        self.assertRegex(self.run_program("--status")[0],
                         r"521  LL    waiting.*\nNot from this queue:\n +2207  LL    paused +500 .*\n"
                         r" +2207  PRP   paused +700 .*\nworktodo.txt: 1 to do")

    def test_a_long_queue(self):
        self.write("worktodo.txt", "".join(f"Test={i:032X},136279841,77,1\n" for i in range(100_000)))
        self.assertIn("100000 to do", self.run_program("--status")[0].splitlines()[-1])

    def start_slurm_task(self, program="lehmer", flags="--json --engine gmp"):
        tools = Path(self.scratch())
        (tools / "lehmer").symlink_to(BUILD / program)
        (tools / "scontrol").write_text('#!/bin/sh\necho "$@" >> scontrol.log\n')
        (tools / "scontrol").chmod(0o755)
        self.environment = {**self.environment, "PATH": f"{tools}:{os.environ['PATH']}",
                            "SLURM_ARRAY_JOB_ID": "42", "SLURM_ARRAY_TASK_ID": "7",
                            "LEHMER_FLAGS": flags}
        return self.start(Path(__file__).resolve().parents[2] / "deploy/lehmer.sbatch",
                          program=shutil.which("bash"))

    def test_the_slurm_script_saves_and_requeues(self):
        self.write("worktodo.txt", f"Test={SLOW}\n")
        for number, code in (signal.SIGTERM, 143), (signal.SIGUSR1, 0):
            task = self.start_slurm_task()
            self.next_event(task, "start")
            task.send_signal(number)
            self.next_event(task, "stop")
            self.assertEqual(task.wait(), code)
        self.write("worktodo.txt", "Test=521\n")
        self.assertEqual(self.start_slurm_task().wait(), 0)
        self.assertEqual(self.read("scontrol.log"), b"requeue 42_7\n")

    def test_the_slurm_script_requeues_after_a_lost_card(self):
        self.write("worktodo.txt", "Test=2207\n")
        self.environment = {"EMULATE_GPU_FAULT": "lost:40"}
        self.start_slurm_task("lehmer_emulated", "--engine cufft -f 128 -c 100").wait()
        self.assertEqual(self.read("scontrol.log"), b"requeue 42_7\n")


if __name__ == "__main__":
    unittest.main()
