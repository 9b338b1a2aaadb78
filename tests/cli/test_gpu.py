"""Known residues and whole tests on a real GPU. The whole file is skipped without one."""
import json
import signal

from harness import CliTest, main_with_gpu


class Gpu(CliTest):
    environment = {}

    def test_six_bits_a_word(self):
        for shift in ["--shift", 0], []:
            (stop,) = self.events("-f", "4096K", 26077459, "--iters", 20000, *shift, kind="stop",
                                  program="CUDALucas")
            self.assertEqual((stop["res64"], stop["fft-length"]), ("e6bc34f01d4f1adf", 4 << 20))
            (self.folder / stop["checkpoint"]).unlink()

    def test_a_signal_and_a_resume_at_another_length(self):
        process = self.start("--json", "-f", "64K", 900001)
        while json.loads(process.stdout.readline())["event"] != "progress":
            pass
        process.send_signal(signal.SIGINT)
        self.assertEqual(json.loads(process.stdout.readlines()[-1])["event"], "stop")
        out, _ = self.run_program("-f", "48K", 900001)
        self.assertRegex(out, r"(?s)Resuming.*48K.*M\( 900001 \)C, 0x8c6fae75dd351dd8")

    def test_primes(self):
        for p in 756839, 1257787:
            self.assertIn(f"M( {p} )P", self.run_program(p)[0])

    def test_a_billion_bits(self):
        # From the self-test of Mlucas 21.
        self.assertIn("960ce3d7029bdb70", self.run_program(1023472049, "--iters", 100)[0])

    def test_a_queue_of_tests_that_other_programs_began(self):
        self.copy_in("c216091", "c216103", "900001-000100000.ll")
        self.write("worktodo.txt", "Test=900001\nDoubleCheck=216091\nDoubleCheck=216103,60,1\n")
        out, _ = self.run_program("-d", "all", "--workers", 2)
        self.assertEqual(out.count("Resuming"), 3)
        self.assertEqual({r["exponent"]: r.get("res64", r["status"]) for r in self.results()},
                         {216091: "P", 216103: "D27223D7DBF3FEBF", 900001: "8C6FAE75DD351DD8"})

    def test_memtest(self):
        patterns = self.events("-memtest", 6, 1, kind="memory-test")
        self.assertEqual([(p["rounds"], p["wrong-words"]) for p in patterns], [(10000, 0)] * 5)

    def test_the_short_self_test(self):
        for engine in "fused", "cufft":
            self.assertIn("20 passed, 0 failed\n", self.run_program("-r", "--engine", engine)[0])


if __name__ == "__main__":
    main_with_gpu()
