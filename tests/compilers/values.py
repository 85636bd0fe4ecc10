"""Runs OpenCLOn12's DXIL on the CPU, and checks what it computes."""

import re
from collections.abc import Iterator
from pathlib import Path
from tempfile import TemporaryDirectory

from compilers.compiler import HERE, BuildError, Compiler, run
from compilers.programs import ROOT, Plan, families, listed_in, plans_of

DEVICE = "openclon12"
MNIST = "conv n=2 c=1 h=28 w=28 k=32 r=3 s=3"
# Every family that takes one of these runs it. Direct3D cannot store one byte, and an odd width
# puts two rows' in one word.
FOR_ALL = [
    MNIST,
    "gemm m=37 n=45 k=90 bias=1 act=relu",
    "gemm m=37 n=45 k=90 type=f16 tb=1",
    "gemm m=37 n=45 k=90 type=i8 out=i8",
    "conv n=2 c=8 h=7 w=9 k=12 r=1 s=1",
    "conv n=2 c=8 h=7 w=9 k=8 r=3 s=3 pad=1 groups=8",
    "conv n=2 c=16 h=7 w=9 k=16 r=3 s=3 groups=4 layout=nhwc",
]
# Small problems get small tiles, so the pick for the first of each pair runs on the second.
SCALED_DOWN = {
    "gemm m=4096 n=4096 k=4096 tb=1": "gemm m=136 n=132 k=72 tb=1",
    "gemm m=1025 n=1025 k=1025": "gemm m=129 n=131 k=67",
    "conv n=64 c=64 h=56 w=56 k=64 r=3 s=3 pad=1": "conv n=2 c=16 h=9 w=9 k=20 r=3 s=3 pad=1",
    "conv n=64 c=3 h=99 w=99 k=64 r=7 s=7 stride=2": "conv n=2 c=3 h=21 w=21 k=9 r=7 s=7 stride=2",
}


def plans_to_run(folder: Path, problems: list[str] | None) -> list[Plan]:
    plans = plans_of(folder, DEVICE, "every", problems or FOR_ALL)
    for large, small in {} if problems else SCALED_DOWN.items():
        (pick,) = plans_of(folder, DEVICE, "untuned", [large])
        plans += plans_of(folder, DEVICE, pick.family, [small], pick.config.split())
    return plans


def families_left_out(folder: Path, plans: list[Plan]) -> set[str]:
    offered = plans_of(folder, DEVICE, "every", listed_in(HERE / "every_family.txt"))
    return {p.family for p in offered if families()[p.family]} - {p.family for p in plans}


def with_result_in_memory(declaration: re.Match[str]) -> str:
    """C cannot return such a struct in registers, as DXIL does."""
    result, name, types = declaration.groups()
    arguments = ", ".join(f"{kind} %a{at}" for at, kind in enumerate(types.split(", ")))
    return f"""declare void @op.{name}({result}*, {types})
        define {result} @dx.op.{name}({arguments}) {{
          %out = alloca {result}
          call void @op.{name}({result}* %out, {arguments})
          %all = load {result}, {result}* %out
          ret {result} %all
        }}"""


def for_the_cpu(dxil: str) -> str:
    """The same IR, to be linked with dxil_machine.c."""
    places = re.findall(r"(?m)^; argument (\d+) (\d+)", dxil)
    text = re.sub(r"(?m)^(target|attributes|!).*|addrspace\(3\)| #\d+|, !.*", "", dxil)
    text = re.sub(r"external +global (\[.*\])", r"internal global \1 zeroinitializer", text)
    # Without `fast`, a NaN that was wrongly read still reaches the output.
    text = re.sub(r"@__wrapped_\w+", "@kernel", text).replace(" fast ", " ")
    text = re.sub(r"@dx\.op\.(\w+)\(", r"@op.\1.any(", text)
    text = re.sub(r"@dx\.op\.(?!\w+Load)", "@op.", text)
    text = re.sub(r"declare (\S+) @dx\.op\.(\S+)\((.*)\)", with_result_in_memory, text)
    numbers = ", ".join(f"i32 {number}" for place in places for number in place)
    return f"""{text}
        @places = constant [{2 * len(places)} x i32] [{numbers}]
        @argument_count = constant i32 {len(places)}"""


class Runner:
    def __init__(self, compiler: Compiler, folder: Path) -> None:
        self.compiler = compiler
        self.folder = folder
        run(["clang-15", "-O1", "-fPIC", "-c", HERE / "dxil_machine.c", "-o", "machine.o"], folder)

    def fault_of(self, plan: Plan, damage: tuple[str, str] = ("", "")) -> str | None:
        """`damage` is some text of the DXIL, and what to put in its place."""
        with TemporaryDirectory() as name:
            libraries = Path(name)
            try:
                for program in set(plan.programs):
                    dxil = self.compiler.listing_of(program).replace(*damage)
                    (libraries / "k.ll").write_text(for_the_cpu(dxil))
                    library = f"{program.source.stem}.{program.kernel}.so"
                    link = ["-shared", "-Wl,-Bsymbolic,-z,defs", self.folder / "machine.o", "-lm"]
                    run(["clang-15", "-w", "-fPIC", "k.ll", *link, "-o", library], libraries)
                case = [plan.family, plan.problem, *plan.config.split()]
                run([ROOT / "build/bin/run-dxil", libraries, *case], libraries)
            except BuildError as error:
                return str(error)
        return None

    def blind_spots(self) -> Iterator[str]:
        (plan,) = plans_of(self.folder, DEVICE, "naive", [MNIST])
        fault = self.fault_of(plan, ("= fadd ", "= fsub "))
        if not fault or "run-dxil: conv" not in fault:
            yield f"planted subtractions give no wrong value: {fault}"
