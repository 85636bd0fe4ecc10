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

    def assemble(self, program: Program, folder: Path) -> str:
        headers = max(self.root.glob("usr/lib/llvm-*/lib/clang/*/include"))
        options = f"-I{headers.relative_to(self.root / 'usr/lib')} {program.options}"
        builder = self.builder()
        said = builder.build(program.source, program.kernel, options).replace("MESA: info: ", "")
        self.idle.put(builder)
        kernels = re.findall(self.native_code, said, re.DOTALL)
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
