"""liblehmer as `cmake --install` leaves it, for programs in C."""
import re
import unittest

from manual import BUILD, ROOT, FolderTest, examples


class Installed(FolderTest):
    def setUp(self):
        super().setUp()
        self.output_of("cmake", "--install", BUILD, "--prefix", "first", "--component", "library")
        self.prefix = (self.folder / "first").rename(self.folder / "moved")
        (self.library,) = self.prefix.glob("lib*/**/liblehmer.so")

    def built(self, source):
        flags, _ = self.output_of("pkg-config", "--cflags", "--libs", "lehmer",
                                  PKG_CONFIG_PATH=str(self.library.parent / "pkgconfig"))
        self.output_of("cc", "-std=c99", "-Wall", "-Werror", source, "-o", "program", *flags.split(),
                       f"-Wl,-rpath,{self.library.parent}")
        return "./program"

    def test_the_example_by_pkg_config(self):
        program = self.built(self.prefix / "share/doc/lehmer/examples/ll.c")
        self.assertEqual(self.output_of(program, 9941), (f"M9941 is prime, res64 {0:016x}\n", ""))
        self.assertEqual(self.output_of(program, 11)[0], f"M11 is composite, res64 {1736:016x}\n")
        self.assertIn("not prime", self.output_of(program, 15, code=1)[1])
        self.assertIn("usage", self.output_of(program, "7x", code=2)[1])

    def test_the_manual_in_c(self):
        for source, output in examples("c"):
            (self.folder / "example.c").write_text(source)
            self.assertEqual(self.output_of(self.built("example.c")), (output, ""))

    def test_the_manual_in_cmake(self):
        (self.folder / "CMakeLists.txt").write_text(examples("cmake")[0][0])
        (self.folder / "ll.c").write_text((ROOT / "examples/ll.c").read_text())
        self.output_of("cmake", "-B", "build", f"-DCMAKE_PREFIX_PATH={self.prefix}")
        self.output_of("cmake", "--build", "build")
        self.assertIn("is prime", self.output_of("build/ll", 127)[0])

    def test_it_exports_the_header_and_nothing_else(self):
        declared = re.findall(r"^\w.* (lehmer_\w+)\(", (ROOT / "include/lehmer.h").read_text(), re.M)
        symbols, _ = self.output_of("nm", "--dynamic", "--defined-only", self.library)
        self.assertCountEqual(re.findall(r"^\w+ [^A] (\w+)", symbols, re.M), declared)


if __name__ == "__main__":
    unittest.main()
