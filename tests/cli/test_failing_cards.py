"""Under --wait a card that fails gets a new process, while the others go on."""
import os
import re
import signal
import subprocess
import unittest

from harness import TwoCards, res64

LONG = 30011, 30013  # minutes on the emulator


class FailingCards(TwoCards):
    def start_both(self, *arguments, **options):
        self.write("worktodo.txt", "".join(f"Test={p}\n" for p in LONG))
        process = self.start("--json", "-d", "all", "--wait", "--engine", "cufft", "-f", "2K",
                             *arguments, **options)
        for _ in LONG:
            self.next_event(process, "start")
        return process

    def test_a_card_comes_back_after_growing_pauses_and_the_other_goes_on(self):
        process = self.start_both("--on-error", "cat >> errors")
        before = self.children_of(process)
        (self.switches / "fail-1").touch()
        pauses = [self.next_warning(process, "GPU 1 has failed").split()[-1] for _ in range(2)]
        self.assertEqual(pauses, ["1s", "2s"])
        self.wait_for_card(1, state="dead", errors=1, recoveries=0)
        self.assertRegex(self.run_program("--status")[0],
                         r"GPU 0 .*: working on M.*\nGPU 1 .*: dead; 1 error.*launch failure.*A new")
        (self.switches / "fail-1").unlink()
        self.next_event(process, "start", **{"pci-bus-id": "00000000:3C:00.0"})
        self.wait_for_card(1, state="working", errors=1, recoveries=1)
        self.assertEqual(len(set(before) & set(self.children_of(process))), 1)
        self.assertEqual(self.cards()[0]["errors"], 0)
        self.stop(process)
        self.assertIn(b"GPU 1 has failed", self.read("errors"))
        self.assertEqual([card["state"] for card in self.cards().values()], ["off", "off"])

    def test_a_card_that_leaves_the_bus_is_not_mistaken_for_another(self):
        process = self.start_both()
        for name in "gone-0", "fail-0":
            (self.switches / name).touch()
        self.next_warning(process, "no longer lists the card at PCI 00000000:3B:00.0")
        (self.switches / "fail-1").touch()
        self.next_warning(process, "GPU 1 has failed")
        (self.switches / "fail-1").unlink()
        self.next_event(process, "start", **{"pci-bus-id": "00000000:3C:00.0"})
        self.wait_for_card(1, state="working")
        self.assertEqual(self.cards()[0]["state"], "dead")

    def test_a_lone_card_that_is_lost_or_hangs_gets_to_the_right_result(self):
        for fault in "lost:60", "hang:60":
            self.setUp()
            self.environment["EMULATE_GPU_FAULT"] = fault  # in every new process
            self.write("worktodo.txt", "Test=523\n")
            process = self.start("--json", "--wait", "--engine", "cufft", "-f", 64, "-c", 40,
                                 "--gpu-timeout", 1)
            self.next_warning(process, "GPU 0 has failed")
            self.assertEqual(self.next_event(process, "result")["res64"], res64(523, 521))

    def test_a_process_that_is_killed_is_replaced_and_none_outlives_its_parent(self):
        process = self.start_both()
        os.kill(self.children_of(process)[0], signal.SIGKILL)
        self.next_warning(process, "its process has ended with the code 137")
        self.next_event(process, "start")
        process.kill()
        process.stderr.read()  # which ends when the last of them does
        self.assertEqual([row["state"] for row in self.status("queued") if row["state"] == "running"],
                         [])
        self.assertLessEqual({f"M{p}.ll.ckpt" for p in LONG}, set(self.files()))

    def test_a_card_that_never_was_is_an_error(self):
        self.assertIn("this machine has 2", self.run_program("--wait", "-d", 5, code=3)[1])
        self.assertEqual(self.cards(), {})

    def test_a_finish_that_is_taken_back_costs_no_card_and_an_edited_ini_file_none_either(self):
        self.write_all({"worktodo.txt": f"Test={LONG[0]}\nnonsense\n",
                        "CUDALucas.ini": "FFTLength=2K\n"})
        process = self.start("--json", "-d", "all", "--wait", "--engine", "cufft")
        self.next_event(process, "start")
        self.write("CUDALucas.ini", "ReportIterations=ten\n")
        self.run_program("-i", "none", "--finish")
        self.wait_until(lambda: len(self.children_of(process)) == 1)
        self.run_program("-i", "none", "--resume")
        self.write("worktodo.add", f"Test={LONG[1]}\n")
        self.next_event(process, "start", exponent=LONG[1], **{"fft-length": 2048})
        self.assertNotIn(b"has failed", self.read("lehmer.log"))

    def test_keys_and_requests_reach_the_processes(self):
        process = self.start_both("-k", "-x", 100000, stdin=subprocess.PIPE)
        print("y" * 12, file=process.stdin, flush=True)
        self.next_event(process, "progress")
        self.run_program("--pause")
        self.assertEqual({self.next_event(process, "pause")["exponent"] for _ in LONG}, set(LONG))
        self.wait_for_card(0, state="idle")
        self.write("worktodo.txt", "")
        self.run_program("--finish")
        self.assertEqual(process.wait(), 0)

    def test_several_workers_in_a_terminal_get_a_bar_each(self):
        for arguments, exponents in [("--wait -d all --engine cufft -f 2K", LONG),
                                     ("--workers 2 --engine gmp", (756839, 859433))]:
            self.write("worktodo.txt", "".join(f"Test={p}\n" for p in exponents))
            screen, terminal = os.openpty()
            process = self.start(*arguments.split(), stdout=terminal)
            os.close(terminal)
            shown = b""
            while not re.search(rb"\x1b\[1A\rM\d+ \[[-#]+\].*\r+\nM\d+ \[[-#]+\]", shown):
                shown += os.read(screen, 4096)
                self.assertLess(len(shown), 100_000)
            process.terminate()
            process.wait()
            os.close(screen)


if __name__ == "__main__":
    unittest.main()
