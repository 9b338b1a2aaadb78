"""PRP tests, proofs and Certs, on the CPU engine."""
import shutil
import signal
import unittest

import reference
from harness import AID, CliTest

P = 2207
AT_REST = ["lehmer.lock", "lehmer.log", "proof", "results.txt"]


class Prp(CliTest):
    program = "lehmer_faulty"

    def planned_power(self, *arguments):
        return self.events("--prp", P, *arguments, kind="proof-plan")[0]["power"]


class Results(Prp):
    def test_the_published_vectors(self):
        self.write("worktodo.txt", f'PRP={AID},1,2,9973,-1,70,2\nPRPDC=1,2,10007,-1,99,0,3,5,"240169"\n'
                   'PRP=1,2,1063,-1,"1485761479"\nCert=1,2,9973,-1,1000\n')
        self.write("M9973.cert", reference.as_bytes(9973, 3))
        self.assertIn("P-1 first, which would take longer than the test", self.run_program()[1])
        cert, plain, composite, prime = self.results()
        self.assertEqual((cert["worktype"], cert["squarings"], cert["sha3-hash"].lower()), (
            "Cert", 1000, "9fe66b9074b547b914141436e385bc88c0eeb623a355abc26c88bccfd279b362"))
        self.assertLessEqual(
            {"status": "C", "worktype": "PRP-3", "res64": "36EA61AE9EBCDE07", "residue-type": 1,
             "errors": {"gerbicz": 0}, "aid": AID}.items(), plain.items())
        self.assertRegex(plain["res2048"], "^FA9A54ED[0-9A-F]{488}36EA61AE9EBCDE07$")
        self.assertNotEqual(plain["shift-count"], 0)
        self.assertEqual(plain["proof"]["md5"], "4d781b0901f4b62f0234b84cca699c2d")
        self.assertEqual(
            [(r["status"], r["res64"], r["residue-type"], r["known-factors"])
             for r in (composite, prime)],
            [("C", "81FDA3E5F3D030EF", 5, ["240169"]), ("P", "E60E3BC81A3768F9", 5, ["1485761479"])])
        self.assertEqual(self.read("proof/1063-1.proof"), reference.proof(1063, 1, "/1485761479"))
        self.assertEqual(self.files(), AT_REST + ["worktodo.txt"])
        self.assertEqual(self.read("worktodo.txt"), b"")

    def test_the_command_line_gives_the_same_job(self):
        out, _ = self.run_program("--prp", 1063, "--factors", 1485761479)
        self.assertIn("M1063/1485761479 is a probable prime", out)
        self.assertIn("is valid: M1063/1485761479 is a probable prime",
                      self.run_program("--verify", "proof/1063-1.proof")[0])
        self.assertIn("M2203 is a probable prime", self.run_program("--prp", 2203)[0])
        self.assertIn("M2203.prp.prime", self.files())

    def test_bad_arguments(self):
        for arguments, cause in (
                (["--prp"], "needs an exponent"), (["--prp", 2], "base 3"),
                ([P, "--proof-power", 3], "needs --prp"), ([P, "--factors", 3], "needs --prp"),
                (["--prp", P, "--factors", 7], "'7' is not a factor"),
                (["--prp", P, "--proof-power", 16], "from 0 to 15"),
                (["--prp", P, "--proof-disk", "1,5"], "gigabytes"),
                (["--verify", "a", P], "one file")):
            self.assertIn(cause, self.run_program(*arguments, code=2)[1])
        self.assertEqual(self.files(), [])

    def test_both_tests_of_one_exponent_keep_their_own_files_and_lines(self):
        self.run_program(P, "--iters", 500)
        self.run_program("--prp", P, "--iters", 700, "-s", "kept")
        self.assertRegex(next((self.folder / "kept").iterdir()).name, r"^s2207\.\d+\.\w+\.prp\.ckpt$")
        self.write("worktodo.txt", f"PRP=1,2,{P},-1\nTest={P}\n")
        self.assertEqual([(e["test"], e["iteration"]) for e in self.events("--status", kind="queued")],
                         [("PRP", 700), ("LL", 500)])
        self.assertEqual([(e["test"], e["iteration"]) for e in self.events(kind="start")],
                         [("PRP", 700), ("LL", 500)])
        self.assertEqual([r["worktype"] for r in self.results()], ["PRP-3", "LL"])


