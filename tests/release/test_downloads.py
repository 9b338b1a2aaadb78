"""The downloads in $LEHMER_BUILD/dist, each in a folder of its own. release/check starts this."""
import json
import os
import re
import shlex
import shutil
import subprocess
import sys
import unittest
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
sys.path.append(str(ROOT / "tests/cli"))

from harness import AID, BUILD, SLOW, CliTest  # noqa: E402

TARBALL, DEB, WHEEL = "lehmer-*-linux-*.tar.gz", "lehmer_*.deb", "lehmer-*.whl"


def download(pattern):
    (file,) = (BUILD / "dist").glob(pattern)
    return file


class Download(CliTest):
    def shell(self, *command, **variables):
        done = subprocess.run(list(map(str, command)), cwd=self.folder, text=True, check=False,
                              env={**os.environ, **self.environment, **variables}, capture_output=True)
        self.assertEqual(done.returncode, 0, f"{command}\n{done.stdout}{done.stderr}")
        return done.stdout

    def python_with(self, *packages):
        folder = Path(self.scratch())
        self.shell(sys.executable, "-m", "venv", folder)
        self.shell(folder / "bin/pip", "install", "--quiet", *packages)
        return folder / "bin/python"


class Packages(Download):
    def check_prefix(self, prefix):
        self.assertIn("M( 86243 )P", self.run_program(86243, program=prefix / "bin/lehmer")[0])
        self.shell(sys.executable, "-B", ROOT / "tests/cli/test_install.py", LEHMER_PREFIX=str(prefix))
        self.assertIn("NVIDIA", (prefix / "share/doc/lehmer/licenses/cuda").read_text(errors="replace"))
        headers = self.shell("objdump", "-p", prefix / "bin/lehmer")
        self.assertEqual(re.findall(r"R(?:UN)?PATH +(.*)", headers), ["$ORIGIN/../lib/lehmer"])
        for library, newest in ("GLIBC_2", 35), ("GLIBCXX_3.4", 30):  # those of Ubuntu 22.04
            self.assertLessEqual(max(map(int, re.findall(library + r"\.(\d+)", headers))), newest)

    def test_each_is_under_30_mb(self):
        self.assertLess(max(download(one).stat().st_size for one in (TARBALL, DEB)), 30e6)

    def test_the_tarball(self):
        self.shell("tar", "-xf", download(TARBALL))
        self.check_prefix(*self.folder.iterdir())

    def test_the_deb(self):
        self.shell("lintian", "--fail-on", "error", download(DEB))
        self.shell("dpkg-deb", "--extract", download(DEB), "root")
        self.check_prefix(self.folder / "root/usr")

    def test_the_wheel(self):
        python = self.python_with(download(WHEEL))
        self.assertIn("M( 86243 )P", self.run_program(86243, program=python.with_name("lehmer"))[0])
        (licence,) = python.parents[1].glob("lib/*/site-packages/lehmer-*.dist-info/licenses/cuda")
        self.assertIn("NVIDIA", licence.read_text(errors="replace"))


class Notebook(Download):
    def test_a_second_machine_resumes_from_the_folder(self):
        """On the CPU and with a stand-in for AutoPrimeNet. A script in lehmer's place lists a card."""
        stage, stand_in = Path(self.scratch(), "lehmer"), ROOT / "tests/gimps/stand_in/autoprimenet.py"
        stage.mkdir()
        self.shell("tar", "-xf", download(TARBALL), "-C", stage, "--strip-components", 1)
        card = {"event": "device", "name": "Card", "core-megahertz": 1000, "memory-bytes": 2**30}
        (stage / "bin/lehmer").rename(stage / "bin/lehmer.real")
        (stage / "bin/lehmer").write_text(
            f"#!/bin/sh\n[ \"$2\" = -info ] && echo '{json.dumps(card)}'\nexec \"$0.real\" \"$@\"\n")
        (stage / "bin/lehmer").chmod(0o755)
        self.write("mount/worktodo-0.txt", f"Test={AID},{SLOW},70,1\n")
        self.shell("tar", "-czf", "mount/lehmer-0-linux-x86_64.tar.gz", "-C", stage.parent, "lehmer")
        jupyter = self.python_with("ipykernel", "nbclient").with_name("jupyter-execute")

        def execute(settings):
            notebook = json.loads((ROOT / "deploy/lehmer.ipynb").read_text())
            (cell,) = (cell for cell in notebook["cells"] if cell["id"] == "settings")
            cell["source"].append(
                f"\nFOLDER, USER, HOURS = 'mount', 'me', 20 / 3600\nLEHMER_FLAGS = ['--engine', 'gmp']\n"
                f"SETUP_FLAGS = ['--autoprimenet', {str(stand_in)!r}]\n{settings}")
            self.write("copy.ipynb", json.dumps(notebook))
            self.shell(jupyter, "--inplace", "copy.ipynb", TMPDIR=self.scratch(),
                       IPYTHONDIR=self.scratch(), PATH=f"{jupyter.parent}:{os.environ['PATH']}")
            return self.read("copy.ipynb").decode()

        self.assertNotIn("Resuming", execute(""))
        self.assertRegex(execute("LEAVE = True"),
                         f"(?s)Resuming M{SLOW} at iteration [1-9].*no assignment is held")


@unittest.skipUnless(os.environ.get("LEHMER_CHROOT"), "LEHMER_CHROOT=1 asks for it, as root")
class DockerfileWithoutDocker(Download):
    def test_its_steps_in_a_new_debian_and_a_run_that_resumes_from_the_mounted_folder(self):
        root, variables, home, default = Path(self.scratch()), {}, "/", None
        path = "PATH=/usr/sbin:/usr/bin:/sbin:/bin"
        text = (ROOT / "deploy/Dockerfile").read_text().replace("\\\n", "")
        for step, rest in re.findall(r"(?m)^(\w+) (.*)", text):
            if (step, rest) == ("FROM", "debian:12-slim"):
                self.shell("debootstrap", "--variant=minbase", "bookworm", root)
            elif step == "COPY":
                shutil.copy(download(rest.split()[0]), f"{root}{rest.split()[1]}")
            elif step == "RUN":
                self.shell("chroot", root, "env", "-i", path, "sh", "-c", rest)
            elif step == "ENV":
                variables.update([rest.split("=")])
            elif step == "WORKDIR":
                Path(f"{root}{(home := rest)}").mkdir()
            else:
                self.assertEqual(step, "CMD")
                default = json.loads(rest)

        def container(*command):
            inside = shlex.join(["chroot", str(root), "env", "-i", "-C", home, path,
                                 *map("=".join, variables.items()), *map(str, command)])
            return self.shell("unshare", "--mount", "--net", "sh", "-c",
                              f"mount --bind . {root}{home} && {inside} 2>&1; echo code $?")

        container("lehmer", 86243, "--iters", 1000)
        self.assertRegex(container("lehmer", 86243),
                         r"(?s)Resuming M86243 at iteration 1000 .*M\( 86243 \)P.*code 0")
        self.assertEqual(self.answered(), [(86243, None)])
        self.assertIn("/work has no prime.ini", container(*default))
        self.assertEqual(container("python3", "-c", "import requests"), "code 0\n")


if __name__ == "__main__":
    unittest.main()
