"""AMD's GPUs, by upstream Clang with ROCm's device libraries."""

from pathlib import Path

from compilers.compiler import Compiler, loader_of, run
from compilers.listing import Dialect
from compilers.programs import Program

DIALECT = Dialect(
    label=r"^\.?(L?BB\w+):",
    instruction=r"^\t[a-z]",
    # A far jump adds its label to the program counter.
    jump=r"(?:s_c?branch\w* |s_add\w* .*\()\.?(L?BB\w+)",
    no_next=r"s_branch|s_setpc|s_endpgm",
    multiply_add=r"v_(dual_|pk_)?(fma|mac_|mad_(f|mix|i32_i24)|dot|wmma|mfma)",
    # Before gfx940, private memory is read as a buffer. So are images, but with a format.
    private=r"^\t(scratch_|buffer_(load|store)_(?!format|d16_format))",
    global_store=r"^\t(global|flat)_(store|atomic)",
)


class Amd(Compiler):
    toolchain = "sid"
    package = "clang-21"
    dialect = DIALECT
    resources = r"; ((?:NumVgprs|NumAgprs|ScratchSize|Occupancy|LDSByteSize): \d+)"

    def assemble(self, program: Program, folder: Path) -> str:
        llvm = self.root / "usr/lib/llvm-21"
        resources = llvm / "lib/clang/21"
        command = [
            *loader_of(self.root),
            *(llvm / "bin/clang", "-no-canonical-prefixes", "-resource-dir", resources),
            *("--target=amdgcn-amd-amdhsa", f"-mcpu={self.target}", "-O3", "-S"),
            f"--rocm-device-lib-path={resources}/amdgcn/bitcode",
            *("-mllvm", "-amdgpu-internalize-symbols"),
            *(*program.options.split(), program.source, "-o", "out.s"),
        ]
        run(command, folder)
        text = (folder / "out.s").read_text()
        start = text.index(f"\n{program.kernel}:")
        return text[start : text.index("; COMPUTE_PGM", start)]
