"""Starts the clsweep program that comes with the package."""

import json
import os
import signal
import subprocess
import sys
import tempfile
from collections.abc import Sequence
from typing import Any, NoReturn

from .errors import Error, InputError
from .handle import settings_as_variables
from .installation import native_file

PROGRAM = "bin/clsweep"
BAD_INPUT = 2
MESSAGE_PREFIX = "clsweep: "


def environment() -> dict[str, str]:
    """The program reads models with this Python, which has the package and its extras."""
    return {**os.environ, **settings_as_variables(), "CLSWEEP_PYTHON": sys.executable}


def main() -> NoReturn:
    """The `clsweep` command."""
    # Python ignores these, and the program would inherit that.
    for ignored in (signal.SIGPIPE, signal.SIGXFSZ):
        signal.signal(ignored, signal.SIG_DFL)
    os.execve(native_file(PROGRAM), ["clsweep", *sys.argv[1:]], environment())


def records_of(command: str, words: Sequence[str], echo: bool) -> list[dict[str, Any]]:
    """Runs a command for its JSON. With `echo`, its messages go to sys.stderr as they come."""
    with (
        tempfile.TemporaryFile() as output,
        subprocess.Popen(
            [native_file(PROGRAM), command, "--json", *words],
            stdin=subprocess.DEVNULL,
            stdout=output,
            stderr=subprocess.PIPE,
            env=environment(),
            errors="replace",
            # Ctrl-C then reaches it once, from here, in a terminal and in a notebook alike.
            process_group=0,
        ) as process,
    ):
        assert process.stderr is not None
        messages = ""
        try:
            for line in process.stderr:
                messages += line
                if echo:
                    print(line, end="", file=sys.stderr, flush=True)
        except BaseException:
            process.send_signal(signal.SIGINT)
            process.communicate()  # It stores what it has found, and stops its workers.
            raise
        if status := process.wait():
            _, prefix, cause = f"\n{messages}".partition(f"\n{MESSAGE_PREFIX}")
            if not prefix:
                cause = f"clsweep {command} ended with status {status}\n{messages}"
            kind = InputError if status == BAD_INPUT else Error
            raise kind(cause.replace(f"\n{MESSAGE_PREFIX}", "\n").strip())
        output.seek(0)
        records: list[dict[str, Any]] = json.load(output)
        return records
