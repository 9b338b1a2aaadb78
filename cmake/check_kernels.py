"""Compiles kernels for some architectures, and fails if one imports a function or spills.

Usage: check_kernels.py NVCC ARCHITECTURES SOURCE...   such as: nvcc 75,120 kernels/ntt/rows.cu
"""
import re
import subprocess
import sys
import tempfile
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent


def faults(nvcc: str, architecture: str, source: Path) -> list[str]:
    with tempfile.TemporaryDirectory() as folder:
        cubin = Path(folder) / "kernels.cubin"
        compiled = subprocess.run(
            [nvcc, "-cubin", f"-arch=sm_{architecture}", "-std=c++20", "-O3", "-Xptxas=-v",
             "--expt-relaxed-constexpr", "-Wno-deprecated-gpu-targets", f"-I{ROOT / 'kernels'}",
             "-o", cubin, source],
            capture_output=True, text=True, check=False)
        if compiled.returncode != 0:
            return [compiled.stderr]
        symbols = subprocess.run(["readelf", "--wide", "--syms", cubin],
                                 capture_output=True, text=True, check=True).stdout
    imports = re.findall(r"FUNC .* UND (\S+)", symbols)
    spills = re.findall(r"properties for (\S+)\n.* ([1-9]\d*) bytes spill stores", compiled.stderr)
    return [f"imports {name}" for name in imports] + [
        f"{name} spills {count} bytes" for name, count in spills]


def main(nvcc: str, architectures: str, *sources: str) -> int:
    failed = False
    for architecture in architectures.split(","):
        for source in sources:
            found = faults(nvcc, architecture, Path(source))
            print(f"sm_{architecture} {source}:", "\n  ".join(found) or "clean", flush=True)
            failed = failed or bool(found)
    return int(failed)


if __name__ == "__main__":
    sys.exit(main(*sys.argv[1:]))
