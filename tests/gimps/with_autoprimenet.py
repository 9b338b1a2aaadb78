"""Started by `run`, which is beside this file."""
import json
import os
import re
import socket
import subprocess
import sys
import tempfile
import unittest
from pathlib import Path

sys.path.append(str(Path(__file__).resolve().parents[1] / "cli"))

from mock_primenet import HOSTS, PrimeNet  # noqa: E402
from test_gimps import COPY, ROOT, Gimps  # noqa: E402

import reference  # noqa: E402

if [name for _, name in socket.if_nameindex()] != ["lo"]:
    sys.exit("This must not reach a real server: start it with tests/gimps/run.")

SOURCE = Path(os.environ["AUTOPRIMENET"]).read_text(encoding="utf-8")
SERVER = tempfile.TemporaryDirectory()
CERTIFICATE = Path(SERVER.name, "server.pem")
PRP, CERT, LL = "A" * 32, "B" * 32, "C" * 32


def setUpModule():
    hosts = Path(SERVER.name, "hosts")
    hosts.write_text(f"127.0.0.1 localhost {' '.join(HOSTS)}\n")
    for command in [
        ["ip", "link", "set", "lo", "up"],
        ["mount", "--bind", hosts, "/etc/hosts"],
        ["openssl", "req", "-x509", "-newkey", "rsa:2048", "-nodes", "-subj", "/CN=mock", "-addext",
         "subjectAltName=" + ",".join(f"DNS:{host}" for host in HOSTS),
         "-keyout", CERTIFICATE, "-out", CERTIFICATE],
    ]:
        subprocess.run(command, check=True, capture_output=True)


class WithAutoPrimeNet(Gimps):
    environment = {"REQUESTS_CA_BUNDLE": str(CERTIFICATE), "SSL_CERT_FILE": str(CERTIFICATE),
                   "no_proxy": "*"}

    def setUp(self):
        super().setUp()
        self.server = PrimeNet(CERTIFICATE)
        self.addCleanup(self.server.server_close)
        self.addCleanup(self.server.shutdown)

    def work_until(self, condition):
        """As on a new day, when AutoPrimeNet checks in and asks for a Cert."""
        ini = self.read("prime.ini").decode()
        self.write("prime.ini", re.sub("(LastEndDatesSent|CertDailyRemainingLastUpdate) =.*\n", "", ini))
        run = self.start(*self.words("run", "--", "--engine", "gmp", "-c", 10, "-x", 10000),
                         program=sys.executable, stdout=subprocess.DEVNULL)
        try:
            self.wait_until(lambda: condition() or run.poll() is not None)
        finally:
            run.terminate()
            log = run.communicate()[1]
        self.assertEqual(run.returncode, 0, log)
        self.assertEqual(list(self.folder.glob("*.lck")), [], log)

    def test_from_registration_to_leaving(self):
        server, mersenne = self.server, {"A": 1, "b": 2, "c": -1}
        server.files["/tdulcet/AutoPrimeNet/main/autoprimenet.py"] = SOURCE
        self.gimps("setup", "--user", "me", "--computer", "attic", "--work", "prp")
        self.assertEqual(server.requests, [])

        server.work.append({"w": 150, "k": PRP, "n": 2207, **mersenne})
        self.work_until(lambda: server.proofs and not list(self.folder.glob("proof/*")))
        computer = server.asked("uc")[0]
        self.assertRegex(computer["a"], r"^Linux64,lehmer,v[\d.]+$")
        self.assertEqual([computer[key] for key in ("u", "cn", "c", "s", "m")],
                         ["me", "attic", "Emulated GPU", "1500", "1024"])
        self.assertTrue(server.asked("po", w="150"))
        (result,) = server.asked("ar", k=PRP, rd=reference.prp_res64(2207))
        self.assertEqual(json.loads(result["m"])["program"]["name"], "lehmer")
        self.assertEqual(server.proofs, [reference.proof(2207, int(result["pp"]))])

        server.cert_start = reference.as_bytes(2207, 12345)
        server.certs.append({"w": 200, "k": CERT, "n": 2207, "ns": 300, **mersenne})
        self.work_until(lambda: b"Cert" in self.read("results_sent-0.txt"))
        self.assertEqual(server.asked("ar", k=CERT)[0]["s3"].lower(),
                         reference.cert_hash(2207, 12345, 300).lower())

        server.work.append({"w": 101, "k": LL, "n": 15000017, "sf": 70, "p1": 1})
        self.work_until(lambda: list(self.folder.glob("lehmer-15000017/*.ll")))
        self.work_until(lambda: server.asked("ap", k=LL, stage="LL"))
        self.assertGreater(float(server.asked("ap", k=LL, stage="LL")[0]["p"]), 0)

        self.assertIn("M15000017 has begun", self.gimps("leave", code=1))
        self.assertEqual(server.asked("au"), [])
        self.assertIn("no assignment is held", self.gimps("leave", "--abandon"))
        self.assertEqual([one["k"] for one in server.asked("au")], [LL])
        self.assertIn("fetches no more work", self.gimps("run"))

    def test_every_kind_of_work_is_asked_for_on_two_cards(self):
        self.environment = {**self.environment, "EMULATE_BROKEN_GPU": "1"}
        for work, number, workers in [("double-check", 101, 2), ("prp", 150, 2), ("p-1", 4, 1),
                                      ("prp-double-check", 155, 2), ("100m-digits", 153, 2),
                                      ("world-record", 152, 2)]:
            with self.subTest(work):
                self.folder = Path(self.scratch())
                self.set_up("--user", "me", "--work", work, source=SOURCE)
                self.run_program(COPY, "--timeout", 0, program=sys.executable)
                self.assertTrue(self.server.asked("po", w=str(number), nw=str(workers)))
                self.set_up("--user", "me", "--work", work, source=SOURCE)  # as AutoPrimeNet left it

    def test_a_pattern_that_spans_lines(self):
        spread, count = re.subn(r"(?m)^(RESULT_PATTERN = re.compile\()(.*)\)$", r"\1\n\t\2\n)", SOURCE)
        self.assertEqual(count, 1)
        self.set_up(source=spread)
        self.assertEqual(self.read(COPY).count(b"\n)\nRESULT_PATTERN = "), 1)

    def test_another_name_for_the_pattern_fails_loudly(self):
        renamed = SOURCE.replace("RESULT_PATTERN", "NAMES_WE_KNOW")
        self.assertIn("would not send", self.set_up(source=renamed, code=1))

    def test_the_patch_for_upstream_leaves_nothing_to_edit(self):
        self.write("autoprimenet.py", SOURCE)
        subprocess.run(["git", "apply", "--unidiff-zero", ROOT / "deploy/autoprimenet.patch"],
                       cwd=self.folder, check=True)
        self.set_up(source=self.read("autoprimenet.py"))
        self.assertTrue(self.read(COPY).startswith(self.read("autoprimenet.py")))


if __name__ == "__main__":
    unittest.main()
