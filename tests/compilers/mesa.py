"""GPUs under rusticl. A shim stands in for the kernel's driver, so Mesa can compile for them."""

import os
import queue
import re
import subprocess
from pathlib import Path

from compilers import amd
from compilers.compiler import BuildError, Compiler, loader_of
from compilers.listing import Dialect
from compilers.programs import Program


class Builder:
    """A process of build_kernel.c. It ends when its input does."""

    def __init__(self, command: list[str | Path], folder: Path, settings: dict[str, str]) -> None:
        environment = {k: v for k, v in os.environ.items() if not k.startswith("OCL_ICD_")}
        self.process = subprocess.Popen(
            command,
            cwd=folder,
            env=environment | settings,
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            text=True,
            errors="replace",
        )
        self.answer()

    def answer(self) -> str:
        assert self.process.stdout
        said = []
        for line in self.process.stdout:
            said.append(line)
            if line in ("== ready\n", "== built\n", "== refused\n"):
                return "".join(said)
        raise BuildError(f"{''.join(said[-10:])}(exit status {self.process.wait()})")

    def build(self, *fields: object) -> str:
        print(*fields, sep="\t", file=self.process.stdin, flush=True)
        return self.answer()


class Rusticl(Compiler):
    toolchain = "mesa"
    package = "mesa-opencl-icd"
    resources = r"(?m)^== (.*: \d+)"
    shim: str
    settings: dict[str, str]
    native_code: str  # a pattern for that of one kernel
    labels: str  # a pattern for those in it

    def __init__(self, target: str) -> None:
        super().__init__(target)
        self.idle: queue.SimpleQueue[Builder] = queue.SimpleQueue()

    def launcher(self) -> list[str | Path]:
        return loader_of(self.root)

    def builder(self) -> Builder:
        try:
            return self.idle.get_nowait()
        except queue.Empty:
            shim = f"lib{self.shim}_noop_drm_shim.so"
            command = [*self.launcher(), "--preload", shim, self.root / "build-kernel"]
            settings = {
                "OCL_ICD_VENDORS": "libRusticlOpenCL.so.1",
                "MESA_SHADER_CACHE_DISABLE": "true",
            }
            return Builder(command, self.root / "usr/lib", settings | self.settings)

    def kernels_in(self, said: str) -> list[str]:
        return re.findall(self.native_code, said, re.DOTALL)

    def assemble(self, program: Program, folder: Path) -> str:
        headers = max(self.root.glob("usr/lib/llvm-*/lib/clang/*/include"))
        options = f"-I{headers.relative_to(self.root / 'usr/lib')} {program.options}"
        builder = self.builder()
        said = builder.build(program.source, program.kernel, options).replace("MESA: info: ", "")
        self.idle.put(builder)
        kernels = self.kernels_in(said)
        if said.endswith("== refused\n") or not kernels:
            raise BuildError(said[-1500:])
        # Listings do not name their kernels, so all of the program's are judged together.
        apart = [re.sub(self.labels, rf"\g<0>_{at}", code) for at, code in enumerate(kernels)]
        return "\n".join(apart + re.findall("(?m)^== .*", said))


class Radeonsi(Rusticl):
    shim = "amdgpu"
    settings = {"RUSTICL_ENABLE": "radeonsi", "AMDGPU_GPU_ID": "navi31", "AMD_DEBUG": "cs,asm"}
    native_code = r"Shader main disassembly:(.*?)\*\*\* SHADER STATS"
    labels = r"\bBB\d+"
    dialect = amd.DIALECT


class Adreno(Rusticl):
    shim = "freedreno"
    settings = {"RUSTICL_ENABLE": "freedreno", "FD_GPU_ID": "740", "IR3_SHADER_DEBUG": "cs"}
    native_code = r"Native code for [^\n]*(.*?); CL: outputs"
    labels = r"\bl\d+"
    dialect = Dialect(
        label=r"^(l\w+):",
        instruction=r"^[(a-z]",
        jump=r"#(l\w+)",
        no_next=r"\b(jump|end)\b",
        multiply_add=r"\b(mad\.[fs]|madsh|dp\dacc)",
        private=r"\b(ldp|stp)\.",
        global_store=r"\b(stg|stib|atomic\.[gb])\.",
    )


class Mali(Rusticl):
    """Debian builds its driver only for ARM."""

    toolchain = "mesa-arm64"
    too_many_sums = 64  # it spills one at a time, which takes minutes with more
    shim = "panfrost"
    settings = {"RUSTICL_ENABLE": "panfrost", "PAN_GPU_ID": "9091", "BIFROST_MESA_DEBUG": "shaders"}
    native_code = (
        r"\n}[^\n]*\n\n( +[A-Z](?:[^\n]*\n(?=[ \n]))*[^\n]*)"  # after the last block of IR
    )
    labels = r"\bL\d+"
    dialect = Dialect(
        label=r"^(L\w+):",
        instruction=r"^ +[A-Z]",
        jump=r"BRANCHZ.* (L\w+)",
        no_next=r"BRANCHZ\.eq\S* 0x0,|\.end\b",
        multiply_add=r" (FMA|IMUL|IDPADD)\.",
        private=r"(LOAD|STORE)\S*\.force|thread_local",
        global_store=r" (STORE|ATOM)(?!\S*\.force)",
    )

    def launcher(self) -> list[str | Path]:
        libraries = self.root / "usr/lib/aarch64-linux-gnu"
        # A newer CPU would sign every return address, which is slow to emulate.
        qemu = ["qemu-aarch64", "-cpu", "cortex-a72"]
        return [*qemu, libraries / "ld-linux-aarch64.so.1", "--library-path", libraries]

    def kernels_in(self, said: str) -> list[str]:
        return [with_labels(code) for code in super().kernels_in(said)]


def with_labels(code: str) -> str:
    """Mali's branches count instructions, from the next one."""
    lines = [line for line in code.splitlines() if line.strip()]
    targets = set()
    for at, line in enumerate(lines):
        if branch := re.match(r"( +BRANCHZ.*)offset:(-?\d+)", line):
            targets.add(target := at + 1 + int(branch[2]))
            lines[at] = f"{branch[1]}L{target}"
    return "\n".join(f"L{at}:\n" * (at in targets) + line for at, line in enumerate(lines))
