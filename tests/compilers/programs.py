"""The programs that clsweep would run on a described device."""

import subprocess
from collections.abc import Iterable
from dataclasses import dataclass
from functools import cache
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
DUMP_DEFAULTS = ROOT / "build/bin/dump-defaults"


@dataclass(frozen=True)
class Program:
    """One kernel of a source file, which is named by its hash."""

    source: Path
    kernel: str
    group_size: int
    options: str = "-cl-std=CL1.2 -w"


@dataclass(frozen=True)
class Plan:
    device: str
    family: str
    config: str
    problem: str
    programs: tuple[Program, ...]


def plans_of(
    folder: Path, device: str, whose: str, problems: Iterable[str], changes: Iterable[str] = ()
) -> list[Plan]:
    """See dump_defaults.cpp."""
    dumped = subprocess.run(
        [DUMP_DEFAULTS, folder, device, whose, *changes],
        input="\n".join(problems),
        stdout=subprocess.PIPE,
        text=True,
    )
    if dumped.returncode:
        raise SystemExit(2)
    launches: dict[tuple[str, str, str], list[Program]] = {}
    for line in dumped.stdout.splitlines():
        source, kernel, group_size, options, family, config, problem = line.split("\t")
        program = Program(Path(source), kernel, int(group_size), options)
        launches.setdefault((family, config, problem), []).append(program)
    return [Plan(device, *case, tuple(programs)) for case, programs in launches.items()]


@cache
def families() -> dict[str, bool]:
    """Whether each is portable."""
    lines = subprocess.check_output([DUMP_DEFAULTS], text=True).splitlines()
    return {name: portable == "true" for name, portable in map(str.split, lines)}


def listed_in(path: Path, *keys: str) -> list[str]:
    """A workload file's problems, once with each of those additions."""
    lines = [line for line in path.read_text().splitlines() if line and line[0] != "#"]
    return [f"{line} {more}" for more in keys or [""] for line in lines]


def standard_problems() -> list[str]:
    return [
        *listed_in(ROOT / "workloads/gemm.txt", "", "type=f16", "type=i8"),
        *listed_in(ROOT / "workloads/conv.txt", "pass=all"),
        "mnist",
        # Kinds that those lack.
        "gemm m=1024 n=3072 k=768 tb=1 bias=1 act=gelu const=b",
        "gemm m=3 n=4096 k=4096 type=f16 btype=q4_k tb=1 const=b",
        "conv n=2 c=320 h=64 w=64 k=320 r=3 s=3 pad=1 type=f16 layout=nhwc",
        "conv n=32 c=384 h=14 w=14 k=384 r=7 s=7 pad=3 groups=384 type=f16 layout=nhwc",
    ]


def matrix_problems() -> list[str]:
    return [
        *listed_in(ROOT / "workloads/gemm.txt", "type=f16", "type=bf16", "type=i8"),
        *listed_in(ROOT / "workloads/conv.txt", "type=f16 layout=nhwc pass=all"),
    ]
