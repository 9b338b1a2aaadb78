"""--status, in each of its views."""
import os
import re
import time
import unittest

from harness import AID, DATA, TwoCards, res64


class BusyFolder(TwoCards):
    def start_busy(self):
        """Two cards at work, with a result behind them and a line that cannot be run."""
        self.write("worktodo.txt",
                   f"Test=523\nTest=30011\nTest={AID},30013\n<script>\"\\={AID}\nTest=30029\n")
        process = self.start("--json", "-d", "all", "--engine", "cufft", "-x", 2)
        self.next_event(process, "result")
        self.wait_until(lambda: [card for card in self.cards().values()
                                 if card.get("exponent", 0) > 30000 and "celsius" in card
                                 and "us-per-iteration" in card][1:])
        return process


class Views(BusyFolder):
    def test_every_view_of_a_run(self):
        self.start_busy()
        cool, hot = self.cards().values()
        self.assertEqual([cool[key] for key in ("state", "celsius", "watts", "throttling", "errors")],
                         ["working", 61, 250.4, "", 0])
        self.assertEqual((hot["celsius"], hot["throttling"], "watts" in hot),
                         (89, "power limit, heat", False))
        self.assertEqual({cool["exponent"], hot["exponent"]}, {30011, 30013})
        self.wait_until(lambda: b"warning: GPU 1 is throttled by heat" in self.read("lehmer.log"))
        (skipped,) = self.status("skipped")
        self.assertEqual(skipped["file"], "worktodo.txt")
        self.assertIn("does not start with", skipped["cause"])
        self.assertEqual([(last["exponent"], last["detail"]) for last in self.status("last-result")],
                         [(523, res64(523, 521).upper())])
        self.assertRegex(self.run_program("--status")[0],
                         r"GPU 1 \(Emulated GPU\) on .*: working on M3001., [\d.]+ us/iter, 89 C, "
                         r"throttled by power limit, heat; 0 errors, 0 recoveries")

        metrics, _ = self.run_program("--status", "--prometheus")
        for line in (r'card_temperature_celsius\{.*card="GPU 1".*\} 89', "skipped_lines 1",
                     r'card_dead\{.*card="GPU 0".*\} 0', r'test_done_ratio\{exponent="30011".* 0',
                     "assignments 3", "running 1"):
            self.assertRegex(metrics, f"(?m)^lehmer_{line}")

        self.wait_until(lambda: self.run_program("--status", "--html")[0].count("<path") == 6)
        page, _ = self.run_program("--status", "--html")
        self.assertEqual((page.count("<script"), page.count("<progress")), (1, 3))
        self.assertNotRegex(page, f"{AID[4:]}|{res64(523, 521).upper()}|src=|https?:")

    def test_the_history_of_an_earlier_release_goes_on(self):
        now = int(time.time())
        text = (DATA / "run-v1.json").read_text().replace("sample", os.uname().nodename)
        self.write("lehmer-runs/0.json", re.sub(r"17985\d{5}", lambda t: str(
            int(t[0]) - 1798599999 + now), text))
        self.assertEqual([self.cards()[0][key] for key in ("state", "errors", "recoveries")],
                         ["dead", 3, 2])
        self.write("worktodo.txt", "Test=523\n")
        self.run_program("--engine", "cufft", "-f", 64)
        self.assertEqual([self.cards()[0][key] for key in ("state", "errors", "recoveries")],
                         ["off", 3, 3])
        self.assertIn(b",117.5,0.25,", self.read("lehmer-runs/0.json"))

    def test_a_rollback_is_an_error_and_a_recovery(self):
        self.environment["EMULATE_GPU_FAULT"] = "refused:10"
        self.run_program(523, "--engine", "cufft", "-f", 64, "-c", 20)
        self.assertEqual([self.cards()[0][key] for key in ("state", "errors", "recoveries")],
                         ["off", 1, 1])

    def test_a_lock_that_is_in_the_way(self):
        self.write_all({"worktodo.txt": "Test=523\n", "results.txt.lck": ""})
        os.utime(self.folder / "results.txt.lck", (time.time() - 7200,) * 2)
        self.assertIn("will have to wait for results.txt.lck", self.run_program("--status")[0])
        self.next_warning(self.start("--json"), "waiting for another program")
        (lock,) = self.status("lock")
        self.assertEqual((lock["file"], lock["awaited"], lock["seconds"] // 3600),
                         ("results.txt.lck", True, 2))

    def test_a_file_is_replaced_only_if_it_is_such_a_view(self):
        self.write("worktodo.txt", "Test=523\n")
        for view in "--html", "--prometheus":
            for _ in range(2):
                self.assertEqual(self.run_program("--status", view, "--output", view[2:]), ("", ""))
            self.run_program("--status", view, "--output", "worktodo.txt", code=2)
        self.assertIn(b"lehmer_assignments 1", self.read("prometheus"))
        self.assertEqual(self.read("worktodo.txt"), b"Test=523\n")

    def test_damaged_files_do_no_harm(self):
        self.write_all({"lehmer-runs/0.json": "mine", "lehmer-runs/1.json": '{"lehmer-run":1,"cards":7}',
                        "results.txt": '{"program":{"name":"lehmer"},"exponent":[]}\n[[\n'})
        self.assertEqual((self.status("card"), self.status("last-result")), ([], []))
        self.run_program("-d", 0, 30011, "-f", "2K", "--engine", "cufft", "--time-limit", 2)
        self.assertEqual(self.read("lehmer-runs/0.json.kept"), b"mine")


if __name__ == "__main__":
    unittest.main()
