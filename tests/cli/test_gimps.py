"""lehmer-gimps, with a stand-in for AutoPrimeNet. tests/gimps/ has the test with the real one."""
import configparser
import functools
import http.server
import os
import signal
import sys
import threading
import unittest
from pathlib import Path

from harness import AID, BUILD, SLOW, CliTest

ROOT = Path(__file__).resolve().parents[2]
STAND_IN = ROOT / "tests/gimps/stand_in"
SOURCE = (STAND_IN / "autoprimenet.py").read_text()
PATTERN = """re.compile('"other"')"""
COPY = "autoprimenet-lehmer.py"


class Gimps(CliTest):
    environment = {"PYTHONPATH": str(STAND_IN), "PYTHONDONTWRITEBYTECODE": "1", "no_proxy": "*"}

    def words(self, command, *arguments, folder=".", lehmer="lehmer_emulated"):
        return ROOT / "deploy/lehmer-gimps", command, folder, "--program", BUILD / lehmer, *arguments

    def gimps(self, *arguments, code=0, **options):
        return "".join(self.run_program(*self.words(*arguments, **options), program=sys.executable,
                                        code=code))

    def set_up(self, *arguments, source=SOURCE, **options):
        file = Path(self.scratch(), "autoprimenet.py")
        file.write_bytes(source.encode() if isinstance(source, str) else source)
        return self.gimps("setup", "--autoprimenet", file, *(arguments or ["--user", "me"]), **options)

    def ini(self):
        ini = configparser.ConfigParser()
        ini.optionxform = str
        ini.read(self.folder / "prime.ini", encoding="utf-8")
        return ini


class Setup(Gimps):
    def test_the_server_is_told_the_card_and_our_name(self):
        self.set_up("--user", "me", "--computer", "Zoë's #1; $x", "--work", "prp")
        self.assertEqual(dict(self.ini()["PrimeNet"]), {
            "username": "me", "ComputerID": "Zoë's #1; $x", "CpuBrand": "Emulated GPU",
            "CpuSpeed": "1500", "memory": "1024", "Memory": "921", "prpll": "True", "CertWork": "True",
            "NumWorkers": "1", "WorkPreference": "150"})
        self.assertEqual(self.ini()["Internals"]["program"], self.run_program("-v")[0].strip())
        self.assertEqual(self.files(), [COPY, "lehmer-autoprimenet.service", "lehmer-gimps.service",
                                        "prime.ini"])

    def test_each_card_gets_a_worker_but_p_minus_1_has_one_queue(self):
        self.environment = {**self.environment, "EMULATE_BROKEN_GPU": "1"}
        self.set_up()
        self.assertEqual(self.ini()["Worker #2"]["WorkPreference"], "101")
        self.set_up("--user", "me", "--work", "p-1", folder="50% more")
        self.assertIn(b"cudalucas = True", self.read("50% more/prime.ini"))
        self.assertRegex(self.read("50% more/lehmer-gimps.service").decode(),
                         '/50%% more\nExecStart=".*" -d all --wait\n')
        self.assertEqual((self.folder / "50% more").stat().st_mode & 0o077, 0)

    def test_the_edit_does_not_depend_on_the_layout_and_is_made_only_if_needed(self):
        for pattern, edits in [("""re.compile(\n  '"one"|'  # a note\n  '"other"'\n)""", 1),
                               ("""re.compile('"other"|"lehmer"')""", 0)]:
            with self.subTest(pattern):
                self.set_up(source=SOURCE.replace(PATTERN, pattern).replace("\n", "\r\n"))
                self.assertEqual(self.read(COPY).count(b"RESULT_PATTERN.pattern"), edits)

    def test_a_copy_that_would_not_send_a_result_is_refused(self):
        for source, message in [
            (SOURCE.replace("RESULT_PATTERN", "NAMES"), "(?s)would not send.*nothing to report"),
            (SOURCE.replace("flags, online", f"RESULT_PATTERN, _ = {PATTERN}, 0\nflags, online"),
             "would not send"),
            (SOURCE.replace('{"m": line}', '{"m": "other"}'), "would not send"),
            ("import socket\nsocket.getaddrinfo('127.0.0.1', 0)", "this trial has no network"),
            (b"MZ\x90\x00", "Windows executable"),
        ]:
            with self.subTest(message):
                self.assertRegex(self.set_up(source=source, code=1), message)
                self.assertEqual(self.files(), [])

    def test_bad_input_writes_nothing(self):
        for arguments, message in [(["--work", "prp"], "needs --user"),
                                   (["--user", "x" * 21], "1 to 20"),
                                   (["--user", "me", "--computer", "a\nb = c"], "--computer"),
                                   (["--user", "100%"], "no %")]:
            with self.subTest(arguments):
                self.assertIn(message, self.set_up(*arguments, code=1))
        self.environment = {**self.environment, "EMULATE_SETUP": "no-driver"}
        self.assertIn("no NVIDIA driver", self.set_up(code=1))
        self.assertEqual(self.files(), [])

    def test_a_second_setup_changes_only_its_own_files(self):
        theirs = {"prime.ini": b"[PrimeNet]\nusername = Me\ncudalucas = True\nWorkPreference = 101\n",
                  "autoprimenet.py": b"theirs"}
        self.write_all(theirs)
        self.set_up()
        self.set_up(source=SOURCE + "# newer\n")
        self.assertIn(b"# newer", self.read(COPY))
        self.assertIn("--workpref 150", self.set_up("--work", "prp", code=1))
        theirs["lehmer-gimps.service"] = b"# mine\n" + self.read("lehmer-gimps.service")
        theirs[COPY] = self.read(COPY)
        self.write_all(theirs)
        self.assertIn("has been changed", self.set_up(code=1))
        self.assert_intact(theirs)

    def test_it_downloads_the_source(self):
        handler = functools.partial(http.server.SimpleHTTPRequestHandler, directory=STAND_IN)
        server = http.server.HTTPServer(("127.0.0.1", 0), handler)
        threading.Thread(target=server.serve_forever, args=[0.01]).start()
        self.addCleanup(server.server_close)
        self.addCleanup(server.shutdown)
        flags = "setup", "--user", "me", "--autoprimenet"
        url = f"http://127.0.0.1:{server.server_port}"
        self.assertIn("cannot download", self.gimps(*flags, f"{url}/none.py", code=1))
        self.gimps(*flags, f"{url}/autoprimenet.py")
        self.assertIn(b"Stands in", self.read(COPY))


