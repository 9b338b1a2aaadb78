"""Where the program differs on Windows."""
from harness import CliTest, res64


class Windows(CliTest):
    def test_kept_checkpoints_are_named_as_cudalucas_names_them(self):
        self.run_program("-s", r"my\keep", "--iters", 100, 2207)
        self.assertEqual([file.name for file in (self.folder / "my/keep").iterdir()],
                         [f"s2207.100.{res64(2207, 100)}.cls"])

    def test_the_largest_exponent_fits_gmps_32_bit_counts(self):
        p = 1199999993
        (stop,) = self.events(p, "--shift", p - 3, "--iters", 1, kind="stop")  # squares 2^(p-1)
        self.assertEqual(int(stop["res64"], 16), 14)


class Hooks(CliTest):
    def test_cmd_runs_them_with_the_event_as_its_input(self):
        command = 'set /p line=& call echo %line%>> "a b" & exit 5'  # Wine's findstr does nothing
        _, err = self.run_program(521, 523, "--on-result", command)
        self.assertEqual([event["exponent"] for event in self.results("a b")], [521, 523])
        self.assertEqual(err.count("has failed with the code 5"), 2)
