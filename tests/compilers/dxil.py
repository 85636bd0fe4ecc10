"""OpenCLOn12, by the compiler in Mesa that it ships. Its DXIL is the IR of an old LLVM."""

import hashlib
import re
import struct
from pathlib import Path

from compilers.compiler import HERE, Compiler, run
from compilers.listing import Dialect
from compilers.programs import Program


class OpenClOn12(Compiler):
    toolchain = "openclon12"
    allocates_registers = False
    resources = r"alloca \[\d+ x \w+\]"
    dialect = Dialect(
        label=r"^(\d+):",
        instruction=r"^  \S",
        jump=r"^  br .*?(label .*)",
        no_next=r"^  (br|ret) ",
        multiply_add=r"= (fmul|mul) |dot4AddPacked",
        private=r"= getelementptr .*\]\* %",
        global_store=r"dx\.op\.(rawBufferStore|atomic|bufferStore|textureStore)",
        unfusable=r"= fmul (float|half)",
    )

    def version(self) -> str:
        return f"Mesa {(self.root / 'mesa/VERSION').read_text().strip()}"

    def key_of(self, program: Program) -> list[object]:
        tool = hashlib.sha256((HERE / "to_dxil.c").read_bytes()).hexdigest()
        return [*super().key_of(program), tool]

    def assemble(self, program: Program, folder: Path) -> str:
        launch = [program.source, program.kernel, str(program.group_size)]
        said = run([self.root / "to-dxil", *launch, "out", *program.options.split()], folder)
        container = (folder / "out").read_bytes()
        start = container.index(b"BC\xc0\xde")
        (size,) = struct.unpack_from("<I", container, start - 4)
        (folder / "out.bc").write_bytes(container[start : start + size])
        places = re.findall(r"(?m)^\d+ \d+$", said)
        notes = "".join(f"; argument {place}\n" for place in places)
        return notes + run(["llvm-dis-15", "out.bc", "-o", "-"], folder)
