"""It ends when asked, and fails with a cause."""
import fcntl
import json
import os
import resource
import signal
import struct
import termios
import time
import unittest

from harness import AID, SLOW, CliTest

DAY = 24 * 60 * 60


class Endings(CliTest):
    def assert_stops(self, process):
        """Far more time than it needs, for the sake of a busy machine."""
        process.terminate()
        self.assertEqual(process.wait(timeout=15), 0)


class Pipes(Endings):
    def stop_behind_a_full_pipe(self, *arguments, streams):
        reader, writer = os.pipe()
        self.addCleanup(os.close, reader)
        fcntl.fcntl(writer, fcntl.F_SETPIPE_SZ, 4096)
        process = self.start("-x", 1, *arguments, **dict.fromkeys(streams, writer))
        os.close(writer)
        self.wait_until(
            lambda: struct.unpack("i", fcntl.ioctl(reader, termios.FIONREAD, bytes(4)))[0] > 3800)
        time.sleep(0.2)
        self.assert_stops(process)
        self.assertIn("Resuming M86243", self.run_program(86243, "--iters", 1000)[0])

    def test_one_that_nobody_reads(self):
        self.stop_behind_a_full_pipe(86243, streams=["stdout"])

    def test_one_for_both_streams_of_several_workers(self):
        self.write("worktodo.txt", "Test=86243\nTest=86249\n")
        self.stop_behind_a_full_pipe("--workers", 2, "--json", streams=["stdout", "stderr"])

    def test_named_ones_in_place_of_the_log_and_the_results(self):
        for name in "lehmer.log", "results.txt":
            os.mkfifo(self.folder / name)
        self.assertRegex(self.run_until_stuck(523),
                         r"(?s)lehmer.log is not a file.*results.txt: it is not a file")


class HungCards(Endings):
    program = "lehmer_emulated"

    def stop_hung(self, wait, *arguments, setup=""):
        self.environment = {"EMULATE_GPU_FAULT": f"hang:{wait}", "EMULATE_SETUP": setup}
        process = self.start(*arguments)

        def has_hung():
            """It has begun, and no thread is running any more."""
            for _ in range(5):
                time.sleep(0.05)
                tasks = f"/proc/{process.pid}/task"
                for task in os.listdir(tasks):
                    try:
                        with open(f"{tasks}/{task}/stat") as file:
                            if file.read().rpartition(")")[2].split()[0] != "S":
                                return False
                    except OSError:
                        return False
            return True

        self.wait_until(has_hung)
        self.assert_stops(process)

    def test_the_memory_test(self):
        self.stop_hung(2, "-memtest", 1, 1)

    def test_the_timing_of_lengths(self):
        self.stop_hung(5, "-cufftbench", 1, 1, 1)

    def test_a_test(self):
        self.stop_hung(20, 1279, "-f", 64)

    def test_a_queue_that_is_timing_lengths(self):
        self.write("worktodo.txt", "Test=523\n")
        self.stop_hung(4, "--engine", "cufft")

    def test_a_driver_that_never_lists_its_cards(self):
        self.stop_hung(1, 1279, "-d", 0, setup="hung-driver")

    def test_no_command_waits_for_ever(self):
        self.environment = {"EMULATE_GPU_FAULT": "hang:3"}
        for command in ["-memtest", 1, 1], ["--bench", 1279, "-f", 64]:
            _, err = self.run_program(*command, "--gpu-timeout", 1, code=8)
            self.assertIn("has not answered", err)

    def test_a_worker_goes_on_while_another_hangs_in_its_timing(self):
        self.environment = {"EMULATE_GPU_FAULT": "hang:4"}
        self.write("worktodo.txt", "Test=127\nTest=131\n")
        process = self.start("--json", "--workers", 2, "--engine", "cufft", "--gpu-timeout", 1)
        self.assertIn(self.next_event(process, "result")["exponent"], (127, 131))


