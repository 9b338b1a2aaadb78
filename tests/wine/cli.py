"""Runs the tests of tests/cli that use the CPU engine on lehmer.exe. Arguments choose them by name."""
import signal
import subprocess
import sys
import unittest
from pathlib import Path

sys.path.insert(0, str(Path(__file__).resolve().parents[1] / "cli"))
from harness import BUILD

# The rest need the faults of lehmer_faulty, which rest on Linux's linker, or Linux's signals, rights
# and layout, or a GPU or its emulator.
MODULES = ["test_arguments", "test_drop_in", "test_other_work", "test_prp", "test_queue",
           "test_runs", "test_typing", "test_unattended.NumberedFiles", "test_unattended.Requests",
           "test_unattended.Log.test_it_rotates", "test_windows"]
LEFT_OUT = {
    "test_a_terminal_gets_a_bar": "Wine redraws the terminal in its own way",
    "test_every_checkpoint_is_kept_and_can_be_resumed": "see test_windows",
    "test_folders_that_link_to_one_work_file_share_its_claims": "MinGW has no symbolic links",
    "test_keys_need_no_enter_and_the_terminal_is_put_back": "Wine sets the terminal's modes",
    "test_signals_save_and_exit": "Windows has no SIGTERM",
    "test_the_question_mark_lists_the_keys": "Windows takes keys from a console, not from a pipe",
    "test_the_slurm_script_requeues_after_a_lost_card": "Slurm is for Linux",
    "test_the_slurm_script_saves_and_requeues": "Slurm is for Linux",
    "test_lines_that_are_slow_to_reach_the_add_file": "Wine cannot see a Linux program's open file",
}


class TimeLimited(unittest.TextTestResult):
    def startTest(self, test):
        signal.alarm(240)
        super().startTest(test)


def tests_in(suite):
    for item in suite:
        yield from tests_in(item) if isinstance(item, unittest.TestSuite) else [item]


for name, program in ("lehmer", "lehmer"), ("lehmer_faulty", "lehmer"), ("CUDALucas", "CUDALucas"):
    (BUILD / name).write_text(f'#!/bin/sh\nexec wine "$(dirname "$0")/{program}.exe" "$@"\n')
    (BUILD / name).chmod(0o755)
# Wine turns SIGINT into Ctrl-C.
subprocess.Popen.terminate = lambda process: process.send_signal(signal.SIGINT)

tests = list(tests_in(unittest.defaultTestLoader.loadTestsFromNames(sys.argv[1:] or MODULES)))
for test in tests:
    if cause := LEFT_OUT.get(name := test.id().split(".")[-1]):
        setattr(test, name, unittest.skip(cause)(getattr(type(test), name)))
signal.signal(signal.SIGALRM, lambda *_: unittest.TestCase().fail("it hangs"))
runner = unittest.TextTestRunner(verbosity=2, resultclass=TimeLimited)
sys.exit(not runner.run(unittest.TestSuite(tests)).wasSuccessful())
