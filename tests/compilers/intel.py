"""Intel's GPUs, by the compiler of Intel's own driver."""

import re
from pathlib import Path

from compilers.compiler import Compiler, loader_of, run
from compilers.listing import Dialect
from compilers.programs import Program


class Intel(Compiler):
    toolchain = "sid"
    package = "libigc2"
    resources = r"(?m)^// (\w+: +\d+)"
    dialect = Dialect(
        label=r"^(L\d+):",
        instruction=r"^(\(.*?\))? +[a-z]",
        # A goto's or a break's first label is only where the other lanes wait.
        jump=r" (?:(?:goto|break|cont)\S* .*(?= L\d)|(?:if|else|while|jmpi) .*?(?= L\d))( L\d+)",
        no_next=r"^(\(W\))? +(goto|jmpi|else|break)|EOT",
        multiply_add=r" (mad|dp4a|dpas\S*) ",
        private=r"scratch|\bss\[",
        # On Xe-LP, local memory is the surface FE.
        global_store=r"^(?!.*(scratch|\bss\[|FE +[{/])).*((store|atomic\w*)\.ugm| write)",
    )

    def assemble(self, program: Program, folder: Path) -> str:
        ocloc = [*loader_of(self.root), max(self.root.glob("usr/bin/ocloc-*"))]
        output = ["-output", "out", "-output_no_suffix", "-options", program.options]
        run([*ocloc, "compile", "-file", program.source, "-device", self.target, *output], folder)
        run([*ocloc, "disasm", "-file", "out.bin", "-device", self.target, "-dump", "."], folder)
        facts = (folder / ".ze_info").read_text()
        facts = re.split(r"\n  - name: +", facts.split("\nkernels_misc_info")[0])
        own = next(part for part in facts if part.startswith(f"{program.kernel}\n"))
        notes = re.findall(r"(?:simd|spill|private)_size: .*|grf_count: .*", own)
        assembly = (folder / f".text.{program.kernel}.asm").read_text()
        return "".join(f"// {note}\n" for note in notes) + assembly

    def faults_beyond_loops(self, text: str) -> list[str]:
        # Its accesses may look like those of global memory, so they cannot be placed.
        found = re.search(r"private_size: +([1-9]\d*)", text)
        return [f"has a private array of {found[1]} bytes"] if found else []
