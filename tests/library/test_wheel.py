"""The two ways to install the Python package, each into a new environment outside the checkout.

    test_wheel.py    with the wheel of `make wheel` in $LEHMER_BUILD/dist, and the last commit
"""
import sys
import unittest

from manual import BUILD, ROOT, FolderTest


class Installing(FolderTest):
    def install_and_test(self, *what):
        self.output_of(sys.executable, "-m", "venv", "environment")
        self.output_of("environment/bin/pip", "install", *what)
        python = ["environment/bin/python", "-B", "-E"]
        script = "import lehmer; print(lehmer.lucas_lehmer(9941).is_prime)"
        self.assertEqual(self.output_of(*python, "-c", script), ("True\n", ""))
        self.assertIn("M( 9941 )P", self.output_of("environment/bin/lehmer", 9941)[0])
        self.assertEqual(len(list(self.folder.glob("environment/lib/*/*/lehmer/py.typed"))), 1)
        self.output_of(*python, ROOT / "tests/library/test_python.py")

    def test_the_wheel(self):
        self.install_and_test("--no-index", "--no-cache-dir", "--find-links", BUILD / "dist", "lehmer")

    def test_from_git(self):
        self.install_and_test("--no-cache-dir", f"git+{ROOT.as_uri()}")


if __name__ == "__main__":
    unittest.main()
