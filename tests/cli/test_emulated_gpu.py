"""The GPU paths of the program, on the emulator."""
import unittest

from harness import CliTest, res64


class EmulatedGpu(CliTest):
    program = "lehmer_emulated"

    def test_a_checkpoint_moves_between_lengths_and_engines(self):
        for k, engine in [(100, "-f 128"), (200, "--engine gmp"), (300, "-f 480")]:
            (stop,) = self.events(2207, "--iters", k, *engine.split(), kind="stop")
            self.assertEqual(stop["res64"], res64(2207, k))
        self.run_program(2207, "-f", 160)
        (result,) = self.results()
        self.assertEqual((result["res64"].lower(), result["fft-length"]), (res64(2207, 2205), 160))

    def test_cufftbench_stores_the_table_that_later_runs_use(self):
        timings = self.events("-cufftbench", 1, 1, 1, kind="timing")
        self.assertEqual([t["fft-length"] for t in timings], [32, 64, 128, 256, 512, 1024])
        self.assertIn("cufft\t1024\t", (self.cache / "lehmer/Emulated-GPU.tsv").read_text())
        self.assertNotIn("Timing a few", self.run_program("--engine", "cufft", 127)[0])

    def test_bench_compares_engines(self):
        rows = self.events("--bench", "--compare", "-f", 64, 1279, kind="bench")
        self.assertEqual([(r["engine"], r["fft-length"]) for r in rows], [("cufft", 64), ("gmp", 0)])
        for row in rows:
            self.assertAlmostEqual(row["test-seconds"], row["us-per-iteration"] * 1277e-6)

    def test_info_lists_the_card(self):
        self.assertEqual(self.events("-info", kind="device")[0]["name"], "Emulated GPU")
        self.assertIn("this machine has 1", self.run_program("-d", 1, 127, code=3)[1])


if __name__ == "__main__":
    unittest.main()