class Causes(Endings):
    def leave_lock(self, name, days, content=""):
        self.write(name, content)
        os.utime(self.folder / name, (time.time() - days * DAY,) * 2)

    def test_a_lock_that_is_a_month_old(self):
        self.write("worktodo.txt", "Test=523\n")
        self.leave_lock("worktodo.txt.lck", 30)
        self.assertIn("taking over worktodo.txt.lck", self.run_program()[1])
        self.assertEqual(self.answered(), [(523, None)])

    def test_other_old_locks_and_a_younger_one(self):
        self.write("worktodo.add", "Test=523\n")
        self.leave_lock("worktodo.add.lck", 1.1, "notes")
        self.leave_lock("results.txt.lck", 0.9)
        process = self.start("--json")
        self.next_warning(process, "waiting for another program to release results.txt.lck")
        self.leave_lock("results.txt.lck", 1.1)
        process.communicate()
        self.assertEqual(self.answered(), [(523, None)])
        self.assert_intact({"worktodo.add.lck.kept": b"notes"})

    def run_out_of_memory(self, *arguments):
        limits = (400_000 * 1024,) * 2
        return self.run_program(*arguments, "--engine", "gmp", code=7,
                                preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_AS, limits))

    def test_a_lack_of_memory(self):
        _, err = self.run_out_of_memory(1199999993, "--iters", 2, "--shift", 900_000_000)
        self.assertIn("error: out of host memory", err)

    def test_the_same_in_a_save(self):
        """With a small shift the squarings need no memory."""
        _, err = self.run_out_of_memory(1199999993, "--iters", 2, "--shift", 1000)
        self.assertRegex(err, r"(?s)iteration 2 .*could not be saved.*error: out of host memory")

    def test_the_same_in_a_queue_for_a_script(self):
        self.write("worktodo.txt", "Test=1199999993\n")
        last = json.loads(self.run_out_of_memory("--json")[0].splitlines()[-1])
        self.assertEqual((last["event"], last["message"][:18]), ("error", "out of host memory"))

    def test_no_room_for_the_stack_of_any_one_thread(self):
        stack = 2**32
        for threads in range(6):
            def limit(threads=threads):
                resource.setrlimit(resource.RLIMIT_STACK, (stack, stack))
                resource.setrlimit(resource.RLIMIT_AS, ((threads + 1) * stack - 2**30,) * 2)

            self.write("worktodo.txt", "Test=523\n")
            _, err = self.run_program("--engine", "gmp", code=7, preexec_fn=limit)
            self.assertIn("error: out of host memory, or at the system's limit on threads", err)

    def pass_over_result(self, line):
        self.write_all({"results.txt": line + "\n", "worktodo.txt": f"Test={AID},523\n"})
        self.run_program()
        self.write("worktodo.txt", f"Test={AID},523\n")
        self.assertIn("already", self.run_program()[0])
        self.assertEqual(len(self.read("results.txt").splitlines()), 2)

    def test_a_result_line_that_nests_deep(self):
        self.pass_over_result('{"a":' + "[" * 200_000 + "]" * 200_000 + ',"exponent":523}')

    def test_one_that_does_so_within_the_limit_on_its_length(self):
        self.program = "lehmer_faulty"  # which has larger frames
        self.pass_over_result('{"a":' + "[" * 8000 + "]" * 8000 + ',"exponent":523}')

    def test_a_flag_without_its_value(self):
        self.assertIn("-c needs N after it", self.run_program(523, "-c", code=2)[1])

    def test_other_flags_without_theirs(self):
        for arguments, message in (("-memtest 1", "-memtest needs BLOCKS PASSES"),
                                   ("--engine", "--engine needs NAME"), ("-i", "-i needs FILE")):
            self.assertIn(message, self.run_program(*arguments.split(), code=2)[1])

    def test_a_suspension_is_no_computing_time(self):
        self.write("worktodo.txt", f"Test={SLOW}\n")
        began = time.monotonic()
        process = self.start("--json", "-x", 30)
        self.next_event(process, "progress")
        process.send_signal(signal.SIGSTOP)
        time.sleep(2)
        process.send_signal(signal.SIGCONT)
        self.next_event(process, "progress")
        process.terminate()
        process.communicate()
        ticks = struct.unpack("<10I", self.read(f"c{SLOW}")[-40:])[4]  # what AutoPrimeNet reads
        self.assertTrue(0 < ticks * 2**15 / 1e6 < time.monotonic() - began - 1.5, ticks)


if __name__ == "__main__":
    unittest.main()
