"""A run that nobody watches neither idles nor crawls in silence, and can be steered from outside."""
import fcntl
import json
import os
import pty
import shutil
import signal
import termios
import time
import unittest

import reference
from harness import AID, OTHER_AID, SLOW, CliTest, res64

SLOW_TOO = 859433


class NoDriver(CliTest):
    def test_real_work_does_not_fall_to_the_cpu(self):
        for line in (f"DoubleCheck={AID},77232917,76,1", "PRP=1,2,136279841,-1,77,0",
                     "Pminus1=1,2,136279841,-1,1000000,30000000"):
            self.write("worktodo.txt", line + "\n")
            for more in [], ["--wait"]:
                out, err = self.run_program(*more, code=3)
                self.assertRegex(err, r"(driver|CUDA).* would need about \d+d\d+h .*--engine gmp")
                self.assertNotIn("the CPU does the work", out)
            self.assertEqual(self.files(), ["lehmer.lock", "lehmer.log", "worktodo.txt"])
        self.assertEqual(self.status("card"), [])
        self.run_program(26077459, code=3)
        self.run_program(26077459, "--no-files", code=3)

    def test_nor_does_a_long_verification(self):
        self.write("long.proof", reference.proof_file(26077459, [3, 3]))
        _, err = self.run_program("--verify", "long.proof", code=3)
        self.assertRegex(err, r"would need about \d+d\d+h for M26077459")

    def test_unless_it_is_asked_for_or_short(self):
        self.next_event(self.start("--json", "--engine", "gmp", 26077459), "start", engine="gmp")
        self.assertIn("stopped at iteration 3", self.run_program(25964951, "--iters", 3)[0])


class NumberedFiles(CliTest):
    def test_one_command_serves_them_all(self):
        self.write_all({"worktodo.txt": "Test=523\n", "worktodo-0.txt": f"Test={AID},541\n",
                        "worktodo-1.add": f"Test={OTHER_AID},547\n", "worktodo-10.txt": "Test=557\n"})
        self.assertEqual([(row["exponent"], row["work-file"]) for row in self.status("queued")],
                         [(523, "worktodo.txt"), (541, "worktodo-0.txt"), (547, "worktodo-1.txt"),
                          (557, "worktodo-10.txt")])
        self.assertIn("No work is left", self.run_program()[0])
        self.assertEqual([self.answered(f"results{n}.txt") for n in ("", "-0", "-1", "-10")],
                         [[(523, None)], [(541, AID)], [(547, OTHER_AID)], [(557, None)]])
        self.assertEqual(len(self.status("last-result")), 4)

    def test_each_has_a_worker_of_its_own(self):
        self.write_all({"worktodo-0.txt": f"Test={SLOW}\nTest=1257787\n",
                        "worktodo-1.txt": f"Test={SLOW_TOO}\n"})
        process = self.start("--json")
        self.assertEqual({self.next_event(process, "start")["exponent"] for _ in range(2)},
                         {SLOW, SLOW_TOO})

    def test_a_line_that_is_in_two_of_them_runs_once(self):
        self.write_all(dict.fromkeys(["worktodo.txt", "worktodo-0.txt"], f"Test={AID},523\n"))
        self.run_program()
        self.assertEqual((self.answered(), self.answered("results-0.txt")), ([(523, AID)], []))
        self.assertEqual(self.read("worktodo-0.txt"), b"")

    def test_a_lock_on_one_holds_up_no_other(self):
        self.write_all({"worktodo-0.txt": "Test=523\nTest=541\n", "worktodo-1.txt": "Test=547\n",
                        "worktodo-1.txt.lck": "", "worktodo-2.bak": ""})
        process = self.start("--json")
        self.wait_until(lambda: len(self.answered("results-0.txt")) == 2)
        (self.folder / "worktodo-1.txt.lck").unlink()
        self.assertNotIn('"worker":2', process.communicate()[0])
        self.assertEqual(self.answered("results-1.txt"), [(547, None)])

    def test_one_that_comes_later_or_beside_a_bad_one(self):
        self.write("worktodo-0.txt", "Test=523\n".encode("utf-16"))
        process = self.start("--json", "--wait")
        self.next_event(process, "notice", message="Waiting for more work.")
        self.write("worktodo-1.txt", "Test=523\n")
        self.wait_until(lambda: self.answered("results-1.txt"))


