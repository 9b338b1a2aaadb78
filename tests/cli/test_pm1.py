"""P-1 as a user runs it: from the command line, from work lines, and ahead of a test."""
import signal
import unittest

from harness import AID, CliTest, known_factors, res64

# 2 k p + 1 with k = 5 251, and the only factor that small bounds find.
P, FACTOR = 2297, "5765471"
BARREN = 1277  # no factor of it is known


class Command(CliTest):
    def test_every_small_factor_is_found_at_its_least_bounds(self):
        for p, factors, b1, b2 in known_factors(largest=100_000):
            with self.subTest(p):
                out, _ = self.run_program("--pm1", p, "--b1", b1, "--b2", b2, "--engine", "gmp")
                result = self.results()[-1]
                self.assertEqual((result["status"], result["worktype"], result["factors"]),
                                 ("F", "P-1", factors))
                self.assertEqual((result["b1"], result.get("b2", b1)), (b1, b2))
                self.assertIn(" and ".join(factors), out)
        self.assertEqual([name for name in self.files() if name.startswith("M")], [])

    def test_chosen_bounds_come_with_their_chance_and_their_time(self):
        out, _ = self.run_program("--pm1", BARREN)
        self.assertRegex(out, r"P-1 with B1 = 50000 and B2 = \d+: a [\d.]+% chance of a factor, in")
        (result,) = self.results()
        self.assertEqual((result["status"], result["b1"]), ("NF", 50000))
        self.assertGreaterEqual(result["b2"], 500000)

    def test_known_factors_are_listed_and_not_found_again(self):
        self.run_program("--pm1", P, "--b1", 10, "--b2", 300, "--factors", FACTOR)
        (result,) = self.results()
        self.assertEqual((result["status"], result["known-factors"]), ("NF", [FACTOR]))

    def test_a_kept_stage_1_goes_on_to_larger_bounds(self):
        self.run_program("--pm1", 10937, "--b1", 1000, "--b2", 1, "--keep-stage1")
        kept = self.read("M10937.stage1")
        out, _ = self.run_program("--json", "--pm1", 10937, "--b1", 2719, "--b2", 5051)
        self.assertIn("M10937.stage1", out)
        self.assertIn('"res64":"d5111d23e6ac6525"', out)
        self.assertEqual([r["status"] for r in self.results()], ["NF", "F"])
        self.assertEqual(self.read("M10937.stage1"), kept)

    def test_a_stop_in_either_stage_loses_nothing(self):
        arguments = "--pm1", 95701, "--b1", 3000, "--b2", 43991, "--engine", "gmp", "-x", 500
        for stage in 1, 2:
            process = self.start("--json", *arguments)
            while self.next_event(process, "stage")["stage"] != stage:
                pass
            process.send_signal(signal.SIGINT)
            self.assertGreater(self.next_event(process, "stop")["iteration"], 0)
            self.assertEqual(process.wait(), 0)
        self.assertIn("8419965383", self.run_program(*arguments)[0])

    def test_what_makes_no_sense_is_refused(self):
        for arguments, cause in [("--b1 5 127", "needs --pm1"), ("--pm1 --prp 127", "only one of"),
                                 ("--pm1", "needs an exponent"), ("--pm1 127 --b1 0", "cannot be 0"),
                                 ("--pm1 127 --b1 1e10", "up to 1000000000"),
                                 ("--pm1 127 --b2 1,000", "needs a whole number"),
                                 ("--pm1 127 --iters 5", "not for P-1"),
                                 ("--pm1 9973 --b1 5 --b2 99 --memory 0.00001", "raise --memory")]:
            self.assertIn(cause, self.run_program(*arguments.split(), code=2)[1])


class Queue(CliTest):
    def summary(self):
        return [(r["exponent"], r["worktype"], r["status"], r.get("aid")) for r in self.results()]

    def test_lines_of_p_minus_1_alone(self):
        self.write("worktodo.txt", f"Pminus1={AID},1,2,{P},-1,5,251\nPminus1=1,2,{P},-1,5,5\n"
                                   f"Pminus1=1,2,{P},-1,5,1000,0,600\nPfactor=1,2,{BARREN},-1,60,1\n")
        self.run_program()
        self.assertEqual(self.summary(), [(P, "P-1", "F", AID), (P, "P-1", "NF", None),
                                          (P, "P-1", "NF", None), (BARREN, "P-1", "NF", None)])
        self.assertNotIn("b2", self.results()[1])
        self.assertEqual(self.read("worktodo.txt"), b"")

    def test_no_factor_marks_the_line_and_the_test_follows(self):
        self.write("worktodo.txt", f"B1=100,B2=999;Test={AID},{BARREN},60,0\r\n")
        self.assertEqual([e["test"] for e in self.events("--status", kind="queued")], ["P-1", "LL"])
        self.run_program()
        self.assertEqual(self.summary(), [(BARREN, "P-1", "NF", AID), (BARREN, "LL", "C", AID)])
        self.assertEqual(self.results()[1]["res64"].lower(), res64(BARREN, BARREN - 2))

    def test_a_finished_p_minus_1_is_not_repeated(self):
        line = f"B1=10,B2=10;PRP={AID},1,2,756839,-1,60,%s # slow\n"
        for _ in range(2):  # the second time an editor has written the old line back
            self.write("worktodo.txt", line % 1.3)
            process = self.start("--json")
            while self.next_event(process, "start")["test"] != "PRP":
                pass
            process.send_signal(signal.SIGINT)
            process.communicate()
            self.assertEqual(self.read("worktodo.txt").decode(), line % 0)
            self.assertEqual(self.summary(), [(756839, "P-1", "NF", AID)])

    def test_a_factor_ends_the_assignment_and_its_files(self):
        self.run_program("--prp", P, "--iters", 1500)
        for _ in range(2):
            self.write("worktodo.txt", f"B1=5,B2=251;PRP={AID},1,2,{P},-1,10,2\n")
            self.run_program()
            self.assertEqual(self.summary(), [(P, "P-1", "F", AID)])
            self.assertEqual(self.read("worktodo.txt"), b"")
            self.assertEqual([name for name in self.files() if str(P) in name], [])

    def test_p_minus_1_that_does_not_pay_is_left_out_with_a_word(self):
        self.write("worktodo.txt", f"PRP=1,2,{BARREN},-1,70,99\nTest={P},70,0\n")
        out, err = self.run_program()
        self.assertIn(f"P-1 of M{BARREN} would cost more than it is likely to save", out)
        self.assertIn("it asks for P-1 first, which would take longer than the test", err)
        self.assertEqual([r["worktype"] for r in self.results()], ["PRP-3", "LL"])


class Emulated(CliTest):
    program = "lehmer_emulated"

    def test_each_engine_runs_both_stages(self):
        for engine in "fused", "ntt", "cufft":
            out, _ = self.run_program("--pm1", 31327, "--b1", 17, "--b2", 61, "--engine", engine,
                                      "-f", "2K")
            self.assertRegex(out, f"(?s){engine} engine.*stage 2.*has the factor 64972199")

    def test_stage_2_takes_a_longer_length_than_one_that_lacks_headroom(self):
        starts = self.events("--pm1", 1399, "--b1", 5, "--b2", 3000, "-f", 64, kind="start")
        self.assertEqual(starts[0]["fft-length"], 64)
        self.assertGreater(starts[-1]["fft-length"], 64)
        self.assertEqual(self.results()[0]["error-code"], "00000000")


if __name__ == "__main__":
    unittest.main()
