"""Runs clang-tidy on every source file of a build: tidy.py BUILD JOBS [FILE...]

The GPU code is checked as the tests compile it, against the emulator's headers, since clang cannot
parse those of a recent CUDA Toolkit. The one file of the tests that needs a real GPU is left out.
Files that the tests compile a folder at a time are checked that way too.
"""
import json
import re
import subprocess
import sys
import tempfile
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

# Earlier versions go through every system header, which takes eight times as long.
TIDY = "clang-tidy-22"

Entry = dict[str, str]  # of compile_commands.json

build, jobs = Path(sys.argv[1]).resolve(), int(sys.argv[2])
only = {Path(name).resolve() for name in sys.argv[3:]}


def files_of(entry: Entry) -> set[Path]:
    """The project's source files that one command compiles."""
    source = Path(entry["file"])
    if source.parent.name == "Unity":
        return {Path(name) for name in re.findall(r'#include "(.+)"', source.read_text())}
    return set() if build in source.parents else {source}


entries = [entry for entry in json.loads((build / "compile_commands.json").read_text())
           if "nvcc" not in entry["command"].split()[0]]
# Each file is checked once: with its folder if it can be, or else against the emulator.
entries.sort(key=lambda entry: (-len(files_of(entry)), "emulator/include" not in entry["command"]))
covered: set[Path] = set()
commands: list[Entry] = []
for entry in entries:
    files = files_of(entry) - covered
    if files and (not only or files & only):
        covered |= files
        commands.append(entry)

with tempfile.TemporaryDirectory() as database, ThreadPoolExecutor(jobs) as pool:
    Path(database, "compile_commands.json").write_text(json.dumps(commands))
    config = Path(__file__).resolve().parent.parent / ".clang-tidy"

    def passes(entry: Entry) -> bool:
        run = subprocess.run([TIDY, "--quiet", "-p", database, f"--config-file={config}",
                              entry["file"], "--extra-arg=-Wno-unknown-warning-option",
                              "--extra-arg=-Wno-deprecated-declarations"],  # in GCC's own library
                             capture_output=True, text=True, check=False)
        if run.returncode != 0:
            print(run.stdout or run.stderr, flush=True)
        return run.returncode == 0

    failed = list(pool.map(passes, commands)).count(False)
print(f"clang-tidy: {len(covered)} files in {len(commands)} runs, {failed} runs with findings")
sys.exit(failed != 0)