class Proofs(Prp):
    def test_a_resumed_test_keeps_its_power_and_its_folder(self):
        self.run_program("--prp", P, "--iters", 1000, "--proof-power", 5, "--proof-dir", "a b/c")
        self.assertEqual(sorted(int(f.name) for f in (self.folder / f"a b/c/M{P}.points").iterdir()),
                         [k for k in reference.points(P, 5) if k <= 1000])
        self.assertRegex(self.run_program("--prp", P, "--iters", 1200, "--proof-dir", "a b")[0],
                         r"This test keeps a b[/\\]c[/\\]M2207\.points")
        shutil.move(self.folder / f"a b/c/M{P}.points", self.folder / "a b")
        self.assertEqual(self.planned_power("--iters", 1400, "--proof-dir", "a b"), 5)
        self.run_program("--prp", P)
        self.assert_proven(5)
        self.assertEqual([f.name for f in (self.folder / "a b").iterdir()], ["c"])

    def test_the_power_fits_the_budget_and_zero_turns_proofs_off(self):
        self.assertEqual(self.planned_power("--proof-power", 9, "--proof-disk", "0.00001"), 4)
        self.assert_proven(4)
        self.write("CUDALucas.ini", "ProofPower=0\n")
        self.assertEqual(self.planned_power(), 0)
        self.assertNotIn("proof", self.results()[-1])

    def test_a_folder_that_cannot_be_made_is_refused_at_the_start(self):
        self.write("a file", "")
        _, err = self.run_program("--prp", P, "--proof-dir", "a file/b", code=1)
        self.assertIn("cannot make the proof folder", err)

    def test_a_folder_that_is_away_for_a_while_costs_nothing(self):
        (self.folder / "disk").mkdir()
        (self.folder / "link").symlink_to("disk")
        self.run_program("--prp", P, "--iters", 1500, "--proof-dir", "link")
        (self.folder / "disk").rename(self.folder / "away")
        self.assertIn("--proof-power 0", self.run_program("--prp", P, code=1)[1])
        (self.folder / "away").rename(self.folder / "disk")
        self.run_program("--prp", P)
        self.assert_proven(2)

    def test_a_lower_power_frees_the_disk(self):
        self.run_program("--prp", P, "--iters", 2000, "--proof-power", 5)
        self.run_program("--prp", P, "--iters", 2001, "--proof-power", 2)
        self.assertEqual(sorted(int(f.name) for f in (self.folder / f"M{P}.points").iterdir()),
                         reference.points(P, 2))

    def finish_but_leave_the_checkpoint(self, p):
        """As a crash at the very end does."""
        (self.folder / "results.txt").mkdir()
        self.run_until_stuck()
        finished = self.read(f"M{p}.prp.ckpt")
        (self.folder / "results.txt").rmdir()
        self.run_program()
        self.write(f"M{p}.prp.ckpt", finished)

    def test_each_cofactor_of_one_exponent_gets_its_own_proof(self):
        self.write("worktodo.txt", "PRP=1,2,1063,-1\n")
        self.finish_but_leave_the_checkpoint(1063)
        self.write("worktodo.txt", 'PRP=1,2,1063,-1,"1485761479"\n')
        self.run_program()
        self.assertEqual({f.read_bytes() for f in (self.folder / "proof").glob("1063-1*.proof")},
                         {reference.proof(1063, 1), reference.proof(1063, 1, "/1485761479")})

    def test_the_order_of_the_factors_does_not_make_another_assignment(self):
        lines = 'PRP=1,2,233,-1,"1399,135607"\n', 'PRP=1,2,233,-1,"135607,1399"\n'
        self.write("worktodo.txt", "".join(lines))
        self.assertEqual(self.run_program("--status")[0].count("233"), 1)
        self.finish_but_leave_the_checkpoint(233)
        self.write("worktodo.txt", lines[1])
        self.run_program()
        self.assertEqual([r["known-factors"] for r in self.results()], [["1399", "135607"]])

    def test_the_proof_is_published_only_after_its_result(self):
        (self.folder / "results.txt").mkdir()
        self.run_until_stuck("--prp", P)
        self.assertNotIn("proof", self.files())
        (self.folder / "results.txt").rmdir()
        self.run_program("--prp", P)
        self.assert_proven(2)
        self.assertEqual(self.files(), AT_REST)

    def test_a_proof_that_cannot_be_moved_is_kept(self):
        self.write("proof", "in the way")
        self.assertIn("Please move the proof", self.run_program("--prp", P)[1])
        self.assertEqual(self.read(f"M{P}.prp.proof"), reference.proof(P, 2))

    def test_a_signal_while_it_is_built(self):
        process = self.start("--json", "--prp", 9973, "--proof-power", 11, program="lehmer")
        self.next_event(process, "proof-progress", stage="building")
        process.send_signal(signal.SIGINT)
        self.assertEqual(self.next_event(process, "stop")["iteration"], 9973)
        self.assertEqual(process.wait(), 0)
        self.assertNotIn("results.txt", self.files())
        self.run_program("--prp", 9973, program="lehmer")
        self.assert_proven(11, 9973)


