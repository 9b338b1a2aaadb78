"""The program and its companions as `cmake --install` leaves them, or as they are in LEHMER_PREFIX."""
import gzip
import os
import re
import shutil
import subprocess
import tempfile
import unittest
from pathlib import Path

from harness import BUILD, CliTest


def output_of(*command, **options):
    return subprocess.run(command, check=True, stdout=subprocess.PIPE, text=True, **options).stdout


class Installed(CliTest):
    environment = {**CliTest.environment, "LD_LIBRARY_PATH": ""}

    @classmethod
    def setUpClass(cls):
        if "LEHMER_PREFIX" in os.environ:
            cls.prefix = Path(os.environ["LEHMER_PREFIX"]).resolve()
        else:
            root = Path(tempfile.mkdtemp(prefix="lehmer-test-")).resolve()
            cls.addClassCleanup(shutil.rmtree, root)
            output_of("cmake", "--install", BUILD, "--prefix", root / "first",
                      "--component", "Unspecified")  # which spares install_manifest.txt
            cls.prefix = (root / "first").rename(root / "moved here")  # as a tarball may be
        cls.program = cls.prefix / "bin/lehmer"
        cls.help = output_of(cls.program, "--help")
        cls.flags = [flag for names in re.findall(r"^ +(-[-\w]+(?:, *-[-\w]+)?)", cls.help, re.M)
                     for flag in re.split(", *", names)]
        assert len(cls.flags) > 30, cls.help

    def test_it_runs_with_the_sample_settings_under_both_names(self):
        sample = (self.prefix / "share/lehmer/CUDALucas.ini").read_text()
        self.write("CUDALucas.ini", re.sub(r"(?m)^#(?=\w)", "", sample))
        self.write("worktodo.txt", "Test=11213\n")
        out, err = self.run_program(program=self.prefix / "bin/CUDALucas")
        self.assertRegex(out, r"(?s)M11213 +10000 0x.*M\( 11213 \)P")
        self.assertEqual(err, "")

    def test_its_self_test(self):
        self.assertIn("3 passed, 0 failed", self.run_program("-r")[0])

    def test_it_needs_neither_the_toolkit_nor_the_driver_to_start(self):
        needed = re.findall(r"(\S+) =>", output_of("ldd", self.program))
        self.assertIn("libgmp.so.10", needed)
        self.assertEqual([name for name in needed if re.match("lib(cu|nv|utf8proc)", name)], [])

    def cuda(self):
        return self.events("-info", "--status", kind="build")[0]["cuda"]

    @unittest.skipIf("LEHMER_PREFIX" in os.environ, "a download does not know the toolkit's folder")
    def test_it_finds_the_cufft_of_the_toolkit_that_built_it(self):
        self.assertRegex(self.cuda(), r"cuFFT \d\d\.\d|without CUDA")

    def test_it_goes_on_without_a_cufft_that_it_cannot_load(self):
        for version in 11, 12:
            self.write(f"libcufft.so.{version}", "not a library")
        self.environment = {**self.environment, "LD_LIBRARY_PATH": str(self.folder)}
        self.assertRegex(self.cuda(), "no cuFFT|without CUDA")

    def test_the_gimps_command_finds_its_code_and_the_program(self):
        _, err = self.run_program("setup", "new", "--user", "me", "--autoprimenet", "none.py",
                                  program=self.prefix / "bin/lehmer-gimps", code=1)
        self.assertIn("years on the CPU. No GPU", err)

    def test_it_takes_no_library_from_the_current_folder(self):
        self.write("libgmp.so.10", "not a library")
        for program in {self.program, *BUILD.glob("lehmer")}:
            self.assertIn("lehmer", self.run_program("-v", program=program)[0])

    def test_the_man_page_has_an_entry_for_each_flag(self):
        page = gzip.decompress((self.prefix / "share/man/man1/CUDALucas.1.gz").read_bytes()).decode()
        tags = re.findall(r"^\.TP\n(-.*)\n[^.]", re.sub(r"\\f.|\\", "", page), re.M)
        self.assertLessEqual(set(self.flags), set(re.findall(r"-[-\w]+", " ".join(tags))))
        self.assertIn(".SH FILES", page)

    def completions(self, previous, word):
        script = self.prefix / "share/bash-completion/completions/CUDALucas"
        return output_of("bash", "-c", '. "$0"; _lehmer "$@"; echo "${COMPREPLY[@]}"', script,
                         self.program, word, previous, cwd=self.folder).split()

    def test_completion(self):
        self.write("mine.txt", "")
        (self.folder / "more").mkdir()
        engines = re.search(r"the choices are (\S+)",
                            self.run_program("--engine", "none", code=2)[1])[1].split("|")
        self.assertLessEqual({*self.flags, "-cufftbench"}, set(self.completions("lehmer", "-")))
        for previous, word, expected in [
            ("--engine", "", engines),
            ("--json", "--work", ["--worker", "--workers"]),
            ("--prp", "--fa", ["--factors"]),
            ("-i", "mi", ["mine.txt"]),
            ("--proof-dir", "m", ["more"]),
            ("-k", "m", ["mine.txt", "more"]),
            ("-c", "", []),
            ("-polite", "", []),
        ]:
            with self.subTest(previous):
                self.assertCountEqual(self.completions(previous, word), expected)

    def test_the_program_takes_the_command_line_of_the_unit(self):
        unit = (self.prefix / "lib/systemd/system/lehmer.service").read_text()
        name, *flags = re.search(r"^ExecStart=(.*)", unit, re.M)[1].split()
        _, err = self.run_program(*flags, program=self.prefix / "bin" / name, code=3)
        self.assertRegex(err, "driver|CUDA")


if __name__ == "__main__":
    unittest.main()
