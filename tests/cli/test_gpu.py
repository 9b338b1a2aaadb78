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

    def test_the_short_self_test(self):
        self.assertIn("20 passed, 0 failed\n", self.run_program("-r")[0])


if __name__ == "__main__":
    main_with_gpu()
