"""Known residues and whole tests on a real GPU. The whole file is skipped without one."""
import hashlib
import json
import signal

from harness import CliTest, known_factors, main_with_gpu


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

    def test_proofs_are_byte_for_byte_those_of_prpll(self):
        for p, power, res64, md5 in (
                (900001, 4, "53402ECFE98DC0E4", "3d8257aa95d8706fc297aef3a724cd56"),
                (859433, 3, "0000000000000001", "4cc854ed8620fd48b135e1b2d856de33")):
            self.run_program("--prp", p, "--proof-power", power)
            result, name = self.results()[-1], f"proof/{p}-{power}.proof"
            self.assertEqual((result["res64"], result["error-code"]), (res64, "00000000"))
            self.assertNotEqual(result["shift-count"], 0)
            self.assertEqual(hashlib.md5(self.read(name)).hexdigest(), md5)
            self.run_program("--verify", name)
            altered = bytearray(self.read(name))
            altered[len(altered) // 2] ^= 16
            self.write(name, altered)
            self.run_program("--verify", name, code=9)

    def test_prp_residues_on_each_engine(self):
        for engine in "fused", "cufft", "ntt":
            for p, k, res64 in ((136279841, 2000, "05d6515c416b83e2"),
                                (136279841, 10000, "52316d51aa52e6b7"),
                                (332220523, 2000, "2e6ef4252f3fda78")):
                (stop,) = self.events("--prp", p, "--iters", k, "--engine", engine, kind="stop")
                self.assertEqual(stop["res64"], res64)
            self.setUp()
        self.assertIn("9819d4eecd27a260", self.run_program("--prp", 1023472049, "--iters", 1000)[0])
        for p, res64 in (100003, "1cf45e9503c71fd6"), (110527, "e95075f756dd7beb"):
            self.assertIn(res64, self.run_program("--prp", p)[0])

    def test_a_prp_test_that_prpll_began(self):
        self.copy_in("900001-000100000.prp")
        out, _ = self.run_program("--prp", 900001)
        self.assertRegex(out, r"(?s)Resuming M900001 at iteration 100000.*53402ecfe98dc0e4")

    def test_every_large_factor_is_found_at_its_least_bounds(self):
        running = []
        for self.environment in {}, {"LEHMER_LIMITS": "geforce"}:
            for p, factors, b1, b2 in known_factors(least=100_000):
                self.setUp()
                process = self.start("--json", "--pm1", p, "--b1", b1, "--b2", b2)
                # The next starts once this has left the GPU for its GCD.
                while "on the CPU" not in self.next_event(process, "notice")["message"]:
                    pass
                running.append((process, factors))
        print("Waiting for the GCDs", flush=True)
        for process, factors in running:
            result = self.next_event(process, "result")
            print(result, flush=True)
            self.assertLessEqual(set(factors), set(result["factors"].split(",")))
            self.assertEqual(result["error-code"], "00000000")

    def test_memtest(self):
        patterns = self.events("-memtest", 6, 1, kind="memory-test")
        self.assertEqual([(p["rounds"], p["wrong-words"]) for p in patterns], [(10000, 0)] * 5)

    def test_the_short_self_test(self):
        for engine in "fused", "cufft", "ntt":
            self.assertIn("20 passed, 0 failed\n", self.run_program("-r", "--engine", engine)[0])


if __name__ == "__main__":
    main_with_gpu()
