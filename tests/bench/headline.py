#!/usr/bin/env python3
"""Repeats the rows of docs/performance.md's first table that are against PyTorch.

A row is tuned once, from empty caches, and is timed once each time that you run this. The table
gives the worst of all the runs in FOLDER, rounded down. FOLDER/ROW has each problem's times.
"""

import argparse
import os
import re
import subprocess
import sys
from dataclasses import dataclass
from pathlib import Path

HERE = Path(__file__).parent


@dataclass
class Row:
    title: str
    seconds: int  # of tuning
    timed: list[str]
    tuned: list[str] | None = None  # if they are not the problems that are timed
    cold: bool = False
    peer: str = "PyTorch"


def headline_rows(clsweep: Path) -> dict[str, Row]:
    def problems(workload: str | Path, *options: str, adding: str = "") -> list[str]:
        listed = subprocess.check_output([clsweep, "workloads", workload, *options], text=True)
        return [f"{line} {adding}" for line in listed.splitlines()]

    def layers(form: str) -> list[str]:
        return problems("conv", "--batch", "64", adding=f"pass=all {form}")

    lengths = problems(HERE / "workloads/lengths.txt")
    ranges = dict.fromkeys(re.sub(r"m=\d+", "m=1..4096 const=b", line) for line in lengths)
    quantised = problems(HERE / "workloads/quantised-gpu.txt")
    return {
        "lengths": Row(
            "A language model's products at many lengths, bf16", 120, lengths, [*ranges], cold=True
        ),
        "q4_0": Row(
            "The same model at one token, with q4_0 weights",
            15,
            [line for line in quantised if {"m=1", "btype=q4_0"} <= set(line.split())],
            cold=True,
            peer="PyTorch in bf16",
        ),
        "gemm-f32": Row("GEMM, f32", 30, problems("gemm")),
        "gemm-f16": Row("GEMM, f16", 35, problems("gemm", adding="type=f16")),
        "small": Row("Inference at a batch of 1, f16", 25, problems(HERE / "workloads/small.txt")),
        "conv-f16": Row("Convolution, f16 NHWC, three passes", 65, layers("type=f16 layout=nhwc")),
        "conv-f32": Row("Convolution, f32 NCHW, three passes", 100, layers("type=f32")),
    }


def run(command: list[str | Path], folder: Path, log: Path) -> None:
    """Uses the row's own database and caches. Only a command that succeeds leaves `log`."""
    own = {"CLSWEEP_DB": "results.db", "CLSWEEP_CACHE": "cache", "CUDA_CACHE_PATH": "driver-cache"}
    environment = os.environ | {variable: str(folder / name) for variable, name in own.items()}
    unfinished = log.with_suffix(".unfinished")
    with unfinished.open("w") as output:
        if subprocess.run(command, env=environment, stdout=output, check=False).returncode:
            sys.exit(f"{command[0]} failed; its output is in {unfinished}")
    unfinished.rename(log)


def add_run(row: Row, build: Path, folder: Path) -> None:
    folder.mkdir(parents=True, exist_ok=True)
    tuned, timed, sweep = folder / "tuned.txt", folder / "timed.txt", folder / "sweep.log"
    tuned.write_text("\n".join(row.tuned or row.timed))
    timed.write_text("\n".join(row.timed))
    if not sweep.exists():
        options = ["--workload", str(tuned), "--no-fold", "--budget", f"{row.seconds}s"]
        run([build / "bin/clsweep", "tune", *options], folder, sweep)
    log = folder / f"run-{len([*folder.glob('run-*.log')]) + 1}.log"
    flags = ["--cold"] if row.cold else []
    run([HERE / "versus_torch.py", *flags, build, timed], folder, log)


def worst_figures(runs: list[str]) -> list[str]:
    """The mean and the lowest row, untuned and then tuned, from versus_torch.py's outputs."""
    cells = []
    for series in ("untuned", "tuned"):
        figures = re.findall(rf", {series}: mean (\d+\.\d\d)\d*, lowest (\d+\.\d\d)", "".join(runs))
        cells += [min(column, key=float) for column in zip(*figures, strict=True)]
    return cells


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("build", type=Path, help="holds bin/clsweep and lib/libclsweep.so")
    parser.add_argument("folder", type=Path, help="where the databases and the runs are kept")
    parser.add_argument("rows", nargs="*", help="only these rows, such as gemm-f32")
    options = parser.parse_args()
    rows = headline_rows(options.build / "bin/clsweep")
    if unknown := set(options.rows) - set(rows):
        parser.error(f"there is no row {min(unknown)}; the rows are {', '.join(rows)}")
    print("| workload | against | untuned: mean | lowest row | tuned: mean | lowest row | runs |")
    print("| --- | --- | ---: | ---: | ---: | ---: | ---: |", flush=True)
    for name in options.rows or rows:
        row, folder = rows[name], options.folder.resolve() / name
        add_run(row, options.build, folder)
        runs = [log.read_text() for log in folder.glob("run-*.log")]
        cells = [row.title, row.peer, *worst_figures(runs), str(len(runs))]
        print(f"| {' | '.join(cells)} |", flush=True)


if __name__ == "__main__":
    main()
