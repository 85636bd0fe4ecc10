"""Runs clang-tidy on a build's sources, except those that passed with the very same text."""

import hashlib
import json
import os
import re
import shlex
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

ROOT = Path(__file__).resolve().parents[1]
# GCC's header is of no use to Clang, and without it a missing #include shows.
PRECOMPILED = re.compile(r" -Winvalid-pch -include (\"[^\"]*\"|\S+)")
CLANG_FLAGS = [
    "-Wno-unknown-warning-option",
    "-Wno-ignored-optimization-argument",
    # Clang 19 blames std::stable_sort for what GCC 12's library calls in it. GCC sees our own uses.
    "-Wno-deprecated-declarations",
    # Unused templates, nearly all of them Boost's, would take a fifth of the time.
    "-fdelayed-template-parsing",
    "-Wno-delayed-template-parsing-in-cxx20",
    # At its usual depth the analyser takes hours, most of them inside the standard library.
    *("-Xclang", "-analyzer-config", "-Xclang", "max-nodes=10000,c++-stdlib-inlining=false"),
]


def fingerprint(entry: dict[str, str]) -> str:
    """Of the source, the project's headers that it includes, its flags and the checks."""
    words = shlex.split(entry["command"])
    words[words.index("-o") + 1] = "-"
    rule = subprocess.check_output([*words, "-MM"], cwd=entry["directory"], text=True)
    inputs = shlex.split(rule.replace("\\\n", " "))[1:]
    digest = hashlib.sha256(entry["command"].encode())
    for path in [*map(Path, inputs), ROOT / ".clang-tidy", ROOT / "tests/.clang-tidy"]:
        digest.update(path.read_bytes())
    return digest.hexdigest()


def passes(build: Path, entry: dict[str, str]) -> bool:
    mark = build / "tidy" / fingerprint(entry)
    if mark.exists():
        return True
    command = ["clang-tidy-19", "--quiet", "-p", str(build / "tidy"), entry["file"]]
    # A batch of sources lies in the build folder, away from their own settings.
    if build / "tests" in Path(entry["file"]).parents:
        command.append(f"--config-file={ROOT / 'tests/.clang-tidy'}")
    command += [f"--extra-arg={flag}" for flag in CLANG_FLAGS]
    result = subprocess.run(command, capture_output=True, text=True, check=False)
    if result.returncode != 0:
        print(result.stdout or result.stderr, flush=True)
        return False
    mark.touch()
    return True


def is_ours(build: Path, source: Path) -> bool:
    """Of what the build generates, only the batches of sources are."""
    return build not in source.parents or source.parent.name == "Unity"


def for_the_analyser(entry: dict[str, str]) -> dict[str, str]:
    """It looks only at the main file, unless that has "UnifiedSource" in its name."""
    source = Path(entry["file"])
    command = PRECOMPILED.sub("", entry["command"])
    if source.parent.name != "Unity":
        return {**entry, "command": command}
    renamed = source.with_name(f"UnifiedSource-{source.name}")
    renamed.write_bytes(source.read_bytes())
    return {**entry, "file": str(renamed), "command": command.replace(str(source), str(renamed))}


def main() -> int:
    build = Path(sys.argv[1]).resolve()
    (build / "tidy").mkdir(exist_ok=True)
    entries = json.loads((build / "compile_commands.json").read_text())
    sources = {
        entry["file"]: for_the_analyser(entry)
        for entry in entries
        if is_ours(build, Path(entry["file"]))
    }
    (build / "tidy/compile_commands.json").write_text(json.dumps(list(sources.values())))
    with ThreadPoolExecutor(len(os.sched_getaffinity(0))) as pool:
        results = list(pool.map(lambda entry: passes(build, entry), sources.values()))
    print(f"clang-tidy: {sum(results)} of {len(results)} units pass")
    return 0 if all(results) else 1


if __name__ == "__main__":
    sys.exit(main())
