"""Shows that a compiler's listings are understood, before their silence is believed."""

from collections.abc import Iterator

from compilers.compiler import HERE, Compiler
from compilers.listing import Dialect
from compilers.programs import Program
from compilers.verdict import Verdict, verdict_on


def planted(compiler: Compiler, options: str) -> Verdict:
    program = Program(HERE / "planted.cl", "planted", 256, f"-cl-std=CL1.2 -w {options}")
    return verdict_on(program, compiler)


def blind_spots(compiler: Compiler) -> Iterator[str]:
    if planted(compiler, "-DSUMS=none").built:
        yield "a planted build error goes unseen"
    if not compiler.dialect:
        return
    sound = planted(compiler, "-DSUMS=16")
    if sound.faults or sound.matrix_instructions or sound.multiply_adds not in range(8, 33):
        yield f"a sound kernel of 16 multiply-adds is misread: {sound}"
    kinds = {"private array": f"-DSUMS={compiler.too_many_sums} -DINDEXED"}
    if compiler.allocates_registers:
        kinds["spill"] = f"-DSUMS={compiler.too_many_sums}"
    if compiler.dialect.unfusable != Dialect.unfusable:
        kinds["precise multiplication"] = "-DSUMS=16 -DPRECISE"
    for kind, options in kinds.items():
        verdict = planted(compiler, options)
        if not verdict.built or not verdict.faults:
            yield f"a planted {kind} goes unseen: {verdict}"
