"""Runs Debian sid's llama.cpp, which scripts/check-ggml unpacks, with and without the back end."""

import re
from dataclasses import dataclass

from support import BUILD, ProgramTest

FOLDER = BUILD / "llama"
BACK_END = BUILD / "lib/libggml-clsweep.so"
RUN = FOLDER / "run"
REPORT_LINE = re.compile(r"^ggml-clsweep: (\S+) +(\d+) +(\d+) +([\d.]+)", re.MULTILINE)


@dataclass
class Line:
    """Of the report."""

    names: str
    rows: int
    calls: int
    gflop: float


def report_in(errors: str) -> list[Line]:
    return [
        Line(names, int(rows), int(calls), float(gflop))
        for names, rows, calls, gflop in REPORT_LINE.findall(errors)
    ]


class LlamaTest(ProgramTest):
    def setUp(self) -> None:
        super().setUp()
        self.environment.update(GGML_BACKEND_PATH=str(BACK_END), GGML_CLSWEEP_REPORT="1")
        # Spinning threads would take ten times as long on a busy machine.
        self.environment["OMP_WAIT_POLICY"] = "passive"

    def pretend_gpu(self) -> None:
        """PoCL then says that it has memory of its own, so activations travel in 16 bits."""
        self.misbehave(FAULT_GPU="1")

    def take_all(self) -> None:
        self.environment["GGML_CLSWEEP_TAKE_ALL"] = "1"

    def llama(self, *words: object) -> tuple[str, str]:
        return self.run_program(*words, program=RUN)
