"""Whole tests, stops and resumes, on the CPU engine."""
import json
import os
import pty
import signal
import unittest

from harness import CliTest, lucas_lehmer, res64


class Runs(CliTest):
    def test_every_small_exponent(self):
        for p in [p for p in range(2, 132) if all(p % q for q in range(2, p))]:
            prime = p == 2 or lucas_lehmer(p, p - 2) == 0
            verdict = f"M( {p} )P" if prime else f"M( {p} )C, 0x{res64(p, p - 2)}"
            self.assertEqual(self.run_program(p)[0].splitlines()[-1], verdict)
        self.assertEqual([r["exponent"] for r in self.results() if r["status"] == "P"],
                         [2, 3, 5, 7, 13, 17, 19, 31, 61, 89, 107, 127])

    def test_a_stop_and_a_resume_give_the_same_result(self):
        self.run_program(9973, "--iters", 600, "--shift", 1234)
        out, _ = self.run_program(9973, "--iters", 1000, "-c", 700)
        self.assertIn("iteration 1000, res64 c9c22c4af47a4700", out)
        self.assertEqual([name for name in self.files() if not name.endswith(".good")],
                         ["M9973.ll.ckpt", "M9973.ll.ckpt.old", "lehmer.lock", "lehmer.log"])
        self.assertIn("c9c22c4af47a4700", self.run_program(9973, "--iters", 1000)[0])
        self.assertIn("past --iters 999", self.run_program(9973, "--iters", 999, code=2)[1])

        out, _ = self.run_program(9973, "--shift", 5)
        self.assertIn("Resuming M9973 at iteration 1000", out)
        self.assertIn("--shift has no effect", out)
        (result,) = self.results()
        self.assertEqual((result["res64"], result["shift-count"]), ("18157DB4BC99E72A", 617))
        self.assertEqual(self.files(), ["lehmer.lock", "lehmer.log", "results.txt"])

    def test_the_shift_is_random(self):
        self.assertGreater(len({self.events(2203, kind="start")[0]["shift"] for _ in range(5)}), 1)

    def test_progress_goes_to_the_pipe_and_the_log(self):
        out, _ = self.run_program(2203, "-x", 1000)
        for text in out, (self.folder / "lehmer.log").read_text():
            self.assertRegex(text, f"iteration 2000 .*{res64(2203, 2000)}.*round-off.*us/iter.*left")
            self.assertNotIn("\r", text)
        reports = self.events(2203, "-x", 1000, kind="progress")
        self.assertEqual([r["res64"] for r in reports], [res64(2203, 1000), res64(2203, 2000)])

    def test_signals_save_and_exit(self):
        reached = 0
        for number in signal.SIGINT, signal.SIGTERM:
            process = self.start("--json", "--engine", "gmp", "-x", 20, 756839)
            self.assertEqual(json.loads(process.stdout.readline())["iteration"], reached)
            self.next_event(process, "progress")
            process.send_signal(number)
            stop = json.loads(process.stdout.readlines()[-1])
            self.assertEqual((process.wait(), stop["event"]), (0, "stop"))
            self.assertGreater(stop["iteration"], reached)
            reached = stop["iteration"]

    def test_a_closed_pipe_saves(self):
        process = self.start("-x", 20, 756839)
        process.stdout.readline()
        process.stdout.close()
        self.assertEqual(process.wait(), 0)
        self.assertIn("M756839.ll.ckpt", self.files())

    def test_a_terminal_gets_a_bar(self):
        screen, terminal = pty.openpty()
        process = self.start("-x", 10, 756839, stdout=terminal)
        os.close(terminal)
        shown = b""
        while b"us/iter" not in shown:
            shown += os.read(screen, 4096)
        process.terminate()
        self.assertEqual(process.wait(), 0)
        os.close(screen)
        self.assertRegex(shown, rb"\rM756839 \[[-#]+\] +[\d.]+% .* left")
        self.assertNotIn(b"res64", shown)
        self.assertIn("res64", (self.folder / "lehmer.log").read_text())

    def test_damaged_checkpoints(self):
        for iteration in 600, 1000:
            self.run_program(2203, "--iters", iteration)
        (self.folder / "M2203.ll.ckpt").write_text("")
        out, err = self.run_program(2203, "--iters", 1000)
        self.assertIn("at iteration 600", out)
        self.assertIn("is damaged", err)
        for name in "M2203.ll.ckpt", "M2203.ll.ckpt.old", "M2203.ll.ckpt.good":
            (self.folder / name).write_text("junk")
        self.assertIn("Nothing was deleted", self.run_program(2203, code=5)[1])

    def test_a_result_that_cannot_be_written_is_not_lost(self):
        (self.folder / "results.txt").mkdir()
        self.assertIn('"status":"P"', self.run_until_stuck(2203))
        (self.folder / "results.txt").rmdir()
        self.assertIn("Resuming M2203 at iteration 2200", self.run_program(2203)[0])
        self.assertEqual(len(self.results()), 1)

    def test_names_in_any_script(self):
        self.folder /= "папка"
        self.folder.mkdir()
        self.write("設定.ini", "ResultsFile=résultats-结果.txt\n")
        self.write("εργασία.txt", "Test=521\n")
        self.assertIn("εργασία.txt", self.run_program("-i", "設定.ini", "εργασία.txt")[0])
        self.assertEqual([r["exponent"] for r in self.results("résultats-结果.txt")], [521])
        self.run_program("--prp", 2207, "--iters", 1000, "--proof-power", 3, "--proof-dir", "点")
        self.run_program("--prp", 2207)
        self.assertEqual(self.results()[0]["proof"]["power"], 3)

    def test_a_name_in_the_ini_file_that_is_not_utf8(self):
        self.write("CUDALucas.ini", b"ResultsFile=r\xe9sultats.txt\n")
        self.assertIn(r"line 1: 'ResultsFile=r\xE9sultats.txt' is not UTF-8",
                      self.run_program(521, code=2)[1])

    def test_the_self_test_on_the_cpu(self):
        self.assertIn("3 passed, 0 failed, 17 skipped", self.run_program("-r")[0])


if __name__ == "__main__":
    unittest.main()
