"""Folders that CUDALucas or PRPLL left, and the files that AutoPrimeNet reads. On the CPU engine."""
import os
import pty
import struct
import termios
import unittest

from harness import AID, DATA, SLOW, CliTest, res64

# The settings that CUDALucas comes with.
INI = """WorkFile=worktodo.txt
ResultsFile=results.txt
SaveAllCheckpoints=0
SaveFolder=savefiles
DeviceNumber=0
PrintDeviceInfo=1
ErrorIterations=100
ReportIterations=10000
CheckpointIterations=100000
Polite=0
PoliteValue=50
BigCarry=0
ErrorReset=85
Interactive=1
RoundoffTest=0
OutputHInterval=19
OutputHeader=| Date | Test |
OutputString=|  %M %D  %h%m%s  | %P %i  %r  | %f  %x5 %q4 %c2s  | %T%d2%%  |
Threads=256 128
FFTLength=0""".replace("\n", "\r\n")


class DropIn(CliTest):
    def test_a_folder_with_tests_half_done(self):
        self.copy_in("c216091", "c216103")
        self.write("CUDALucas.ini", INI)
        self.write("worktodo.txt", f"DoubleCheck={AID},216103,60,1\nTest=216091\n")
        out, err = self.run_program("--workers", 2, program="CUDALucas")
        self.assertEqual({r["exponent"]: (r["status"], r.get("res64"), r.get("aid"))
                          for r in self.results()},
                         {216091: ("P", None, None), 216103: ("C", "D27223D7DBF3FEBF", AID)})
        self.assertNotIn(b"CUDALucas", self.read("results.txt"))
        self.assertIn("Resuming M216103 at iteration 200000", out)
        self.assertRegex(out, r"(?s)GMP.*\| Date \| Test \|.*M216103    210000  0x.* 97\.17%  \|")
        self.assertEqual([line for line in out.splitlines() if "effect" in line],
                         ["No effect on the gmp engine: ErrorIterations, BigCarry, RoundoffTest, "
                          "Threads."])
        self.assertEqual((err, [name for name in self.files() if "216" in name]),
                         ("", ["M216091.ll.prime", "M216091.ll.prime.old", "c216091"]))
        self.assertTrue(self.read("c216091") == (DATA / "c216091").read_bytes())

    def test_prplls_save_file(self):
        p, name = 900001, "900001-000100000.ll"
        saved = (DATA / name).read_bytes()
        s = int.from_bytes(saved.split(b"\n", 1)[1][4:], "little")
        high, low = divmod(s * s - 2, 2**p)
        (self.folder / "ll-900001").mkdir()
        self.write(f"ll-900001/{name}", saved)
        (stop,) = self.events(p, "--iters", 100001, kind="stop")
        self.assertEqual(int(stop["res64"], 16), (high + low) % (2**p - 1) % 2**64)
        self.assertTrue(self.read(f"ll-900001/{name}") == saved)

    def test_the_other_programs_file_outlives_a_failed_save(self):
        self.copy_in("c216103")
        self.write("worktodo.txt", "Test=216103\n")
        (self.folder / "M216103.ll.ckpt.new").mkdir()
        process = self.start("--json", "-c", 10, "-x", 50)
        self.next_event(process, "progress")
        process.terminate()
        self.assertIn("could not be saved", process.communicate()[1])
        self.assertTrue(self.read("c216103") == (DATA / "c216103").read_bytes())

    def test_a_damaged_file_is_not_a_reason_to_start_again(self):
        self.write("c2207", "junk")
        self.write("worktodo.txt", "Test=2207\nTest=521\n")
        self.assertIn("c2207: it is not 316 bytes long", self.run_program(code=5)[1])
        self.assertEqual((self.read("c2207"), self.read("worktodo.txt")), (b"junk", b"Test=2207\n"))

    def test_every_checkpoint_is_kept_and_can_be_resumed(self):
        self.run_program("-s", "my/keep", "-c", 100, "--iters", 1000, 2207)
        keep = self.folder / "my/keep"
        self.assertEqual({file.name for file in keep.iterdir()},
                         {f"s2207.{k}.{res64(2207, k)}" for k in range(100, 1001, 100)})
        for k, resumed_at in (1000, 1000), (300, 1500):  # the furthest state wins
            if k == 1000:
                (self.folder / "M2207.ll.ckpt").unlink()
            (keep / f"s2207.{k}.{res64(2207, k)}").rename(self.folder / "t2207")
            out, _ = self.run_program(2207, "--iters", 1500)
            self.assertIn(f"Resuming M2207 at iteration {resumed_at}", out)
            self.assertIn(res64(2207, 1500), out)

    def stopped_run(self, *arguments):
        process = self.start("--json", "-x", 10, *arguments)
        self.next_event(process, "progress")
        process.terminate()
        stop = self.next_event(process, "stop")
        self.assertEqual(process.wait(), 0)
        return stop

    def test_progress_for_autoprimenets_cudalucas_mode(self):
        self.write("worktodo.txt", f"Test={SLOW}\n")
        stop = self.stopped_run()
        saved = self.read(f"c{SLOW}")
        p, length, j, shift, *_, magic, _ = struct.unpack("<10I", saved[(SLOW + 31) // 32 * 4:])
        self.assertEqual((p, length, j, magic), (SLOW, 65536, stop["iteration"] + 1, 0))
        value = int.from_bytes(saved[:-40], "little")
        self.assertEqual((value << p | value) >> shift & 2**64 - 1, int(stop["res64"], 16))

    def test_progress_for_its_prpll_mode(self):
        self.write("worktodo.txt", "Test=127\n")
        self.write("worktodo-1.txt", f"Test=521\nTest={SLOW}\n")
        self.write("CUDALucas.ini", "ReportIterations=9\n")
        process = self.start("--json", "--worker", 1)
        self.next_event(process, "progress", exponent=SLOW)
        process.terminate()
        k = self.next_event(process, "stop")["iteration"]
        self.assertRegex(self.read(f"lehmer-{SLOW}/{SLOW}-{k:09}.ll").decode(),
                         rf"\AOWL LL 13 N=1\*2\^{SLOW}-1 k={k} time=\d+\.\d+\n\Z")
        self.assertEqual([r["exponent"] for r in self.results("results-1.txt")], [521])
        self.assertIn(f"iteration {k}", self.read("gpuowl-1.log").decode())
        self.assertNotIn(f"c{SLOW}", self.files())

    def test_flags_without_effect_get_one_line(self):
        out, err = self.run_program(*"-threads 256 128 -polite 50 -e 35 -k -i no.ini 521".split())
        self.assertIn("No effect on the gmp engine: -threads, -e, -polite.\n", out)
        self.assertIn("there is no no.ini", err)

    def test_keys_need_no_enter_and_the_terminal_is_put_back(self):
        keyboard, terminal = pty.openpty()
        self.addCleanup(os.close, keyboard)
        self.addCleanup(os.close, terminal)
        before = termios.tcgetattr(terminal)
        process = self.start("--json", "-k", "-x", 1_000_000, SLOW, stdin=terminal)
        self.wait_until(lambda: termios.tcgetattr(terminal) != before)
        os.write(keyboard, b"y" * 14)
        self.next_event(process, "notice", message="ReportIterations=20")
        self.assertEqual(self.next_event(process, "progress")["iteration"] % 10, 0)
        process.terminate()
        self.assertEqual((process.wait(), termios.tcgetattr(terminal)), (0, before))


if __name__ == "__main__":
    unittest.main()