class Verify(Prp):
    def test_another_programs_proof(self):
        self.write("a.proof", reference.proof(P, 6))
        (event,) = self.events("--verify", "a.proof", kind="verified")
        self.assertEqual((event["status"], event["res64"].upper(), event["power"]),
                         ("C", reference.prp_res64(P), 6))
        self.assertEqual(self.files(), ["a.proof"])

    def test_each_fault_is_named(self):
        good = reference.proof(P, 3)
        for bad, cause in (
                (good[:-9] + bytes([good[-9] ^ 1]) + good[-8:], "has been altered"),
                (good[:-1], "cut short"), (good + b"\n", "too long"), (b"", "does not start"),
                (good.replace(b"\n", b"\r\n"), "CRLF"),
                (good[:-276] + bytes(276), "is 0"),
                (good[:-1] + bytes([good[-1] | 128]), "out of range"),
                (reference.proof(2203, 3, sign=-1), "sign changed"),
                (good.replace(b"VERSION=2", b"VERSION=1"), "version"),
                (good.replace(b"POWER=3", b"POWER=99999999999"), "power"),
                (good.replace(b"M2207", b"M1199999993"), "cut short"),
                (good.replace(b"M2207", b"M2205"), "not prime"),
                (good.replace(b"M2207", b"M2207/7"), "not a factor")):
            self.write("bad.proof", bad)
            self.assertIn(cause, self.run_program("--verify", "bad.proof", code=9)[1])
        self.assertIn("cannot read", self.run_program("--verify", "absent", code=1)[1])


class Certs(Prp):
    LINE = f"Cert={AID},1,2,{P},-1,300\n"

    def test_a_missing_or_short_start_value_skips_that_line_alone(self):
        for cause in "cannot read M2207.cert", "not 276 bytes long":
            self.write("worktodo.txt", f"Test={P}\n" + self.LINE)
            self.assertIn(cause, self.run_program(code=1)[1])
            self.assertEqual(self.read("worktodo.txt").decode(), self.LINE)
            self.write(f"M{P}.cert", "short")

    def test_it_resumes_but_not_from_the_checkpoint_of_another_start(self):
        for start, first_iteration in (12345, 30), (54321, 0):
            self.write("worktodo.txt", "Cert=1,2,521,-1,30\n")
            self.copy_in("M521-v1.cert.ckpt")  # of the start 12345
            (self.folder / "M521-v1.cert.ckpt").rename(self.folder / "M521.cert.ckpt")
            self.write("M521.cert", reference.as_bytes(521, start))
            self.assertEqual(self.events(kind="start")[0]["iteration"], first_iteration)
            self.assertEqual(self.results()[-1]["sha3-hash"],
                             reference.cert_hash(521, start, 30))
            self.assertNotIn("M521.cert", self.files())


class Prpll(Prp):
    def leave_folder(self, k):
        (self.folder / f"{P}/proof").mkdir(parents=True)
        self.write(f"{P}/{P}-{k:09}.prp", reference.prpll_save(P, k))
        for point in filter(k.__ge__, reference.points(P, 2)):
            self.write(f"{P}/proof/{point}", reference.prpll_data(P, reference.x(P, point)))

    def test_a_test_goes_on_from_its_save_and_its_points(self):
        self.leave_folder(1200)
        self.write(f"{P}/{P}-unverified.prp", reference.prpll_save(P, 1400, error=1))
        self.write(f"{P}-5.prp", "my notes")
        out, err = self.run_program("--prp", P)
        self.assertIn("unverified.prp: it fails the Gerbicz check", err)
        self.assertIn("Resuming M2207 at iteration 1200", out)
        self.assert_proven(2)
        self.assertEqual(self.results()[0]["errors"], {"gerbicz": 1})
        self.assertEqual(self.files(), [f"{P}-5.prp"] + AT_REST)

    def test_with_no_sound_save_nothing_is_lost(self):
        self.leave_folder(1200)
        self.write(f"{P}/{P}-000001200.prp", reference.prpll_save(P, 1200)[:-1])
        self.assertIn("no checkpoint is sound", self.run_program("--prp", P, code=5)[1])
        self.assertTrue((self.folder / f"{P}/{P}-000001200.prp").exists())

    def test_autoprimenet_finds_the_progress(self):
        self.write("worktodo-1.txt", f"PRP={AID},1,2,{P},-1,70,0\n")
        (self.folder / "results-1.txt").mkdir()
        self.run_until_stuck("--worker", 1, "-c", 2205)
        self.assertRegex(
            self.read(f"lehmer-{P}/{P}-000002205.prp").decode(),
            rf"^OWL PRP 13 N=1\*2\^{P}-1 k=2205 block=20 res64={reference.x(P, 2205) % 2**64:016x} "
            r"err=0 time=\d+\.\d+\n$")
        (self.folder / "results-1.txt").rmdir()
        self.run_program("--worker", 1)
        self.assert_proven(2, results="results-1.txt")
        self.assertNotIn(f"lehmer-{P}", self.files())


if __name__ == "__main__":
    unittest.main()
