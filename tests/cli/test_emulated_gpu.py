"""The GPU paths of the program, on the emulator."""
import signal
import subprocess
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

    def test_a_checkpoint_moves_to_and_from_the_integer_engine(self):
        for k, engine in (20, "fused"), (40, "ntt"), (60, "cufft"), (80, "ntt"), (100, "gmp"):
            length = [] if engine == "gmp" else ["-f", "2K"]
            out, _ = self.run_program(30011, "--iters", k, "--engine", engine, *length)
            resumed = f"Resuming M30011 at iteration {k - 20} " if k > 20 else ""
            self.assertRegex(out, f"(?s){resumed}.*{engine} engine.*{res64(30011, k)}")

    def test_cufftbench_stores_the_table_that_later_runs_use(self):
        timings = self.events("-cufftbench", 1, 1, 1, kind="timing")
        self.assertEqual([t["fft-length"] for t in timings], [32, 64, 128, 256, 512, 1024])
        self.assertIn("cufft\t1024\t", (self.cache / "lehmer/Emulated-GPU.tsv").read_text())
        self.assertNotIn("Timing a few", self.run_program("--engine", "cufft", 127)[0])

    def test_threadbench_times_the_lengths_and_says_so(self):
        out, _ = self.run_program("-threadbench", 0, 1, 1, 0)
        self.assertRegex(out, r"(?s)no block sizes to tune.*cufft +1K")

    def test_the_lengths_of_cudalucas_are_used(self):
        self.write("Emulated GPU fft.txt", "Device              Emulated GPU\r\n\r\n"
                   "  fft    max exp  ms/iter\r\n    2  43633  0.1\r\n    7  150000  0.2\r\n"
                   "    8  169409  0.3\r\n")
        self.write("Emulated GPU threads.txt", "    7  256  128    1.25000\n")
        out, _ = self.run_program("--engine", "cufft", 90001, "--iters", 2)
        self.assertIn("FFT length 7K", out)
        self.assertIn("No effect on the cufft engine: Emulated GPU threads.txt.", out)

    def test_a_line_may_wish_for_a_length(self):
        self.write("worktodo.txt", "Test=N/A,FFT2=96,521\nTest=607,4320K\nTest=1279\n")
        out, _ = self.run_program("-f", 64)
        self.assertEqual([r.get("fft-length") for r in self.results()], [96, None, 64])
        self.assertIn("Choosing another length, because the FFT length 4320K has more words", out)

    def test_keys_change_the_length_of_a_running_test(self):
        process = self.start("--json", "-k", "-x", 20, "--engine", "cufft", "-f", "2K", 30011,
                             stdin=subprocess.PIPE)
        lengths = [self.next_event(process, "start")["fft-length"]]
        for key in "Ff":
            print(key, file=process.stdin, flush=True)
            lengths.append(self.next_event(process, "start")["fft-length"])
        report = self.next_event(process, "progress")
        self.assertEqual(report["res64"], res64(30011, report["iteration"]))
        self.assertGreater(lengths[1], 2048)
        self.assertEqual(lengths[::2], [2048, 2048])

    def test_a_key_does_not_choose_a_length_whose_words_are_too_narrow(self):
        process = self.start("--json", "-k", "--engine", "fused", "-f", "4K", 30011,
                             stdin=subprocess.PIPE)
        self.next_event(process, "start")
        print("F", file=process.stdin, flush=True)
        self.next_event(process, "notice", message="No longer length is safe for M30011.")

    def test_auto_times_every_engine_once_and_takes_the_fastest(self):
        (start,) = self.events(43003, "--iters", 2, kind="start")
        table = (self.cache / "lehmer/Emulated-GPU.tsv").read_text()
        rows = [line.split("\t") for line in table.splitlines()[3:]]
        self.assertEqual({row[0] for row in rows}, {"fused", "ntt", "cufft"})
        self.assertEqual([start["engine"], str(start["fft-length"])],
                         min(rows, key=lambda row: float(row[2]))[:2])
        self.assertNotIn("Timing a few", self.run_program(43003, "--iters", 4)[0])

    def test_the_round_off_limit_applies(self):
        _, err = self.run_program("-e", 1, "--engine", "cufft", "-f", 64, 1399, "--iters", 50)
        self.assertIn("with a longer FFT", err)

    def test_a_broken_card_does_not_stop_the_others(self):
        self.environment = {"EMULATE_BROKEN_GPU": "1"}
        for devices, code in ("all", 6), ("1,0", 6), ("0,5", 3):
            self.write("worktodo.txt", "".join(f"Test={p}\n" for p in (521, 607, 613, 617)))
            _, err = self.run_program("-d", devices, "-f", 64, code=code)
            self.assertRegex(err, r"worker \d \(GPU [15]\) (stops|gives up)")
            self.assertEqual(sorted(r["exponent"] for r in self.results()), [521, 607, 613, 617])
            (self.folder / "results.txt").unlink()

    def test_memtest_takes_what_is_free_and_can_be_stopped(self):
        process = self.start("--json", "-memtest", 1000, 1)
        self.assertIn("Testing 50 MiB", self.next_event(process, "notice")["message"])
        process.send_signal(signal.SIGINT)
        self.assertEqual(self.next_event(process, "memory-test")["wrong-words"], 0)
        self.assertIn("before the end", self.next_event(process, "notice")["message"])
        self.assertEqual(process.wait(), 0)

    def test_bench_compares_engines(self):
        rows = self.events("--bench", "--compare", "-f", 64, 1279, kind="bench")
        self.assertEqual([(r["engine"], r["fft-length"]) for r in rows], [("cufft", 64), ("gmp", 0)])
        for row in rows:
            self.assertAlmostEqual(row["test-seconds"], row["us-per-iteration"] * 1277e-6)

    def test_a_report_names_the_card_and_gives_every_engine_the_same_residue(self):
        out, _ = self.run_program("--bench", "--compare", "--report", "-f", 64, 1279)
        self.assertRegex(out, r"\n\*\*lehmer [\d.]+ on Emulated GPU\*\*\n")
        self.assertIn("core 1500 MHz, memory 7000 MHz\n- CUDA 13.0", out)
        rows = [line.split(" | ") for line in out.splitlines() if line.startswith("| 1279 ")]
        self.assertEqual([row[1] for row in rows], ["cufft", "gmp"])
        self.assertRegex(rows[0][-1], r"^[0-9a-f]{16} \|$")
        self.assertEqual(rows[0][-1], rows[1][-1])

    def test_geforce_limits_leave_the_integer_engine_and_keep_their_own_timings(self):
        self.environment = {"LEHMER_LIMITS": "geforce"}
        out, _ = self.run_program(30011, "--iters", 20)
        self.assertRegex(out, f"(?s)within GeForce limits.*ntt engine.*{res64(30011, 20)}")
        out, _ = self.run_program("-cufftbench", 2, 2, 1)
        self.assertIn("Emulated-GPU-within-GeForce-limits.tsv", out)
        self.assertNotIn("fused", out)
        self.assertIn("needs FP64", self.run_program(30011, "--engine", "fused", code=2)[1])
        self.environment = {"LEHMER_LIMITS": "gforce"}
        self.assertIn("can only be geforce", self.run_program(30011, code=2)[1])

    def test_the_card_is_shown_with_its_bus_id(self):
        self.assertEqual(self.events("-info", kind="device")[0]["pci-bus-id"], "00000000:3B:00.0")
        self.assertIn("on Emulated GPU (PCI 00000000:3B:00.0): cufft",
                      self.run_program(1279, "-f", 64, "--iters", 1)[0])

    def test_a_driver_or_card_that_will_not_do_says_what_to_install(self):
        driver = "nstall NVIDIA's driver for CUDA 13.0 or later"
        for setup, message in [
            ("no-driver", f"there is no NVIDIA driver: i{driver}"),
            ("old-driver", f"supports only CUDA 12.2: i{driver}"),
            ("new-ptx", f"I{driver}"),
            ("old-card", "(sm_70) is too old for CUDA 13.0: install CUDA Toolkit 12.9"),
            ("no-code", "no code for the card: install a release package"),
        ]:
            with self.subTest(setup):
                self.environment = {"EMULATE_SETUP": setup}
                self.assertIn(message, self.run_program("-d", 0, "-f", 64, 1279, code=3)[1])

    def test_info_lists_the_card(self):
        self.assertEqual(self.events("-info", kind="device")[0]["name"], "Emulated GPU")
        self.assertIn("this machine has 1", self.run_program("-d", 1, 127, code=3)[1])


if __name__ == "__main__":
    unittest.main()
