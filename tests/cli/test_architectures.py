"""Which architectures a build chooses for the cards that it finds."""
import subprocess
import tempfile
import unittest
from pathlib import Path

MODULE = Path(__file__).resolve().parents[2] / "cmake" / "Architectures.cmake"
CUDA_12_5 = "compute_52 compute_60 compute_61 compute_70 compute_75 compute_86 compute_90"
CUDA_13 = "compute_75 compute_86 compute_90 compute_120"


def choose(cards, known):
    """The architectures, or None if the build stops, and what it says."""
    with tempfile.TemporaryDirectory() as folder:
        script = Path(folder) / "choose.cmake"
        script.write_text(f'cmake_minimum_required(VERSION 3.22)\ninclude("{MODULE.as_posix()}")\n'
                          f'choose_architectures("{cards}" "{known}" chosen)\n'
                          'message(STATUS "${chosen}")\n')
        done = subprocess.run(["cmake", "-P", script], capture_output=True, text=True, check=False)
    return done.stdout[3:].strip() if done.returncode == 0 else None, " ".join(done.stderr.split())


class Architectures(unittest.TestCase):
    def test_cards_that_the_toolkit_knows_get_their_own_code(self):
        self.assertEqual(choose("8.6\n12.0\n8.6\n", CUDA_13), ("86;120", ""))
        self.assertEqual(choose("6.1\n7.0\n8.6\n", CUDA_12_5), ("61;70;86", ""))
        self.assertEqual(choose("", CUDA_13), ("75-virtual;90-real", ""))

    def test_a_card_that_the_toolkit_lacks_is_named_with_the_toolkit_to_use(self):
        for cards, known, chosen, advice in [
            ("6.1", CUDA_13, None, "dropped sm_61, so use CUDA Toolkit 12.9"),
            ("7.0", CUDA_13, None, "dropped sm_70, so use CUDA Toolkit 12.9"),
            ("6.1\n8.6", CUDA_13, "86", "dropped sm_61, so use CUDA Toolkit 12.9"),
            ("5.2", CUDA_12_5, None, "sm_60 or later"),
            ("12.0", CUDA_12_5, "75-virtual", "need CUDA Toolkit 12.8"),
        ]:
            with self.subTest(cards):
                found, message = choose(cards, known)
                self.assertEqual(found, chosen)
                self.assertIn(advice, message)


if __name__ == "__main__":
    unittest.main()
