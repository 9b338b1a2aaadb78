"""It deletes or overwrites only what it wrote, or has read as this test's, and no longer needs."""
import hashlib
import shutil
import unittest

import reference
from harness import AID, DATA, OTHER_AID, CliTest, lucas_lehmer, res64

P = 2207


class OwnFiles(CliTest):
    def pause_assignment(self, work_file, line, *arguments):
        """At about 90%, as a stop of the queue leaves it."""
        self.run_program(P, "--iters", 2000, *arguments)
        self.write(work_file, line)

    def finish_unrecorded(self, *arguments, results="results.txt"):
        (self.folder / results).mkdir()
        self.run_until_stuck(*arguments)
        (self.folder / results).rmdir()


class OtherPrograms(OwnFiles):
    def test_gpuowl_7s_residues_give_a_proof(self):
        shutil.copytree(DATA / "gpuowl7", self.folder, dirs_exist_ok=True)
        self.assertEqual(self.run_program()[1], "")
        (result,) = self.results()
        self.assertEqual((result["res64"], result.get("proof", {}).get("power")),
                         ("96AFD14CFA8B206C", 3))
        self.assertEqual(hashlib.md5(self.read("proof/19991-3.proof")).hexdigest(),
                         "3f964a004539b670fa32b685398dc932")
        self.assertNotIn("19991", self.files())

    def test_what_it_passed_over_stays(self):
        theirs = {
            f"c{P}": b"notes", f"t{P}": b"more notes", f"{P}/proof/1104": b"not a residue",
            f"ll-{P}/{P}-000001000.ll": reference.prpll_ll_save(P, 1000, 5, version=14),
            f"{P}/{P}-000001000.prp": reference.prpll_save(P, 1000).replace(b"PRP 13", b"PRP 14")}
        for kind in [], ["--prp"]:
            self.run_program(P, "--iters", 1500, *kind)
        self.write_all(theirs)
        self.write("worktodo.txt", f"Test={P}\nPRP={P}\n")
        self.assertIn("passing over", self.run_program("-c", 100)[1])
        self.assert_proven(2)
        self.assert_intact(theirs)

    def test_the_saves_of_a_prime_stay(self):
        theirs = {"ll-2203/2203-000001000.ll":
                  reference.prpll_ll_save(2203, 1000, lucas_lehmer(2203, 1000)),
                  "2203/2203-000001000.prp": reference.prpll_save(2203, 1000)}
        self.write_all(theirs)
        for kind in [], ["--prp"]:
            self.assertIn("at iteration 1000", self.run_program(2203, *kind)[0])
        self.assert_intact(theirs)

    def test_a_sound_save_serves_when_all_of_ours_are_damaged(self):
        ours = {f"M{P}.ll.ckpt": b"junk", f"M{P}.ll.ckpt.old": b"more junk"}
        self.write_all(ours)
        self.write(f"{P}-000001000.ll", reference.prpll_ll_save(P, 1000, lucas_lehmer(P, 1000)))
        self.assertIn("at iteration 1000", self.run_program(P)[0])
        self.assertEqual(self.results()[0]["res64"].lower(), res64(P, P - 2))
        self.assert_intact({name + ".bad": content for name, content in ours.items()})


