"""A card and its driver, but no cuFFT: what a download finds on most machines."""
import unittest

from harness import CliTest, res64

REMEDY = "needs NVIDIA's cuFFT for CUDA 13, which docs/install.md says how to install (no such file)"


class WithoutCufft(CliTest):
    program = "lehmer_emulated"
    environment = {"EMULATE_SETUP": "no-cufft"}

    def test_tuning_says_what_it_leaves_out(self):
        self.assertIn(REMEDY, self.run_program("-cufftbench", 1, 1, 1)[0])

    def test_the_other_engines_are_chosen_from_and_paranoid_needs_no_more(self):
        out, err = self.run_program(30011, "--paranoid", "--iters", 3)
        self.assertRegex(out, f"(?s)(fused|ntt) engine.*every iteration twice.*{res64(30011, 3)}")
        self.assertNotIn("cufft", out + err)

    def test_what_only_it_can_do_says_what_to_install(self):
        for flags in [(30011, "--engine", "cufft"), (30011, "-f", 1920),
                      ("-cufftbench", 1, 1, 1, "--engine", "cufft")]:
            with self.subTest(flags):
                self.assertIn(REMEDY, self.run_program(*flags, code=2)[1])
        self.assertIn("no cuFFT", self.run_program("-info", "--status")[0])

    def test_a_checkpoint_of_that_engine_resumes_on_another(self):
        self.environment = {}
        self.assertIn("cufft engine", self.run_program(30011, "-f", 1920, "--iters", 2)[0])
        del self.environment
        (stop,) = self.events(30011, "--engine", "fused", "-f", "2K", "--iters", 4, kind="stop")
        self.assertEqual(stop["res64"], res64(30011, 4))


if __name__ == "__main__":
    unittest.main()