class ChangedLines(CliTest):
    def test_a_cert_goes_ahead_of_the_test_in_hand_once_it_has_its_start_value(self):
        self.write("worktodo.txt", f"Test={SLOW}\n")
        process = self.start("--json")
        self.next_event(process, "start")
        self.write("worktodo.add", f"Cert={AID},1,2,2207,-1,300\n")
        time.sleep(2.5)
        self.assertNotIn(b"makes way", self.read("lehmer.log"))
        self.write("M2207.cert", reference.as_bytes(2207, 12345))
        stopped = self.next_event(process, "stop", exponent=SLOW)["iteration"]
        self.assertEqual(self.next_event(process, "result")["sha3-hash"],
                         reference.cert_hash(2207, 12345, 300))
        self.assertEqual(self.next_event(process, "start", exponent=SLOW)["iteration"], stopped)

    def test_a_line_that_goes_stops_its_test_and_its_residues_can_be_cleaned(self):
        p = 110527
        line = f"PRP={AID},1,2,{p},-1\n"
        self.write("worktodo.txt", line + "Test=523\n")
        process = self.start("--json", "--proof-power", 9)
        points = self.folder / f"M{p}.points"
        self.wait_until(lambda: points.exists() and len(os.listdir(points)) > 1)
        self.assertIn("No residues", self.run_program("--clean")[0])
        self.write("worktodo.txt", "Test=523\n")
        out, _ = process.communicate()
        self.assertRegex(out, rf"(?s)no longer lists M{p}.*no work line needs.*\"exponent\":523")
        self.assertEqual(self.answered(), [(523, None)])
        checkpoint = self.read(f"M{p}.prp.ckpt")
        size = sum(file.stat().st_size for file in points.iterdir())
        self.assertEqual([(one["exponent"], one["bytes"]) for one in self.status("leftover")],
                         [(p, size)])

        for name, content in ("worktodo-3.txt", line.replace("-1", "-1,70,0,3,9")), ("my.txt", line):
            self.write(name, content)
            self.assertIn("No residues", self.run_program("--clean")[0])
            self.write(name, "")
        self.write("worktodo-3.txt", line.encode("utf-16"))
        self.assertIn("worktodo-3.txt is UTF-16", self.run_program("--clean", code=1)[1])
        with self.locked("worktodo-3.txt") as file:
            file.truncate(0)
            cleaner = self.start("--json", "--clean")
            self.next_warning(cleaner, "waiting for another program")
            file.write(line)
        self.assertIn("No residues", cleaner.communicate()[0])
        self.write_all({"worktodo-3.txt": "", f"M{p}.points/7": "mine"})
        self.assertEqual(self.events("--clean", kind="cleaned")[0]["bytes"], size)
        self.assertEqual((os.listdir(points), self.read(f"M{p}.prp.ckpt")), (["7"], checkpoint))
        self.write("worktodo.txt", line)
        self.assertGreater(self.next_event(self.start("--json"), "start")["iteration"], 0)

    def test_residues_of_the_command_line_and_of_another_work_file_are_needed(self):
        self.run_program("--prp", 2207, "--iters", 2000, "--proof-power", 3)
        self.write("batch/mine", "PRP=110527\n")
        process = self.start("--json", "batch/mine", "--proof-power", 9)
        self.wait_until(lambda: list(self.folder.glob("M110527.points/*[0-9]")))
        self.stop(process)
        self.assertIn("No residues", self.run_program("--clean")[0])
        for file in self.folder.glob("M2207.prp.ckpt*"):
            file.unlink()
        self.run_program("--clean")
        self.assertEqual([name for name in self.files() if "points" in name], ["M110527.points"])


