"""Checks that each folder includes only those above it, and that every visit is exhaustive."""

import re
import sys
from collections.abc import Iterator
from pathlib import Path

ROOT = Path(__file__).resolve().parents[1]
FOLDERS = [
    *("os", "device", "kernels", "wire", "db", "runtime", "workloads", "reports", "checking"),
    *("worker", "tuner", "compare", "server", "cli"),
]
INCLUDE = re.compile(r'#include "(\w+)/')
PARTIAL_VISIT = re.compile(r"\b(get|get_if|holds_alternative)<(Gemm|Conv)>")


def faults_in(path: Path, allowed: list[str]) -> Iterator[str]:
    for number, line in enumerate(path.read_text().splitlines(), 1):
        where = f"{path.relative_to(ROOT)}:{number}"
        if (included := INCLUDE.match(line)) and included[1] not in allowed:
            yield f"{where}: {allowed[-1]}/ may not include {included[1]}/"
        if PARTIAL_VISIT.search(line):
            yield f"{where}: use by_operation(), which does not compile with an operation missing"


def main() -> int:
    faults = [
        fault
        for depth, folder in enumerate(FOLDERS, 1)
        for path in sorted((ROOT / folder).rglob("*.[ch]pp"))
        for fault in faults_in(path, FOLDERS[:depth])
    ]
    for fault in faults:
        print(fault)
    return 1 if faults else 0


if __name__ == "__main__":
    sys.exit(main())
