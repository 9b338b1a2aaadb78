"""The examples of docs/library.md, and the places that the library's tests share."""
import os
import re
import subprocess
import sys
import tempfile
import unittest
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
BUILD = Path(os.environ.get("LEHMER_BUILD", ROOT / "build")).resolve()
sys.path.append(str(ROOT / "tests/cli"))  # for reference.py


def examples(language):
    """Each block of that language, with the block of plain text that follows it, if one does."""
    found = re.findall(rf"^```{language}\n(.*?)^```\n(?:\n```text\n(.*?)^```\n)?",
                       (ROOT / "docs/library.md").read_text(), re.M | re.S)
    assert found, f"no example in {language}"
    return found


class FolderTest(unittest.TestCase):
    def setUp(self):
        folder = tempfile.TemporaryDirectory(prefix="lehmer-test-")
        self.addCleanup(folder.cleanup)
        self.folder = Path(folder.name).resolve()

    def output_of(self, *command, code=0, **environment):
        """Standard output, then standard error."""
        done = subprocess.run([str(word) for word in command], cwd=self.folder, text=True,
                              stdin=subprocess.DEVNULL, capture_output=True, check=False,
                              env={**os.environ, **environment})
        self.assertEqual(done.returncode, code, f"{command}\n{done.stdout}{done.stderr}")
        return done.stdout, done.stderr
