"""What all the compilers share: their unpacked packages, and the cache of their listings."""

import gzip
import hashlib
import inspect
import os
import subprocess
import tempfile
from collections.abc import Callable, Mapping, Sequence
from pathlib import Path

from compilers import listing
from compilers.programs import ROOT, Program

TOOLCHAINS = (ROOT / "build/compilers").resolve()
HERE = Path(__file__).parent
PATIENCE_SECONDS = 900


class BuildError(Exception):
    pass


def run(
    command: Sequence[str | Path], folder: Path, environment: Mapping[str, str] | None = None
) -> str:
    """All that the command says."""
    try:
        done = subprocess.run(
            command,
            cwd=folder,
            env={**os.environ, **(environment or {})},
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            text=True,
            errors="replace",
            timeout=PATIENCE_SECONDS,
        )
    except subprocess.TimeoutExpired:
        raise BuildError(f"it is unfinished after {PATIENCE_SECONDS} s") from None
    if done.returncode:
        raise BuildError(f"{done.stdout[-1500:]}(exit status {done.returncode})")
    return done.stdout


def loader_of(root: Path) -> list[str | Path]:
    """Starts a program of an unpacked system with that system's own libraries."""
    libraries = root / "usr/lib/x86_64-linux-gnu"
    return [libraries / "ld-linux-x86-64.so.2", "--library-path", libraries]


def cached(key: Sequence[object], make: Callable[[], str]) -> str:
    entry = TOOLCHAINS / "cache" / hashlib.sha256(repr(key).encode()).hexdigest()
    if entry.exists():
        return gzip.decompress(entry.read_bytes()).decode()
    text = make()
    entry.parent.mkdir(parents=True, exist_ok=True)
    with tempfile.NamedTemporaryFile(dir=entry.parent, delete=False) as partial:
        partial.write(gzip.compress(text.encode(), 1))
    os.replace(partial.name, entry)
    return text


class Compiler:
    toolchain: str  # as `install` knows it
    dialect: listing.Dialect | None = None  # with none, its loops are not looked at
    package: str  # whose version is the compiler's
    resources = ""  # a pattern for what its listings say of registers and memory
    allocates_registers = True
    too_many_sums = 576  # for its registers; see planted.cl

    def __init__(self, target: str) -> None:
        self.target = target
        self.root = TOOLCHAINS / self.toolchain

    def install(self) -> None:
        if subprocess.run([HERE / "install", TOOLCHAINS, self.toolchain]).returncode:
            raise SystemExit(f"Could not install the compiler for {self.target}")

    def version(self) -> str:
        unpacked = (self.root / ".apt/versions").read_text().replace("%3a", ":").split()
        found = [name for name in unpacked if name.startswith(f"{self.package}_")]
        return " ".join(found[-1].split("_")[:2])

    def assemble(self, program: Program, folder: Path) -> str:
        """The kernel's assembly. Raises BuildError."""
        raise NotImplementedError

    def faults_beyond_loops(self, text: str) -> list[str]:
        return []

    def key_of(self, program: Program) -> list[object]:
        source = hashlib.sha256(program.source.read_bytes()).hexdigest()
        method = inspect.getsource(type(self).assemble)
        facts = [program.kernel, program.group_size, program.options]
        return [self.version(), method, self.target, source, *facts]

    def listing_of(self, program: Program) -> str:
        def afresh() -> str:
            with tempfile.TemporaryDirectory() as folder:
                return self.assemble(program, Path(folder))

        return cached(self.key_of(program), afresh)
