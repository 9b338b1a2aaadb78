"""The Octave package in real Octave, as `cmake --install` leaves it."""
import unittest

from manual import BUILD, ROOT, FolderTest, examples

import reference  # isort: skip


class Octave(FolderTest):
    def setUp(self):
        super().setUp()
        self.output_of("cmake", "--install", BUILD, "--prefix", "prefix", "--component", "library")
        (self.package,) = self.folder.glob("prefix/lib*/**/lehmer/octave")

    def octave(self, script, code=0):
        (self.folder / "script.m").write_text(script)
        return self.output_of("octave-cli", "--norc", "--no-history", "--quiet", "--path", self.package,
                              "script.m", code=code, CUDA_VISIBLE_DEVICES="-1")[0]

    def test_the_manual(self):
        for script, output in examples("octave"):
            self.assertEqual(self.octave(script), output)

    def test_tests(self):
        self.assertEqual(self.octave(f"""
            r = lehmer.prp (523, 2, "folder", ".");
            assert (r.res64, 0x{reference.prp_res64(523)});
            proven = lehmer.verify (r.proof_file);
            assert (proven.res64, r.res64);
            r = lehmer.lucas_lehmer (11);
            assert (r, struct ("exponent", 11, "is_prime", false, "res64", uint64 (1736)));
            r = lehmer.pm1 (8689, 257, 631, "device", "cpu");
            assert (r.factors, {{"1008827657", "1639075583"}});
            r = lehmer.pm1 (521, 10);
            assert (isempty (r.factors) && r.b1 == 10);
            devices = lehmer.devices ();
            assert (devices(end).id, "cpu");
            lehmer.prp (127, "progress", @(done) fputs (stdout, repmat ("!", 1, done == 1)));
            """)[-1], "!")
        self.assertEqual((self.folder / "proof/523-2.proof").read_bytes(), reference.proof(523, 2))

    def test_numbers(self):
        modulus, a = 2**521 - 1, 7**180
        expected = {"x": a, "x * y": -5 * a, "x + y": a - 5, "2 - x": 2 - a, "-x": -a, "x - x": 0,
                    "x ^ 1000": a**1000, 'x ^ "10000000000000001"': pow(a, 2**64 + 1, modulus),
                    "square (x, 9)": a**512, 'x * intmin ("int64")': a * -2**63,
                    'x + intmax ("uint64")': a + 2**64 - 1}
        out = self.octave(f"""
            ring = lehmer.Ring (521);
            x = lehmer.Mod (ring, "{a:x}");
            y = lehmer.Mod (ring, -5);
            clear ring;
            assert (y == -5 && y != x && res64 (x) == 0x{a % 2**64:016x});
            """ + "".join(f"disp (hex ({formula}));\n" for formula in expected) + "y\nclear all")
        self.assertEqual(out.split()[:len(expected)], [f"{n % modulus:x}" for n in expected.values()])
        self.assertIn("res64 fffffffffffffffa", out)

    def test_bad_arguments(self):
        cases = [("lehmer.prp (9)", "bad-argument.*not prime"),
                 ("lehmer.prp (7.5)", "bad-argument.*whole number"),
                 ('lehmer.prp ("7")', "bad-argument.*whole number"),
                 ("lehmer.lucas_lehmer ([3, 5])", "bad-argument.*one whole number"),
                 ('lehmer.prp (7, "devcie", "cpu")', "bad-argument.*no option devcie"),
                 ('lehmer.prp (7, "device")', "bad-argument.*a name and a value"),
                 ('lehmer.prp (7, "device", "gpu:99")', "no-device"),
                 ('lehmer.prp (7, "folder", "absent")', "file.*no folder"),
                 ('lehmer.verify ("script.m")', "invalid-proof"),
                 ("x + 2^60", "bad-argument.*flintmax"),
                 ("x ^ -1", "bad-argument.*negative"),
                 ('x * "12g"', "bad-argument.*hex"),
                 ("x * lehmer.Mod (lehmer.Ring (7), 1)", "bad-argument.*different rings"),
                 ('lehmer.prp (127, "progress", @(done) error ("my:own", "stop"))', "my:own stop")]
        out = self.octave("x = lehmer.Mod (lehmer.Ring (7), 3);\n" + "".join(
            f'try\n {call};\n disp ("none");\ncatch e\n disp ([e.identifier " " e.message]);\nend\n'
            for call, _ in cases))
        for line, (_, expected) in zip(out.splitlines(), cases, strict=True):
            self.assertRegex(line, expected)

    def test_ctrl_c_saves_the_test(self):
        # The shell sends it later, when Octave's own loop is not running.
        out = self.octave("""
            1;
            function press (done)
              persistent is_pressed = false;
              if (done > 0 && ! is_pressed)
                is_pressed = true;
                system (sprintf ("(sleep 0.05; kill -INT %d) &", getpid ()));
              end
            end
            unwind_protect
              lehmer.lucas_lehmer (756839, "device", "cpu", "folder", ".", "progress", @press);
              disp ("finished");
            unwind_protect_cleanup
              disp ("interrupted");
              exit (0);
            end
            """)
        self.assertEqual(out.strip(), "interrupted")
        self.assertTrue((self.folder / "M756839.ll.ckpt").exists())

    def test_the_plot(self):
        out = self.octave(f'exponents = [44497, 86243];\nsource ("{ROOT}/examples/cpu_against_gpu.m");')
        self.assertRegex(out, r"cpu +86243 +[\d.]+ us")
        self.assertIn("Microseconds per squaring", (self.folder / "cpu_against_gpu.svg").read_text())


if __name__ == "__main__":
    unittest.main()