class ServersProofPower(CliTest):
    def run_under(self, settings, *arguments):
        self.setUp()
        self.write_all({"prime.ini": settings, "worktodo.txt": f"PRP={AID},1,2,2207,-1\n"})
        return self.run_program(*arguments)[1]

    def test_it_is_followed(self):
        for settings, power in [("[PrimeNet]\nProofPower = 4\n[Email]\nProofPower = 2\n", 4),
                                ("\ufeff[PrimeNet]\r\nproofpower=2\r\nproofpowermult=2\r\n", 3),
                                ("[PrimeNet]\nuser = x\n", 2)]:
            self.assertEqual(self.run_under(settings), "")
            self.assert_proven(power)

    def test_less_gets_a_warning(self):
        for flag, value, cause in ("--proof-power", 3, "--proof-power"), ("--proof-disk", "0.000005",
                                                                          "the budget"):
            self.assertIn(f"asks for a proof of power 5, and M2207 is held to 3 by {cause}",
                          self.run_under("[PrimeNet]\nProofPower = 5\n", flag, value))
        self.assertIn("is not known", self.run_under("[PrimeNet]\nProofPower = high\n"))


class Log(CliTest):
    def test_it_rotates(self):
        for number in range(1, 4):
            self.write(f"lehmer.{number}.log", str(number))
        self.write("lehmer.log", "x" * 9_999_990)
        self.run_program(523)
        self.assertIn(b"M( 523 )C", self.read("lehmer.log"))
        self.assertEqual([len(self.read(name)) for name in self.files() if name.endswith(".log")][:3],
                         [9_999_990, 1, 1])
        self.assertEqual(self.read("lehmer.3.log"), b"2")

    def test_sighup_gives_a_new_one_and_the_test_goes_on(self):
        process = self.start("--json", "-x", 20, SLOW, start_new_session=True)
        self.next_event(process, "progress")
        (self.folder / "lehmer.log").rename(self.folder / "old")
        process.send_signal(signal.SIGHUP)
        self.wait_until(lambda: "lehmer.log" in self.files()
                        and self.read("lehmer.log").count(b"res64") > 5)
        self.assertIsNone(process.poll())

    def test_a_terminal_that_closes_still_stops_it(self):
        screen, terminal = pty.openpty()
        process = self.start("--json", "-x", 20, SLOW, stdin=terminal, start_new_session=True,
                             preexec_fn=lambda: fcntl.ioctl(0, termios.TIOCSCTTY, 0))
        os.close(terminal)
        self.next_event(process, "progress")
        process.send_signal(signal.SIGHUP)
        for _ in range(5):
            self.next_event(process, "progress")
        os.close(screen)
        self.next_event(process, "stop")
        self.assertEqual(process.wait(), 0)


class Checkpoints(CliTest):
    def saves(self, *arguments):
        shutil.rmtree(self.folder / "kept", ignore_errors=True)
        checks = self.events(*arguments, "-s", "kept", kind="gerbicz")
        return len(os.listdir(self.folder / "kept")), len(checks)

    def test_those_of_the_gerbicz_check_go_by_the_clock(self):
        saves, checks = self.saves("--prp", 9973)
        self.assertEqual(saves, 2)
        self.assertGreater(checks, 2)
        self.assertEqual(self.saves("--prp", 9973, "-c", 100000)[0], checks)


class Primes(CliTest):
    def test_the_alert_finds_its_attachments_in_the_prpll_mode(self):
        self.write("worktodo-0.txt", f"Test={AID},2203\nPRP={OTHER_AID},1,2,2281,-1\n")
        self.run_program("-c", 1000)
        for pattern, p, kind in ("ll-2203/2203-[0-9]*.ll", 2203, "ll"), ("2281/2281-[0-9]*.prp", 2281,
                                                                         "prp"):
            (save,) = self.folder.glob(pattern)
            self.assertIn(f"M{p} is ".encode(), self.read("gpuowl-0.log"))
            self.assertEqual(save.read_bytes(), self.read(f"M{p}.{kind}.prime.old"))
            self.assertEqual([int(part) for part in save.stem.split("-")][0], p)
        self.write("worktodo-0.txt", "Test=2203\nPRP=2281\n")
        self.assertEqual([start["iteration"] for start in self.events(kind="start")], [0, 0])

    def test_and_in_the_cudalucas_mode(self):
        self.write("prime.ini", "")
        for aid in AID, OTHER_AID:
            self.write("worktodo.txt", f"Test={aid},2203\n")
            self.assertEqual(self.events("-c", 1000, kind="start")[0]["iteration"], 0)
            self.assertEqual(self.read("c2203")[-40:-36], (2203).to_bytes(4, "little"))
        self.assertEqual([name for name in self.files() if name.startswith("c")], ["c2203"])


