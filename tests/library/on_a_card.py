"""Checks and times an installed wheel on a real GPU.

    python3 -m venv /tmp/environment && . /tmp/environment/bin/activate
    pip install build/dist/lehmer-*.whl
    python tests/library/on_a_card.py

The checks fail on a wrong residue or a leak. The timing comes last, and only prints its figures.
"""
import ctypes
import json
import os
import random
import shutil
import statistics
import subprocess
import sys
import tempfile
import time
import unittest
from pathlib import Path

import lehmer

RECORD = 136279841


def res64(x):
    return f"{int(x) & (2**64 - 1):016x}"


def free_gpu_bytes():
    """Of the whole first card, so nothing else may be using it."""
    driver = ctypes.CDLL("libcuda.so.1")
    context, free, total = ctypes.c_void_p(), ctypes.c_size_t(), ctypes.c_size_t()
    assert driver.cuDevicePrimaryCtxRetain(ctypes.byref(context), 0) == 0
    assert driver.cuCtxSetCurrent(context) == 0
    assert driver.cuMemGetInfo_v2(ctypes.byref(free), ctypes.byref(total)) == 0
    return free.value


def resident_bytes():
    return int(Path("/proc/self/statm").read_text().split()[1]) * os.sysconf("SC_PAGESIZE")


class OnACard(unittest.TestCase):
    def test_the_known_residues_of_the_record_prime(self):
        """Both are PRPLL's."""
        ring = lehmer.Ring(RECORD, device="gpu")
        self.assertEqual(res64(ring(3).square(10_000)), "52316d51aa52e6b7")
        s, two = ring(4), ring(2)
        for _ in range(20_000):
            s = s * s - two
        self.assertEqual(res64(s), "6a0fd35340a8b4a2")

    def test_whole_tests(self):
        self.assertTrue(lehmer.lucas_lehmer(756839, device="gpu").is_prime)
        self.assertEqual(lehmer.lucas_lehmer(216103, device="gpu").res64, 0xD27223D7DBF3FEBF)
        self.assertEqual(lehmer.pm1(54447193, 1181, 682009, device="gpu").factors,
                         (17261184235049628259201,))
        with tempfile.TemporaryDirectory() as folder:
            verdict = lehmer.prp(900001, device="gpu", folder=folder)
            self.assertEqual(verdict.res64, 0x53402ECFE98DC0E4)
            self.assertEqual(lehmer.verify(verdict.proof_file, device="gpu").res64, verdict.res64)

    def test_every_engine_against_the_cpu(self):
        def formula(ring, a, b):
            x, y = ring(a), ring(b)
            return int((x * y + x.square(3) - y) ** 12345)

        p = 6972593
        dense = random.Random(1).getrandbits(p)
        for a in dense, (2**p - 1) // 3:
            expected = formula(lehmer.Ring(p, device="cpu"), a, dense - 1)
            for engine in "fused", "ntt", "cufft":
                with self.subTest(engine):
                    self.assertTrue(formula(lehmer.Ring(p, engine=engine), a, dense - 1) == expected)

    def test_products_leak_no_memory(self):
        def after(products):
            x = y
            for _ in range(products):
                x = x * y
            return resident_bytes(), free_gpu_bytes(), x

        y = lehmer.Ring(26077459, device="gpu")(3).square(30)
        host, free = after(1000)[:2]
        start = time.perf_counter()
        later_host, later_free, x = after(100_000)
        print(f"\n100,000 products: {10 * (time.perf_counter() - start):.0f} us each, "
              f"host {later_host - host:+} bytes, GPU {free - later_free:+} bytes")
        self.assertLess(later_host - host, 1 << 20)
        self.assertLessEqual(free - later_free, 0)
        self.assertTrue(x == y**100_001)


def microseconds_by_bench():
    command = [shutil.which("lehmer"), "--json", "--bench", str(RECORD)]
    with tempfile.TemporaryDirectory() as folder:
        out = subprocess.check_output(command, cwd=folder, text=True)
    (event,) = (event for event in map(json.loads, out.splitlines()) if event["event"] == "bench")
    return event["us-per-iteration"]


def microseconds_from_python(count=20_000):
    x = lehmer.Ring(RECORD, device="gpu")(3).square(2000)
    start = time.perf_counter()
    x.square(count)
    return 1e6 * (time.perf_counter() - start) / count


if __name__ == "__main__":
    print(lehmer.devices())
    passed = unittest.main(exit=False, verbosity=2).result.wasSuccessful()
    pairs = [(microseconds_by_bench(), microseconds_from_python()) for _ in range(3)]
    bench, python = (statistics.median(times) for times in zip(*pairs, strict=True))
    print(f"M{RECORD}, us per squaring: --bench {bench:.2f}, Python {python:.2f}, "
          f"{python / bench - 1:+.2%}; the aim is 2% at most. All pairs: {pairs}")
    sys.exit(not passed)
