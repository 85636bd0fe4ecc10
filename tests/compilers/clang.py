"""Targets whose own compilers do not run offline. Clang shows only that their programs build."""

import re
import shutil
import subprocess
from functools import cache
from pathlib import Path

from compilers.compiler import Compiler, run
from compilers.programs import Program


@cache
def clang_version() -> str:
    return f"clang {subprocess.check_output(['clang-19', '-dumpversion'], text=True).strip()}"


class Clang(Compiler):
    toolchain = "clang"

    def version(self) -> str:
        has_ptxas = self.target.startswith("sm_") and shutil.which("ptxas")
        return clang_version() + (" and ptxas" if has_ptxas else "")

    def assemble(self, program: Program, folder: Path) -> str:
        clang = ["clang-19", "-cl-std=CL1.2", "-O2", "-w", "-include", "opencl-c.h", "-S"]
        clang += [str(program.source), "-o", "out"]
        if not self.target.startswith("sm_"):
            run([*clang, "--target=spir64", "-emit-llvm"], folder)
            return (folder / "out").read_text()
        features = ["-Xclang", "-target-feature", "-Xclang", "+ptx83"]
        run([*clang, "--target=nvptx64-nvidia-nvcl", f"-march={self.target}", *features], folder)
        # Built-in functions are left for a driver to link. The rest is as in
        # device/opencl/programs.cpp.
        text = re.sub(r"(?m)^\.func .*_Z", r".extern \g<0>", (folder / "out").read_text())
        arch = "sm_90a" if "//@" in text else self.target
        text = re.sub(r"(?m)^\.target .*", f".target {arch}", text).replace("//@", "")
        if shutil.which("ptxas"):
            (folder / "out.ptx").write_text(text)
            run(["ptxas", "-c", "-arch", arch, "out.ptx"], folder)
        return text
