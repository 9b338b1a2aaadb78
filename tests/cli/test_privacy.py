"""What is private stays private, and text stays text."""
import json
import os
import stat
import struct
import unittest

from harness import AID, CliTest

ESC = "\x1b"


class Ids(CliTest):
    def setUp(self):
        super().setUp()
        self.addCleanup(os.umask, os.umask(0o022))

    def mode_of(self, name):
        return stat.S_IMODE((self.folder / name).stat().st_mode)

    def write_with_mode(self, name, text, mode):
        self.write(name, text)
        (self.folder / name).chmod(mode)

    def test_files_made_for_them_are_as_private_as_the_add_file(self):
        self.write_with_mode("worktodo.add", f"Test={AID},523\nTset={AID},541\n", 0o600)
        self.run_program()
        self.assertEqual(self.answered(), [(523, AID)])
        self.assertEqual((self.mode_of("worktodo.txt"), self.mode_of("results.txt")), (0o600, 0o600))
        self.assertIn(b"Tset=0123****", self.read("lehmer.log"))

    def test_no_open_file_has_one_while_a_result_waits(self):
        self.write_with_mode("worktodo.txt", f"PRP={AID},1,2,523,-1\nTest={AID[:-1]},9973\n", 0o640)
        (self.folder / "results.txt").mkdir()
        self.assertIn(AID, self.run_until_stuck("-c", 100))
        self.assertEqual([path.name for path in self.folder.rglob("*")
                          if path.is_file() and AID[:20].encode() in path.read_bytes()],
                         ["worktodo.txt"])

    def test_results_are_no_more_open_than_any_source_or_the_umask(self):
        for work, add, results in (0o666, 0o666, 0o644), (0o644, 0o600, 0o600), (0o440, 0o644, 0o640):
            self.setUp()
            self.write_with_mode("worktodo.txt", "", work)
            self.write_with_mode("worktodo.add", f"Test={AID},523\n", add)
            self.run_program()
            self.assertEqual((self.mode_of("worktodo.txt"), self.mode_of("results.txt")),
                             (work, results))

    def test_nor_is_a_file_that_is_made_behind_a_link(self):
        self.write_with_mode("worktodo.add", f"Test={AID},523\n", 0o600)
        for name in "worktodo.txt", "results.txt":
            (self.folder / name).symlink_to("real-" + name)
        self.run_program()
        self.assertEqual(self.answered("real-results.txt"), [(523, AID)])
        self.assertEqual((self.mode_of("worktodo.txt"), self.mode_of("results.txt")), (0o600, 0o600))

    def test_a_file_that_is_replaced_keeps_its_owner_group_and_access_list(self):
        self.write_with_mode("worktodo.txt", "Test=523\n", 0o660)
        path = self.folder / "worktodo.txt"
        if os.geteuid() == 0:
            os.chown(path, 1234, 5678)
        # The owner, the user 4321, the group, the mask, and others.
        entries = (1, 6, -1), (2, 6, 4321), (4, 0, -1), (16, 6, -1), (32, 0, -1)
        try:
            os.setxattr(path, "system.posix_acl_access",
                        struct.pack("<I", 2) + b"".join(struct.pack("<HHi", *e) for e in entries))
        except OSError:
            print("this file system has no access lists")

        def rights():
            status = path.stat()
            return (status.st_uid, status.st_gid, status.st_mode,
                    {name: os.getxattr(path, name) for name in os.listxattr(path)})

        before = rights()
        self.run_program()
        self.assertEqual((self.read("worktodo.txt"), rights()), (b"", before))

    def test_a_checkpoint_keeps_its_mode(self):
        self.run_program(2207, "--iters", 100)
        (self.folder / "M2207.ll.ckpt").chmod(0o600)
        self.run_program(2207, "--iters", 200)
        self.assertEqual(self.mode_of("M2207.ll.ckpt"), 0o600)


class Text(CliTest):
    def assert_escaped(self, *arguments, code=0, shown=r"\x1B"):
        text = "".join(self.run_program(*arguments, code=code))
        if "lehmer.log" in self.files():
            text += self.read("lehmer.log").decode()
        self.assertIn(shown, text)
        self.assertNotRegex(text, "[\x00-\x09\x0b-\x1f\x7f-\x9f\u202e]")
        self.assertLess(len(text), 2000)

    def test_an_escape_in_a_name_an_engine_or_an_exponent(self):
        long = ESC + "[2J" + "x" * 10_000
        self.assert_escaped("--engine", long, 523, code=2)
        self.assert_escaped("5" + long, code=2)
        self.write("CUDALucas.ini", f"WorkFile={long}\n")
        self.assert_escaped(code=2)
        self.write_all({"CUDALucas.ini": f"WorkFile=a{ESC}[2J\n", f"a{ESC}[2J": "Test=523\n"})
        self.assert_escaped()
        self.assertEqual(self.answered(), [(523, None)])

    def test_other_places_and_other_controls(self):
        long = ESC + "x" * 10_000
        for arguments in ["-f", long, 523], ["--" + long], [523, long], ["-s", long, 523]:
            self.assert_escaped(*arguments, code=2)
        self.assert_escaped("--verify", ESC, code=1)
        self.assert_escaped("9" * 10_000, code=2, shown="too large")
        self.write("a\nb\u202e\x9b", "Test=523\n")
        self.assert_escaped("a\nb\u202e\x9b", shown=r"a\x0Ab\xE2\x80\xAE\xC2\x9B")
        self.write("CUDALucas.ini", f"OutputHInterval=1\nOutputString={ESC}%p\n")
        self.assert_escaped("-x", 500, 523)

    def test_json_gives_a_name_back_as_it_is(self):
        name = f'a"{ESC}\x9b\u202e点'
        out, _ = self.run_program("--json", "--prp", 523, "--iters", 5, "--proof-dir", name)
        self.assertTrue(out.isascii())
        self.assertIn(f"{name}/M523.points", [json.loads(e).get("folder") for e in out.splitlines()])


if __name__ == "__main__":
    unittest.main()
