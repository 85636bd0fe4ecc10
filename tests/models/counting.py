"""What the checks of models share."""

import math
import os
import sys
from collections.abc import Iterable
from pathlib import Path

from support import ProgramTest


def flops_of(problem: str) -> int:
    operation, *words = problem.split()
    keys = dict(word.split("=") for word in words)

    def sizes(key: str, count: int, default: str = "1") -> list[int]:
        return (list(map(int, keys.get(key, default).split("x"))) * count)[:count]

    def product(names: str) -> int:
        return math.prod(int(keys.get(name, 1)) for name in names.split())

    if operation == "gemm":
        return 2 * product("m n k batch count")
    pads = sizes("pad", 4, "0")
    outputs = 1
    for axis, (side, taps) in enumerate(("hr", "ws")):
        reach = (product(taps) - 1) * sizes("dilation", 2)[axis] + 1
        outputs *= (product(side) + sum(pads[axis::2]) - reach) // sizes("stride", 2)[axis] + 1
    return 2 * outputs * product("n c k r s count") // product("groups")


def unnamed(problems: Iterable[str]) -> list[str]:
    return [problem.partition(" name=")[0] for problem in problems]


class ModelTest(ProgramTest):
    def setUp(self) -> None:
        super().setUp()
        self.environment.update(
            CLSWEEP_PYTHON=sys.executable,
            PYTHONPATH=os.environ["PYTHONPATH"],
            PYTHONDONTWRITEBYTECODE="1",
        )

    def printed(self, path: Path | str, **dims: object) -> tuple[list[str], str]:
        """The problems and the warnings of `clsweep workloads`."""
        options = [f"--dim={name}={value}" for name, value in dims.items()]
        output, errors = self.run_program("workloads", path, *options)
        return output.splitlines(), errors

    def assert_problems(self, problems: list[str], expected: list[str]) -> None:
        """Also, that the program takes them, and spells them in the same way."""
        self.assertEqual(unnamed(problems), expected)
        (self.home / "problems").write_text("\n".join(problems))
        self.assertEqual(self.printed("problems"), (problems, ""))