class UsersFiles(OwnFiles):
    def test_a_users_file_that_ends_in_new(self):
        theirs = {"worktodo.txt.new": f"Test={AID},607\n".encode()}
        self.write_all({**theirs, "worktodo.txt": "Test=521\n"})
        self.run_program()
        self.assertEqual(self.answered(), [(521, None)])
        self.assert_intact(theirs)

    def test_strangers_under_our_own_names(self):
        self.run_program("--prp", P, "--iters", 500)
        names = [f"M{P}.prp.ckpt.old", f"M{P}.prp.ckpt.new", f"M{P}.prp.proof", f"M{P}.progress",
                 f"M{P}.prp.plan", f"M{P}.points/1104", f"M{P}.points/7", f"M{P}.points/middle-1",
                 f"lehmer-{P}/{P}-notes.txt",
                 f"kept/s{P}.1000.{reference.x(P, 1000) % 2**64:016x}.prp.ckpt"]
        self.write_all({name: f"notes in {name}" for name in names})
        self.write("worktodo-0.txt", f"PRP={P}\n")
        self.run_program("--worker", 0, "-c", 500, "-s", "kept")
        self.assert_proven(2, results="results-0.txt")
        left = {path.read_bytes() for path in self.folder.rglob("*") if path.is_file()}
        self.assertEqual([name for name in names if f"notes in {name}".encode() not in left], [])

    def test_a_link_to_a_disk_that_is_away(self):
        (self.folder / "M523.ll.ckpt").symlink_to("usb/checkpoint")
        self.assertIn("It is now M523.ll.ckpt.kept", self.run_program(523)[1])
        self.assertEqual(str((self.folder / "M523.ll.ckpt.kept").readlink()), "usb/checkpoint")

    def test_a_start_value_that_has_come_for_the_next_cert(self):
        self.write_all({"worktodo.txt": f"Cert={AID},1,2,521,-1,30\n",
                        "M521.cert": reference.as_bytes(521, 5), "results.txt": ""})
        (self.folder / "worktodo.txt.lehmer-tmp").mkdir()
        self.run_until_stuck()
        (self.folder / "worktodo.txt.lehmer-tmp").rmdir()
        self.write("M521.cert", reference.as_bytes(521, 7))
        self.run_program()
        self.assertEqual((self.answered(), self.read("worktodo.txt")), ([(521, AID)], b""))
        self.assert_intact({"M521.cert": reference.as_bytes(521, 7)})


class EarlierRuns(OwnFiles):
    def test_each_run_of_a_prime_keeps_its_evidence(self):
        self.run_program(2203, "-c", 1000, "--shift", 1)
        first = {name: self.read(name) for name in ("M2203.ll.prime", "M2203.ll.prime.old")}
        self.run_program(2203, "-c", 1000, "--shift", 2)
        self.assert_intact(first)
        self.write("M2203.ll.ckpt", self.read("M2203.ll.prime2.old"))
        self.assertRegex(self.run_program(2203)[0], r"(?s)at iteration 2000 .*M\( 2203 \)P")

    def test_the_command_line_finishes_a_paused_assignment_under_its_id(self):
        for suffix in "", "-0":
            self.setUp()
            self.pause_assignment(f"worktodo{suffix}.txt", f"DoubleCheck={AID},{P}\n")
            self.assertIn("at iteration 2000", self.run_program(P)[0])
            self.assertEqual(self.answered(f"results{suffix}.txt"), [(P, AID)])
            self.assertEqual(self.read(f"worktodo{suffix}.txt"), b"")

    def test_an_assignment_of_another_work_file_keeps_its_checkpoint_and_residues(self):
        self.write("mine.txt", f"PRP={AID},1,2,{P},-1\n")
        self.finish_unrecorded("mine.txt")
        self.assertIn(f"Keeping M{P}.prp.ckpt", self.run_program("--prp", P)[0])
        self.assertEqual([e["iteration"] for e in self.events("mine.txt", kind="start")], [P])
        self.assertEqual(self.answered(), [(P, None), (P, AID)])
        self.assert_proven(2)

    def test_so_does_one_for_another_residue_type(self):
        self.pause_assignment("worktodo.txt", f"PRP={AID},1,2,{P},-1,75,0,3,3\n", "--prp")
        self.run_program("--prp", P)
        self.assertEqual([e["iteration"] for e in self.events(kind="start")], [P])
        self.assertEqual([(r.get("aid"), r["residue-type"]) for r in self.results()],
                         [(None, 1), (AID, 3)])

    def test_a_finished_test_without_a_result_is_kept_from_the_next_assignment(self):
        self.write("worktodo.txt", f"Test={AID},{P}\n")
        self.finish_unrecorded()
        finished = self.read(f"M{P}.ll.ckpt")
        self.write("worktodo.txt", f"Test={OTHER_AID},{P}\n")
        self.assertIn(f"Testing M{P}", self.run_program()[0])
        self.assert_intact({f"M{P}.ll.ckpt.kept": finished})

    def test_a_line_that_is_written_back_leaves_the_next_assignments_files(self):
        self.write("worktodo.txt", f"Test={AID},{P}\n")
        self.run_program()
        self.write("worktodo.txt", f"Test={OTHER_AID},{P}\n")
        self.run_program(P, "--iters", 1000)
        self.write("worktodo.txt", f"Test={AID},{P}\nTest={OTHER_AID},{P}\n")
        self.assertEqual([e["iteration"] for e in self.events(kind="start")], [1000])
        self.assertEqual(self.answered(), [(P, AID), (P, OTHER_AID)])


if __name__ == "__main__":
    unittest.main()
