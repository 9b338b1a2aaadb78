"""Draws the tables of this folder as a chart: python3 fft_sizes/chart.py > docs/speed.svg"""
import sys
from collections.abc import Iterator
from pathlib import Path

import matplotlib.pyplot as plt
from matplotlib.ticker import FuncFormatter, NullFormatter

HERE = Path(__file__).parent


def rows(name: str) -> list[list[str]]:
    lines = (HERE / name).read_text().splitlines()
    return [line.split("\t") for line in lines if not line.startswith("#")]


def staircase(engine: str) -> tuple[list[int], list[float]]:
    """The last exponent that each length is chosen for, with the least time at that exponent."""
    times = {int(row[1]): float(row[2]) for row in rows("h100_timings.tsv") if row[0] == engine}
    limits = {}
    for length, limit, *_ in rows(f"{engine}_limits.tsv"):
        words = int(length.rstrip("K")) << (10 if length.endswith("K") else 0)
        limits[int(limit)] = times[words]
    exponents = sorted(limits)
    return exponents, [min(limits[q] for q in exponents if q >= p) for p in exponents]


def benchmarks() -> Iterator[tuple[str, list[int], list[float]]]:
    """The last three columns of the table in docs/performance.md."""
    lines = (HERE.parent / "docs/performance.md").read_text().splitlines()
    table = [[cell.split()[0] for cell in line.strip("|").split("|")]
             for line in lines if line.startswith("| ")]
    figures = [row for row in table if row[0].isdigit()]
    for column, name in enumerate(("lehmer, cufft engine", "PRPLL", "CUDALucas"), start=-3):
        yield name, [int(r[0]) for r in figures], [float(r[column]) for r in figures]


plt.rcParams.update({"svg.fonttype": "none", "svg.hashsalt": "lehmer"})
figure, axes = plt.subplots(figsize=(8, 4.5), layout="tight")
axes.step(*staircase("fused"), where="pre", label="lehmer, fused engine")
for (name, xs, ys), marker in zip(benchmarks(), ("C1s", "ko", "k^"), strict=True):
    axes.plot(xs, ys, marker, markersize=5, label=name)
axes.set(xscale="log", yscale="log", xlim=(5e6, 1.2e9), ylim=(7, 2500), xlabel="Exponent",
         ylabel="Microseconds per iteration", title="Lucas-Lehmer iterations on an H100")
axes.set_xticks([m * 1e6 for m in (5, 10, 20, 50, 100, 200, 500, 1000)])
axes.set_yticks([10, 20, 50, 100, 200, 500, 1000, 2000])
axes.xaxis.set(major_formatter=FuncFormatter(lambda p, _: f"{p / 1e6:g}M"),
               minor_formatter=NullFormatter())
axes.yaxis.set(major_formatter="{x:g}", minor_formatter=NullFormatter())
axes.grid(alpha=0.3)
axes.legend()
figure.savefig(sys.stdout.buffer, format="svg", metadata={"Date": None, "Creator": None})
