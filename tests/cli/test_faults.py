"""Disks that fail, checkpoints that lie, and GPUs that go away."""
import json
import resource
import unittest
import zlib

from harness import CliTest, lucas_lehmer, res64

P = 2207


def jacobi(a, n):
    sign = 1
    while a := a % n:
        while a % 2 == 0:
            a //= 2
            sign *= -1 if n % 8 in (3, 5) else 1
        sign *= -1 if a % 4 == n % 4 == 3 else 1
        a, n = n, a
    return sign if n == 1 else 0


def wrong_residue(k):
    """One that fails the Jacobi check at iteration k."""
    s = lucas_lehmer(P, k)
    while jacobi(s * s - 4, 2**P - 1) != 1:
        s += 1
    return s


def sealed(data):
    return data + zlib.crc32(data).to_bytes(4, "little")


def checkpoint(k, s):
    header = {"test": "LL", "exponent": P, "iteration": k, "shift": 0, "res64": f"{s % 2**64:016x}",
              "seconds": 1, "min-fft-length": 0, "errors": {}}
    data = f"lehmer-checkpoint 1\n{json.dumps(header)}\n".encode() + s.to_bytes(-(-P // 8), "little")
    return sealed(data)


class Faults(CliTest):
    def assert_right_result(self, error_code):
        self.assertEqual([(r["res64"].lower(), r["error-code"]) for r in self.results()],
                         [(res64(P, P - 2), error_code)])


class Checkpoints(Faults):
    program = "lehmer_faulty"

    def test_one_that_fails_jacobi_gives_way_to_the_one_before(self):
        self.write(f"M{P}.ll.ckpt", checkpoint(2000, wrong_residue(2000)))
        self.write(f"M{P}.ll.ckpt.old", checkpoint(1000, lucas_lehmer(P, 1000)))
        _, err = self.run_program(P)
        self.assertIn("failed Jacobi check by iteration 2000; going back to iteration 1000", err)
        self.assert_right_result("00000010")

    def test_another_programs_that_fails_jacobi_is_set_aside(self):
        data = wrong_residue(2000).to_bytes(-(-P // 32) * 4, "little")
        self.write(f"{P}-000002000.ll",
                   f"OWL LL 1 E={P} k=2000 CRC={zlib.crc32(data)}\n".encode() + data)
        self.assertIn("going back to iteration 0", self.run_program(P)[1])
        self.assertIn(f"{P}-000002000.ll.bad", self.files())
        self.assert_right_result("00000010")

    def test_a_zero_at_the_end_is_not_taken_on_trust(self):
        self.write(f"M{P}.ll.ckpt", checkpoint(P - 2, 0))
        self.run_program(P)
        self.assert_right_result("00004000")

    def test_the_last_that_passed_jacobi_is_kept(self):
        self.run_program(44497, "--iters", 100)
        process = self.start("--json", "-c", 10**6, 44497)
        self.next_event(process, "jacobi", iteration=100)
        process.terminate()
        process.communicate()
        for name in "M44497.ll.ckpt", "M44497.ll.ckpt.old":
            self.write(name, "")
        self.assertIn("at iteration 100 ", self.run_program(44497, "--iters", 101)[0])

    def test_a_prime_leaves_what_confirms_it(self):
        self.run_program(2203, "-c", 1000)
        for name, iteration in ("M2203.ll.prime", 2200), ("M2203.ll.prime.old", 2000):
            self.write("M2203.ll.ckpt", self.read(name))
            self.assertRegex(self.run_program(2203)[0],
                             rf"(?s)at iteration {iteration} .*M\( 2203 \)P")
        self.assertIn("Testing M2203", self.run_program(2203)[0])

    def test_a_queue_goes_on_during_the_last_jacobi_check(self):
        big = 7000003  # its check takes seconds
        self.run_program(big, "--iters", 26)
        magic, header, rest = self.read(f"M{big}.ll.ckpt").split(b"\n", 2)
        finished = json.dumps({**json.loads(header), "iteration": big - 2}).encode()
        self.write(f"M{big}.ll.ckpt", sealed(b"\n".join([magic, finished, rest[:-4]])))
        self.write("worktodo.txt", f"Test={big}\nTest={P}\n")
        out, _ = self.run_program()
        self.assertLess(out.index(f"Testing M{P}"), out.index(f"M( {big} )C"))
        self.assertEqual(sorted(r["exponent"] for r in self.results()), [P, big])
        self.assertEqual(self.read("worktodo.txt"), b"")

    def test_paranoid(self):
        self.write("CUDALucas.ini", "Paranoid=1\n")
        self.assertIn("every iteration twice", self.run_program(P, "--iters", 5)[0])
        self.write("CUDALucas.ini", "")
        self.assertIn("every iteration twice", self.run_program(P, "--paranoid")[0])
        self.assert_right_result("00000000")


class Disks(Faults):
    program = "lehmer_faulty"

    def test_the_older_save_survives_and_the_result_waits(self):
        for fault, cause in ("FAULT_FULL", "No space left"), ("FAULT_FROZEN", "Read-only"):
            self.setUp()
            switch = self.switch(fault)
            self.write("results.txt", "")
            self.run_program(P, "--iters", 500)
            before = self.read(f"M{P}.ll.ckpt")
            switch.touch()
            process = self.start("--json", "-c", 1000, P)
            self.assertRegex(self.next_warning(process, "was not saved"), cause)
            self.assertIn(res64(P, P - 2).upper(), self.next_warning(process, "Trying again"))
            self.assertEqual((self.read(f"M{P}.ll.ckpt"), self.read("results.txt")), (before, b""))
            switch.unlink()
            self.assertIn("recorded now", process.stdout.read())
            self.assertEqual(process.wait(), 0)
            self.assert_right_result("00000000")

    def test_a_queue_outlasts_a_disk_that_fails_in_the_middle(self):
        for fault in "FAULT_FULL", "FAULT_FROZEN":
            self.setUp()
            switch = self.switch(fault)
            self.write("worktodo.txt", f"Test={P}\n")
            self.write("results.txt.lck", "")  # holds it up before the result
            process = self.start("--json")
            self.next_event(process, "result")
            switch.touch()
            (self.folder / "results.txt.lck").unlink()
            self.next_warning(process, "Trying again")
            switch.unlink()
            self.assertEqual(process.wait(), 0)
            self.assert_right_result("00000000")
            self.assertEqual(self.read("worktodo.txt"), b"")

    def test_the_evidence_of_a_prime_waits_too(self):
        switch = self.switch("FAULT_FULL")
        switch.touch()
        process = self.start("--json", 2203)
        self.next_warning(process, "Trying again")
        switch.unlink()
        self.assertEqual(process.wait(), 0)
        self.assertIn("M2203.ll.prime", self.files())

    def test_a_damaged_checkpoint_on_a_read_only_disk(self):
        self.write(f"M{P}.ll.ckpt", "")
        self.write(f"M{P}.ll.ckpt.old", checkpoint(1000, lucas_lehmer(P, 1000)))
        self.switch("FAULT_FROZEN").touch()
        self.assertEqual(self.next_event(self.start("--json", P), "start")["iteration"], 1000)

    def test_a_limit_on_file_sizes_does_not_kill(self):
        _, err = self.run_program(
            9973, "--iters", 5, code=1,
            preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (1000, 1000)))
        self.assertIn("File too large", err)


class Devices(Faults):
    program = "lehmer_emulated"
    arguments = "--engine", "cufft", "-f", 128, "-c", 100

    def test_a_failed_call_is_tried_again(self):
        self.environment = {"EMULATE_GPU_FAULT": "refused:40"}
        self.assertIn("a failure of the GPU", self.run_program(P, *self.arguments)[1])
        self.assert_right_result("00008000")

    def test_the_call_for_a_restart_outranks_an_earlier_failure(self):
        self.write("worktodo.txt", f"Test=2203\nTest={P}\n")
        self.write("M2203.ll.ckpt", "junk")
        self.environment = {"EMULATE_GPU_FAULT": "lost:60"}
        self.run_program(*self.arguments, "--workers", 2, code=8)

    def test_a_lost_or_hung_card_asks_for_a_restart(self):
        for fault, cause in ("lost:60", "the GPU is lost"), ("hang:60", "not answered for 2 s"):
            self.setUp()
            self.write("worktodo.txt", f"Test={P}\n")
            self.environment = {"EMULATE_GPU_FAULT": fault}
            _, err = self.run_program(*self.arguments, "--gpu-timeout", 2, code=8)
            self.assertIn(cause, err)
            self.environment = {}
            self.assertIn("Resuming", self.run_program("--engine", "gmp")[0])
            self.assert_right_result("00008000")


if __name__ == "__main__":
    unittest.main()
