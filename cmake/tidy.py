"""Runs clang-tidy on every source file of a build: tidy.py BUILD JOBS [FILE...]

The GPU code is checked as the tests compile it, against the emulator's headers, since clang cannot
parse those of a recent CUDA Toolkit. The one file of the tests that needs a real GPU is left out.
"""
import json
import subprocess
import sys
import tempfile
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

build, jobs, *only = sys.argv[1:]
build = Path(build).resolve()
commands = {}
for entry in json.loads((build / "compile_commands.json").read_text()):
    source = Path(entry["file"])
    wanted = not only or source in [Path(name).resolve() for name in only]
    if wanted and build not in source.parents:
        if source not in commands or "emulator/include" in entry["command"]:
            commands[source] = entry
commands = {source: entry for source, entry in commands.items()
            if "nvcc" not in entry["command"].split()[0]}

with tempfile.TemporaryDirectory() as database, ThreadPoolExecutor(int(jobs)) as pool:
    Path(database, "compile_commands.json").write_text(json.dumps(list(commands.values())))

    def passes(source):
        run = subprocess.run(["clang-tidy", "--quiet", "-p", database, source,
                              "--extra-arg=-Wno-unknown-warning-option"],
                             capture_output=True, text=True, check=False)
        if run.returncode != 0:
            print(run.stdout or run.stderr, flush=True)
        return run.returncode == 0

    failed = list(pool.map(passes, commands)).count(False)
print(f"clang-tidy: {len(commands)} files, {failed} with findings")
sys.exit(failed != 0)