class Requests(CliTest):
    def test_a_pause_saves_and_waits(self):
        self.write("worktodo.txt", f"Test={SLOW}\n")
        process = self.start("--json", "-x", 20)
        self.next_event(process, "progress")
        self.run_program("--pause")
        self.next_event(process, "pause")
        (row,) = self.status("queued")
        self.assertEqual((row["state"], self.status("queue")[0]["paused"]), ("paused", True))
        self.assertIn(f"M{SLOW}.ll.ckpt", self.files())
        time.sleep(0.5)
        self.run_program("--resume")
        self.assertEqual(self.next_event(process, "start")["iteration"], row["iteration"])

    def test_it_outlasts_a_restart_and_loses_nothing(self):
        self.run_program(2207, "--iters", 500)
        self.assertIn("No lehmer is running", self.run_program("--pause")[0])
        process = self.start("--json", 2207)
        self.next_event(process, "pause")
        self.stop(process)
        process = self.start("--json", 2207)
        self.next_event(process, "pause")
        self.run_program("--resume")
        self.assertEqual(self.next_event(process, "start")["iteration"], 500)
        self.assertEqual(self.next_event(process, "result")["res64"], res64(2207, 2205))

    def test_finish_ends_this_run_after_its_test_and_not_the_next(self):
        self.write_all({"worktodo.txt": "Test=523\nTest=541\n", "results.txt.lck": ""})
        process = self.start("--json", "--wait")
        self.next_event(process, "result")
        self.assertIn("finishes its test", self.run_program("--finish")[0])
        self.wait_until(lambda: self.status("queue")[0]["finishing"])
        (self.folder / "results.txt.lck").unlink()
        self.assertEqual((process.wait(), self.answered()), (0, [(523, None)]))
        self.run_program()
        self.assertEqual(len(self.answered()), 2)

    def test_a_line_that_the_run_skips_is_in_the_status_and_no_failure_of_a_finish(self):
        self.write("worktodo.txt", "# first\nCert=1,2,2207,-1,300\n")
        process = self.start("--wait")
        self.wait_until(lambda: self.status("skipped"))
        (skipped,), (row,) = self.status("skipped"), self.status("queued")
        self.assertEqual((skipped["line"], row["state"]), (2, "skipped"))
        self.assertIn("cannot read M2207.cert", skipped["cause"])
        self.run_program("--finish")
        self.assertEqual(process.wait(), 0)

    def test_a_time_limit_saves_and_exits(self):
        self.write("worktodo.txt", f"Test={SLOW}\n")
        for limit in "1.5s", "0-0:00:01":
            self.assertRegex(self.run_program("--wait", "--time-limit", limit)[0],
                             "time limit of [12]s is up")
        self.assertIn(f"M{SLOW}.ll.ckpt", self.files())


class Hooks(CliTest):
    def test_a_result_gets_there_once_it_is_on_the_disk(self):
        self.write("worktodo.txt", "Test=521\nTest=523\n")
        out, err = self.run_program("--json", "--on-result",
                                    'cat >> got; wc -l < results.txt >> counts; echo "said $# $*"')
        shown = [event for event in map(json.loads, out.splitlines()) if event["event"] == "result"]
        self.assertEqual(self.results("got"), shown)
        self.assertIn(self.read("counts").split(), ([b"1", b"2"], [b"2", b"2"]))
        self.assertEqual(err, "said 0 \nsaid 0 \n")

    def test_errors_reach_no_shell(self):
        name = "$(touch hit)'; touch hit; '.txt"
        self.write(name, "Test=`touch hit`\nTest=136279841\n")
        self.run_program(name, "--on-error", "cat >> got", code=3)
        warning, error = self.results("got")
        self.assertEqual((warning["event"], error["event"]), ("warning", "error"))
        self.assertIn(name, warning["message"])
        self.assertNotIn("hit", self.files())

    def test_one_that_fails_and_reads_nothing_stops_no_work(self):
        _, err = self.run_program(521, 523, "--on-result", "exit 5", "--on-error", "touch looped")
        self.assertEqual(err.count("--on-result has failed with the code 5"), 2)
        self.assertEqual((len(self.results()), "looped" in self.files()), (2, False))


if __name__ == "__main__":
    unittest.main()
