"""The Python package, from a build or a wheel."""
import doctest
import json
import operator
import os
import random
import signal
import sys
import threading
import unittest
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from queue import SimpleQueue

import lehmer

from manual import FolderTest, examples

import reference  # isort: skip

SLOW = 756839  # an hour on the CPU


class Cancel(Exception):
    pass


def cancel_once_begun(fraction):
    if fraction > 0:
        raise Cancel


def last_term(p):
    s = 4
    for _ in range(p - 2):
        s = (s * s - 2) % (2**p - 1)
    return s


class Tests(FolderTest):
    def test_lucas_lehmer(self):
        primes = [p for p in range(2, 130) if all(p % d for d in range(2, p))]
        self.assertEqual([p for p in primes if lehmer.lucas_lehmer(p)],
                         [2, 3, 5, 7, 13, 17, 19, 31, 61, 89, 107, 127])
        self.assertEqual(lehmer.lucas_lehmer(9941), lehmer.Verdict(9941, True, 0))
        self.assertEqual(lehmer.lucas_lehmer(523), lehmer.Verdict(523, False, last_term(523) % 2**64))

    def test_prp(self):
        self.assertEqual(lehmer.prp(521), lehmer.Verdict(521, True, 1))
        self.assertEqual(lehmer.prp(523), lehmer.Verdict(523, False, int(reference.prp_res64(523), 16)))

    def test_pm1(self):
        self.assertEqual(lehmer.pm1(8689, 257, 631),
                         lehmer.Factoring(8689, (1008827657, 1639075583), 257, 631))
        self.assertEqual(lehmer.pm1(521, 100, 100), lehmer.Factoring(521, (), 100, 100))
        self.assertIn(23671, lehmer.pm1(263, 100).factors)

    def test_a_folder_gets_the_result_and_a_proof(self):
        verdict = lehmer.prp(523, proof_power=2, folder=self.folder)
        self.assertEqual(verdict.proof_file.read_bytes(), reference.proof(523, 2))
        line = json.loads((self.folder / "results.txt").read_text())
        self.assertEqual((line["status"], int(line["res64"], 16)), ("C", verdict.res64))
        self.assertEqual(lehmer.verify(verdict.proof_file), lehmer.Verdict(523, False, verdict.res64))
        self.assertIsNone(lehmer.prp(521, proof_power=0, folder=self.folder).proof_file)
        self.assertEqual(lehmer.pm1(263, 9, 9, folder=self.folder).factors, (23671,))

    def test_autoprimenet_gets_nothing_to_send(self):
        (self.folder / "prime.ini").touch()
        self.assertEqual(lehmer.prp(521, folder=self.folder).proof_file.parent.name, "lehmer-proofs")
        self.assertEqual([file.name for file in self.folder.glob("*results*.txt")],
                         ["lehmer-results.txt"])

    def test_an_assignment_keeps_its_line(self):
        line = f"Test={'A' * 32},521,60,1\n"
        (self.folder / "worktodo.txt").write_text(line)
        self.assertTrue(lehmer.lucas_lehmer(521, folder=self.folder))
        self.assertEqual((self.folder / "worktodo.txt").read_text(), line)
        self.assertNotIn("aid", json.loads((self.folder / "results.txt").read_text()))

    def test_proofs_of_others(self):
        file = self.folder / "theirs"
        file.write_bytes(reference.proof(263, 2, "/23671"))
        self.assertEqual(lehmer.verify(file).factors, (23671,))
        file.write_bytes(reference.proof(263, 2)[:-2] + b"\1\1")
        self.assertRaisesRegex(lehmer.InvalidProofError, "theirs is not a valid", lehmer.verify, file)
        file.write_bytes(reference.proof(263, 2).replace(b"POWER=2", b"POWER=7x2"))
        self.assertRaisesRegex(lehmer.InvalidProofError, "theirs is a kind of", lehmer.verify, file)

    def test_a_cancelled_test_resumes_from_its_folder(self):
        def run(enough):
            def note(fraction):
                seen.append(fraction)
                if fraction > enough:
                    self.assertRaisesRegex(OSError, "already", lehmer.prp, SLOW, folder=self.folder)
                    raise Cancel
            seen = []
            self.assertRaises(Cancel, lehmer.lucas_lehmer, SLOW, device="cpu", folder=self.folder,
                              progress=note)
            return [fraction for fraction in seen if fraction]

        reached = run(0)[-1]
        self.assertTrue((self.folder / f"M{SLOW}.ll.ckpt").exists())
        with self.assertLogs("lehmer") as logs:
            self.assertGreaterEqual(run(reached)[0], reached)
        self.assertRegex("".join(logs.output), f"M{SLOW} runs on the CPU.* from iteration [1-9]")

    def test_progress_goes_from_0_to_1(self):
        seen = []
        lehmer.prp(2207, progress=seen.append)
        self.assertEqual((seen[0], seen[-1], seen), (0, 1, sorted(seen)))

    def test_every_kind_can_be_cancelled(self):
        for test in lehmer.lucas_lehmer, lehmer.prp, lehmer.pm1:
            self.assertRaises(Cancel, test, SLOW, device="cpu", progress=cancel_once_begun)

    def test_the_cpu_is_the_last_device(self):
        self.assertEqual(lehmer.devices()[-1], lehmer.Device("cpu", "CPU", 0))

    def test_bad_arguments(self):
        x = lehmer.Ring(127)(3)
        for error, words, call in [
            (ValueError, "not prime", lambda: lehmer.lucas_lehmer(9)),
            (ValueError, "too small", lambda: lehmer.prp(-3)),
            (ValueError, "too large", lambda: lehmer.Ring(2**61 - 1)),
            (ValueError, "out of range", lambda: lehmer.lucas_lehmer(2**127 - 1)),
            (TypeError, "exponent must be an integer, not float", lambda: lehmer.prp(127.0)),
            (TypeError, "not str", lambda: lehmer.pm1("127")),
            (ValueError, "base 3", lambda: lehmer.prp(2)),
            (ValueError, "needs a folder", lambda: lehmer.prp(127, proof_power=2)),
            (ValueError, "negative", lambda: lehmer.prp(127, proof_power=-1)),
            (ValueError, "15 at most", lambda: lehmer.prp(127, proof_power=16)),
            (ValueError, "below B1", lambda: lehmer.pm1(127, 100, 10)),
            (ValueError, "auto, cpu, gpu or gpu:N", lambda: lehmer.Ring(127, device="cuda")),
            (TypeError, "device must be a str", lambda: lehmer.Ring(127, device=0)),
            (ValueError, "fused, ntt", lambda: lehmer.Ring(127, engine="best")),
            (ValueError, "does not run on", lambda: lehmer.Ring(127, device="cpu", engine="cufft")),
            (lehmer.NoDeviceError, "GPU 99",
             lambda: lehmer.prp(127, device="gpu:99", folder=self.folder)),
            (OSError, "no folder", lambda: lehmer.prp(127, folder=self.folder / "absent")),
            (ValueError, "null", lambda: lehmer.prp(127, folder=f"{self.folder}\0x")),
            (OSError, "absent", lambda: lehmer.verify(self.folder / "absent")),
            (TypeError, "callable", lambda: lehmer.prp(127, progress=True)),
            (ValueError, "different rings", lambda: x * lehmer.Ring(127)(3)),
            (ValueError, "negative", lambda: x**-1),
            (ValueError, "negative", lambda: x.square(-1)),
            (TypeError, "unsupported operand", lambda: x + 0.5),
            (TypeError, "float", lambda: x.ring(0.5)),
        ]:
            with self.subTest(words):
                self.assertRaisesRegex(error, words, call)
        self.assertEqual(list(self.folder.iterdir()), [])


