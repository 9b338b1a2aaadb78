"""Work that other programs accept is run, or named."""
import unittest

import reference
from harness import AID, CliTest, lucas_lehmer

P = 2207


class Lines(CliTest):
    def test_residue_type_4(self):
        self.write("worktodo.txt", f"PRP=N/A,1,2,{P},-1,75,0,3,4\n")
        self.run_program()
        self.assertEqual([(r["status"], r["res64"], r["residue-type"]) for r in self.results()],
                         [("C", "EE700B9F17FFBFD2", 4)])

    def test_every_residue_type_from_a_checkpoint(self):
        for p, status in (P, "C"), (2203, "P"):
            n = 2**p - 1
            self.write("worktodo.txt", "".join(f"PRP=1,2,{p},-1,75,0,3,{t}\n" for t in (1, 2, 3, 4)))
            self.run_program("-c", 500)
            self.assertEqual(
                [(r["status"], r["residue-type"], int(r["res2048"], 16)) for r in self.results()[-4:]],
                [(status, t, pow(3, power, n) % 2**2048)
                 for t, power in enumerate((n - 1, (n - 1) // 2, n + 1, (n + 1) // 2), 1)])

    def test_an_assignment_that_cannot_be_run_is_not_no_work(self):
        for line in f"PRP={AID},1,2,{P},-1,75,0,5,1", f"Pplus1={AID},1,2,{P},-1,75,1":
            self.write("worktodo.txt", line + "\n")
            for arguments in [], ["--status"]:
                out, err = self.run_program(*arguments)
                self.assertNotIn("No work is left", out)
                self.assertIn("a line that lehmer cannot run, 1 with an assignment ID", out)
                self.assertIn(f"--unreserve {P}", err)

    def test_type_1_with_factors_is_refused_for_its_factors(self):
        self.write("worktodo.txt", 'PRP=N/A,1,2,1063,-1,99,0,3,1,"1485761479"\n')
        self.assertIn("it has known factors, and with those lehmer gives residue type 5 only",
                      self.run_program()[1])

    def test_a_bare_exponent_and_an_advanced_test(self):
        self.write("worktodo.txt", "2203\nAdvancedTest=2203\n")
        self.run_program()
        self.assertEqual([(r["status"], r["worktype"]) for r in self.results()],
                         [("P", "PRP-3"), ("P", "LL")])
        self.assertEqual(self.read("worktodo.txt"), b"")


class Saves(CliTest):
    def assert_named_and_left(self, line, *names):
        theirs = dict.fromkeys(names, b"a save")
        self.write_all({**theirs, "worktodo.txt": line + "\n"})
        err = self.run_program()[1].replace("\\", "/")
        self.assertEqual([name for name in names if f" {name} looks like a save" not in err], [])
        self.assert_intact(theirs)

    def test_prime95s_and_gpuowl_6s(self):
        self.assert_named_and_left(f"Test={P}", "p0002207")
        self.assert_named_and_left(f"PRP={P}", f"{P}/{P}.owl")

    def test_those_of_other_programs_and_of_the_other_test(self):
        self.assert_named_and_left(f"Test={P}", f"p{P}", f"m_{P}.ckpt", f"{P}/{P}-000001000.prp")
        self.setUp()
        self.assert_named_and_left(f"PRP={P}", "p0002207.bu", f"c{P}", f"ll-{P}/{P}-000001000.ll")

    def test_an_ll_save_in_the_exponents_own_folder_is_taken_over(self):
        self.write(f"{P}/{P}-000001000.ll", reference.prpll_ll_save(P, 1000, lucas_lehmer(P, 1000)))
        self.assertIn("at iteration 1000", self.run_program(P)[0])


class WorkFiles(CliTest):
    def assert_named(self, advice, *arguments):
        for more in [], ["--status"]:
            out, _ = self.run_program(*arguments, *more)
            self.assertIn(advice, out)
            self.assertNotRegex(out, "[Nn]o work")

    def test_a_workers_file_is_named(self):
        self.write_all({"mine.txt": "", "worktodo-0.txt": "Test=523\n"})
        self.assert_named("worktodo-0.txt has work that is not running. It is served by: "
                          "lehmer --worker 0", "mine.txt")

    def test_so_are_its_add_file_and_the_plain_work_file(self):
        self.write_all({"worktodo.txt": "", "worktodo-2.add": "Test=523\n"})
        self.assert_named("lehmer --worker 2", "worktodo.txt")
        self.write("worktodo.txt", "Test=523\n")
        self.assert_named("lehmer worktodo.txt", "--worker", 1)


if __name__ == "__main__":
    unittest.main()
