"""A proof is given up only when the user says so, or when nothing can save it."""
import os
import resource
import shutil
import unittest

import reference
from harness import CliTest

P = 2207


def limit_file_size():
    resource.setrlimit(resource.RLIMIT_FSIZE, (1024, 1024))


class MissingResidues(CliTest):
    def test_a_folder_that_is_away_stops_the_test(self):
        self.run_program("--prp", 9973, "--proof-dir", "usb/points", "--iters", 9000)
        (self.folder / "usb").rename(self.folder / "away")
        for flags in [], ["--proof-dir", "usb/points"], ["--proof-dir", "elsewhere"]:
            self.assertRegex(self.run_program("--prp", 9973, *flags, code=1)[1],
                             r"(usb/points|elsewhere)/M9973.points is missing")
        self.assertEqual({"usb", "elsewhere", "results.txt"} & set(self.files()), set())
        (self.folder / "away").rename(self.folder / "usb")
        self.run_program("--prp", 9973)
        self.assert_proven(3, 9973)

    def copy_of_the_checkpoint_alone(self):
        self.run_program("--prp", P, "--iters", 2000)
        checkpoint = self.read(f"M{P}.prp.ckpt")
        self.setUp()
        self.write(f"M{P}.prp.ckpt", checkpoint)

    def test_a_checkpoint_alone_does_not_go_on(self):
        self.copy_of_the_checkpoint_alone()
        self.assertIn(f"M{P}.points is missing", self.run_program("--prp", P, code=1)[1])
        self.assertNotIn("results.txt", self.files())

    def test_the_user_may_give_the_proof_up(self):
        self.copy_of_the_checkpoint_alone()
        self.run_program("--prp", P, "--proof-power", 0)
        self.assertEqual([(r["res64"], "proof" in r) for r in self.results()],
                         [(reference.prp_res64(P), False)])

    def test_or_have_the_residues_computed_again(self):
        self.copy_of_the_checkpoint_alone()
        (self.folder / f"M{P}.points").mkdir()
        self.assertIn("lacks 3 of the proof's residues", self.run_program("--prp", P)[1])
        self.assert_proven(2)

    def test_missing_and_damaged_residues_are_computed_again(self):
        self.run_program("--prp", P, "--iters", 2000, "--proof-power", 5)
        (self.folder / f"M{P}.points/69").unlink()
        self.write(f"M{P}.points/1104", self.read(f"M{P}.points/1104")[:-1])
        self.assertIn("1104 is damaged", self.run_program("--prp", P)[1])
        self.assert_proven(5)

    def test_so_are_those_that_prpll_did_not_leave(self):
        self.write(f"{P}-000001200.prp", reference.prpll_save(P, 1200))
        self.assertIn("at iteration 1200", self.run_program("--prp", P, "--iters", 1300)[0])
        self.run_program("--prp", P)
        self.assert_proven(2)

    def test_and_a_wrong_one_with_a_right_checksum(self):
        self.write(f"{P}-000001200.prp", reference.prpll_save(P, 1200))
        for k, value in (552, reference.x(P, 552)), (1104, 77):
            self.write(f"{P}/proof/{k}", reference.prpll_data(P, value))
        self.assertIn("All are computed again", self.run_program("--prp", P)[1])
        self.assert_proven(2)

    def test_a_lost_plan_costs_no_power(self):
        self.run_program("--prp", P, "--iters", 2000, "--proof-power", 5)
        self.write(f"M{P}.prp.plan", "")
        self.run_program("--prp", P)
        self.assert_proven(5)

    def test_a_waiting_queue_goes_on_when_the_folder_is_back(self):
        self.run_program("--prp", P, "--proof-dir", "usb", "--iters", 2000)
        shutil.move(self.folder / "usb", self.folder / "away")
        self.write("worktodo.txt", f"PRP={P}\n")
        process = self.start("--json", "--wait")
        self.next_warning(process, "is missing")
        shutil.move(self.folder / "away", self.folder / "usb")
        self.next_event(process, "proof")
        process.terminate()
        self.assertEqual(process.wait(), 0)
        self.assert_proven(2)


class LackOfRoom(CliTest):
    program = "lehmer_faulty"

    def test_a_run_that_can_write_nothing_costs_no_residue(self):
        self.run_program("--prp", 9973, "--proof-power", 5, "--iters", 4900)
        self.run_program("--prp", 9973, "--iters", 5100, code=1, preexec_fn=limit_file_size)
        self.run_program("--prp", 9973)
        self.assert_proven(5, 9973)

    def test_the_test_waits_for_room(self):
        full = self.switch("FAULT_FULL")
        self.run_program("--prp", P, "--proof-power", 5, "--iters", 100)
        full.touch()
        process = self.start("--json", "--prp", P)
        self.next_warning(process, "waits until")
        full.unlink()
        self.assertNotIn("computed again", process.communicate()[1])
        self.assert_proven(5)

    def test_workers_share_the_room(self):
        exponents = [9941, 9949, 9967, 9973]
        self.write("worktodo.txt", "".join(f"PRP={p}\n" for p in exponents))
        self.environment = {"FAULT_ROOM": str(230 * 4096)}  # a proof of power 7 has 143 files
        self.assertEqual(self.run_program("--workers", 4, "--proof-power", 7)[1], "")
        # The last to start has what the others leave.
        self.assertEqual(sorted(r["exponent"] for r in self.results() if r["proof"]["power"] >= 4),
                         exponents)

    def test_a_paused_test_keeps_its_room(self):
        self.environment = {"FAULT_ROOM": str(230 * 4096)}
        plans = [self.events("--prp", p, "--proof-power", 7, "--iters", 1, kind="proof-plan")[0]
                 for p in (9967, 9973)]
        self.assertEqual([plan["power"] for plan in plans], [7, 2])

    def test_without_room_for_any_proof_the_test_does_not_start(self):
        self.environment = {"FAULT_ROOM": str(10 * 4096)}
        self.assertIn("no room for a proof", self.run_program("--prp", P, code=1)[1])
        self.run_program("--prp", P, "--proof-power", 0)


class ClosedStreams(CliTest):
    def test_messages_reach_no_file_but_the_log(self):
        for streams in (0, 1, 2), (1,), (2,):
            self.setUp()
            self.write("worktodo.txt", "PRP=9973\nbad line\n")
            self.run_program("-x", 10, preexec_fn=lambda closed=streams: list(map(os.close, closed)))
            self.assertEqual(self.read("lehmer.lock"), b"")
            self.assertEqual([line for line in self.read("lehmer.log").splitlines()
                              if not line[:4].isdigit()], [])
            self.assert_proven(3, 9973)


if __name__ == "__main__":
    unittest.main()
