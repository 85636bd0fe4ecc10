"""What is wrong with one program, by one compiler."""

import inspect
import json
import re
import sys
from dataclasses import asdict, dataclass, field

from compilers import listing
from compilers.compiler import BuildError, Compiler, cached
from compilers.programs import Program, families

# By how a family's name ends. The first that fits applies.
MATRIX_INSTRUCTIONS = {
    "wgmma": "wgmma.mma_async",
    "wmma": "v_wmma_",
    "mma": "mma.sync",
    "mfma": "v_mfma_",
    "xmx": " dpas",
    "subgroup": None,
}
FEW_MULTIPLY_ADDS = 16  # a loop with fewer waits for memory, whether they are fused or not


@dataclass
class Verdict(listing.Reading):
    built: bool = True
    faults: list[str] = field(default_factory=list)
    matrix_instructions: list[str] = field(default_factory=list)
    resources: str = ""

    @property
    def share(self) -> float:
        """Of multiply-adds, among the inner loop's instructions."""
        return self.multiply_adds / max(self.instructions, 1)


def instruction_of(family: str) -> str | None:
    if families()[family]:
        return None
    for ending, instruction in MATRIX_INSTRUCTIONS.items():
        if family.endswith(ending):
            return instruction
    raise SystemExit(f"Add the instruction of {family} to {__file__}")


def judged(text: str, compiler: Compiler) -> Verdict:
    verdict = Verdict()
    if compiler.dialect:
        verdict = Verdict(**asdict(listing.read(text, compiler.dialect)))
    if verdict.private_in_loops:
        verdict.faults.append(f"uses private memory in an inner loop ({verdict.private_in_loops}x)")
    if 2 * verdict.unfusable > verdict.multiply_adds >= FEW_MULTIPLY_ADDS:
        verdict.faults.append(f"forbids fusing {verdict.unfusable} multiply-adds")
    verdict.faults += compiler.faults_beyond_loops(text)
    verdict.matrix_instructions = [i for i in MATRIX_INSTRUCTIONS.values() if i and i in text]
    notes = re.findall(compiler.resources, text) if compiler.resources else []
    verdict.resources = ", ".join(" ".join(note.split()) for note in notes)
    return verdict


def verdict_on(program: Program, compiler: Compiler) -> Verdict:
    def afresh() -> str:
        return json.dumps(asdict(judged(compiler.listing_of(program), compiler)))

    judges = [listing, sys.modules[__name__], sys.modules[type(compiler).__module__]]
    key = [*compiler.key_of(program), compiler.dialect, *map(inspect.getsource, judges)]
    try:
        return Verdict(**json.loads(cached(key, afresh)))
    except BuildError as error:
        return Verdict(built=False, faults=[f"does not build: {error}"])
