"""Help, and what bad input gets."""
import unittest

from harness import CliTest


class Arguments(CliTest):
    def test_bad_input_is_named_and_leaves_nothing_behind(self):
        for arguments, message in [
            ("0", "0 is too small"),
            ("1", "1 is too small"),
            ("-7", "-7 is too small"),
            ("12x", "'12x' is not a whole number"),
            ("4294967311", "too large: the limit is 1200000000"),
            ("1200000041", "too large"),
            ("9" * 400, "too large"),
            ("62000001", "not prime (3 divides it)"),
            ("a.txt b.txt", "'b.txt' is a second"),
            ("-f 1024K 26077459", "1024K cannot hold the exponent 26077459"),
            ("-f 2048K 82589933", "With --engine ntt"),
            ("-f 1409K 26077459", "no prime factor above 7"),
            ("-f 4096K 127", "more words than"),
            ("-f 4q 127", "'4q' is not an FFT length"),
            ("--engine cufft 7", "no FFT length for the exponent 7"),
            ("--engine fast 127", "no engine 'fast'"),
            ("--frobnicate 127", "unknown option '--frobnicate'"),
            ("-frobnicate 127", "unknown option '-frobnicate'"),
            ("-z 127", "unknown option '-z'"),
            ("-c 0 127", "-c needs a whole number from 1"),
            ("-x 1e3 127", "-x needs a whole number"),
            ("-c 5 -c 6 127", "-c is given more than once"),
            ("127 -c", "-c"),
            ("-d -1 127", "-d needs"),
            ("--shift 127 127", "from 0 to 126"),
            ("--iters -5 127", "--iters needs"),
            ("-r 0 127", "-r chooses its own"),
            ("-r --bench", "only one of"),
            ("--compare 127", "--bench"),
            ("--report 127", "--bench"),
            ("--bench 1", "too small"),
            ("--bench 2e9", "a whole number up to 1200000000"),
            ("-cufftbench 8 4 1", "TO needs a whole number from 8"),
            ("-cufftbench 11 11 1", "no FFT length from 11K to 11K"),
            ("-cufftbench 1 2", "cufftbench"),
            ("-threadbench 1 2 1 x", "MODE needs a whole number"),
            ("-memtest 1", "memtest"),
            ("-memtest 0 1", "BLOCKS needs a whole number from 1"),
            ("-threads 256 x 127", "-threads needs a whole number"),
            ("-s -k 127", "-s needs FOLDER"),
            ("-polite x", "-polite needs a whole number"),
            ("-d 0,1 127", "only the work file runs on several GPUs"),
            ("-d 0,,1", "-d needs a GPU's number"),
            ("-d 1,1", "GPU 1 twice"),
            ("--workers 0", "--workers needs a whole number from 1 to 256"),
            ("--wait 127", "--wait is for the work file only"),
            ("--iters 5", "--iters needs an exponent"),
            ("--worker 0 work.txt", "chooses its own work file"),
            ("N127", "there is no work file 'N127'"),
            ("M128", "not prime"),
            ("2^127", "'2^127' is not a whole number"),
            ("127 12x", "'12x' is not a whole number"),
            ("2-30", "write a range as in 2..3000"),
            ("status", "did you mean --status?"),
            ("9..3", "ends before it starts"),
            ("2..1200000001", "too large"),
            ("127 521 --shift 5", "--shift is for one exponent"),
            ("--no-files", "--no-files needs an exponent"),
            ("--no-files --send 127", "--send needs files"),
            ("--time-limit 1:30 127", "--time-limit needs a time such as"),
            ("--time-limit 0 127", "--time-limit needs a time such as"),
            ("--time-limit 5m -r", "--time-limit is for tests and the queue"),
            ("--html", "--html needs --status"),
            ("--status --html --prometheus", "only one of"),
            ("--status --output x", "--output needs --html or --prometheus"),
            ("--pause 127", "all the tests of this folder"),
            ("--user \x1b[2J 127", "--user needs a name"),
        ]:
            with self.subTest(arguments[:40]):
                out, err = self.run_program(*arguments.split(), code=2)
                self.assertIn(message, err)
                self.assertEqual((out, self.files()), ("", []))

    def test_a_script_gets_the_error_as_json(self):
        (error,) = self.events('1"\\\udcff', kind="error", code=2)
        # Windows hands the program U+FFFD in place of that byte.
        self.assertRegex(error["message"], r"""'1"\\(\\xFF|\\xEF\\xBF\\xBD)' is not a whole number""")

    def test_a_missing_gpu_is_an_error_only_when_asked_for(self):
        for arguments in ["-d 0 127", "--engine cufft 127", "-d 0 -r", "-cufftbench 1 2 1",
                          "-memtest 1 1"]:
            with self.subTest(arguments):
                _, err = self.run_program(*arguments.split(), code=3)
                self.assertRegex(err, "cannot use GPU 0: .*(driver|CUDA)")
                self.assertEqual(self.files(), [])
        out, _ = self.run_program(44497, "--iters", 10)
        self.assertIn("No GPU is available", out)

    def test_a_length_of_zero_is_automatic(self):
        self.write("CUDALucas.ini", "FFTLength=64\n")
        self.assertIn("M( 9941 )P", self.run_program("-f", 0, 9941)[0])

    def test_flags_of_a_test_get_a_notice_elsewhere(self):
        self.assertIn("--iters have no effect", self.run_program("--bench", 127, "--iters", 5)[0])

    def test_help_version_and_info(self):
        out, _ = self.run_program("-h")
        for flag in "-f -d -c -x -info -r --engine --shift --iters --bench -cufftbench".split():
            self.assertRegex(out, rf"(?m)^ +-?{flag}\b")
        self.assertRegex(self.run_program("-v", program="CUDALucas")[0], r"^lehmer \d+\.\d+\.\d+\n$")
        self.assertIn("No GPU", self.run_program("-info")[0])
        self.assertRegex(self.run_program("-info", 7)[0], r"(?s)GMP.*M\( 7 \)P")


if __name__ == "__main__":
    unittest.main()