class RunAndLeave(Gimps):
    def setUp(self):
        super().setUp()
        self.set_up()

    def test_a_days_work(self):
        self.write("worktodo-0.txt", f"PRP={AID},1,2,2207,-1\nTest={AID},{SLOW},70,1\n")
        run = self.start(*self.words("run", "--", "--json", "--engine", "gmp", "-x", 10),
                         program=sys.executable)
        self.addCleanup(run.communicate)
        self.addCleanup(run.terminate)
        self.next_event(run, "progress", exponent=SLOW)
        self.wait_until((self.folder / "stand-in.lck").exists)
        self.assertIn(f"still testing M{SLOW}", self.gimps("leave", code=1))
        run.send_signal(signal.SIGTERM)
        self.next_event(run, "stop", exponent=SLOW)
        self.assertEqual(run.wait(), 0)
        self.assertNotIn("stand-in.lck", self.files())

        self.write("offline", "")
        self.assertRegex(self.gimps("leave", code=1), "not all has been sent: results-0.txt, proof/2207")
        os.remove(self.folder / "offline")
        self.assertIn(f"M{SLOW} has begun", self.gimps("leave", code=1))
        self.write("offline", "")
        self.assertIn("could not be given back", self.gimps("leave", "--abandon", code=1))
        os.remove(self.folder / "offline")
        self.assertIn("no assignment is held", self.gimps("leave", "--abandon"))

    def test_either_programs_end_ends_the_run(self):
        self.assertIn("--nonsense", self.gimps("run", "--", "--nonsense", code=2))
        self.write("offline", "")
        self.assertIn("AutoPrimeNet has ended", self.gimps("run", code=1))


if __name__ == "__main__":
    unittest.main()