class Numbers(unittest.TestCase):
    def test_against_the_integers(self):
        source = random.Random(1)
        for p in 2, 3, 61, 127, 1279:
            ring, modulus = lehmer.Ring(p), 2**p - 1
            values = [0, 1, -1, modulus, modulus // 3, source.getrandbits(p), -source.getrandbits(9 * p)]
            for a in values:
                x = ring(a)
                self.assertEqual((int(x), int(-x)), (a % modulus, -a % modulus))
                self.assertEqual(bool(x), a % modulus != 0)
                self.assertEqual((x == a, x == ring(a), x == a + 1), (True, True, False))
                for count in 0, 1, 40:
                    self.assertEqual(int(x.square(count)), pow(a, 2**count, modulus))
                for power in 0, 1, 2, 5, source.getrandbits(200):
                    self.assertEqual(int(x**power), pow(a, power, modulus))
                for b in values:
                    for apply in operator.add, operator.sub, operator.mul:
                        results = apply(x, ring(b)), apply(x, b), apply(a, ring(b))
                        self.assertEqual(set(map(int, results)), {apply(a, b) % modulus})
                self.assertEqual(int(x * x), a * a % modulus)

    def test_threads_share_a_ring(self):
        x = lehmer.Ring(2207)(3)
        with ThreadPoolExecutor(4) as pool:
            self.assertEqual(list(pool.map(lambda k: int(x.square(k) + k), range(40))),
                             [(reference.x(2207, k) + k) % (2**2207 - 1) for k in range(40)])

    def test_products_leak_nothing(self):
        def resident_bytes_after(products):
            x = y
            for _ in range(products):
                x = x * y
            return int(Path("/proc/self/statm").read_text().split()[1]) * os.sysconf("SC_PAGESIZE")

        y = lehmer.Ring(521)(3)
        early = resident_bytes_after(1000)
        self.assertLess(resident_bytes_after(100_000) - early, 1 << 20)


class Guest(FolderTest):
    def test_ctrl_c_from_a_thread_that_needs_the_gil(self):
        def press_ctrl_c():
            begun.get()
            os.kill(os.getpid(), signal.SIGINT)

        x = lehmer.Ring(2207)(3)
        self.addCleanup(signal.signal, signal.SIGINT, signal.signal(signal.SIGINT,
                                                                    signal.default_int_handler))
        for call in (lambda note: lehmer.lucas_lehmer(SLOW, device="cpu", progress=note),
                     lambda note: x.square(10**15, progress=note)):
            begun = SimpleQueue()
            thread = threading.Thread(target=press_ctrl_c)
            thread.start()
            self.assertRaises(KeyboardInterrupt, call, begun.put)  # in C: it looks for no signal
            thread.join()
        self.assertEqual(x, 3)

    def test_python_ends_quietly_while_a_daemon_thread_computes(self):
        script = f"""if True:
            import lehmer, threading
            begun = threading.Event()
            threading.Thread(target=lehmer.lucas_lehmer, args=[{SLOW}], daemon=True,
                             kwargs=dict(device="cpu", progress=lambda done: done and begun.set())
                             ).start()
            kept = lehmer.Ring(127)(3)
            begun.wait()"""
        self.assertEqual(self.output_of(sys.executable, "-B", "-c", script, HOME=str(self.folder),
                                        XDG_CACHE_HOME=""), ("", ""))
        self.assertEqual(list(self.folder.iterdir()), [])

    def test_the_manual(self):
        self.addCleanup(os.chdir, os.getcwd())
        os.chdir(self.folder)
        text = "\n".join(source for source, _ in examples("pycon"))
        test = doctest.DocTestParser().get_doctest(text, {}, "library.md", None, 0)
        failed, attempted = doctest.DocTestRunner().run(test)
        self.assertEqual((failed, attempted > 0), (0, True))


if __name__ == "__main__":
    unittest.main()
