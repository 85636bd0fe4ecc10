"""Runs programs on a pseudo-terminal."""

import contextlib
import os
import pty
import subprocess
import termios

from support import CLSWEEP, ProgramTest


def as_seen(written):
    """What stays on the screen, where a carriage return writes over its line."""
    lines = []
    for line in written.split("\r\n"):
        seen = ""
        for part in line.split("\r"):
            seen = part + seen[len(part) :]
        lines.append(seen.rstrip())
    return "\n".join(lines)


class TerminalTest(ProgramTest):
    def on_terminal(self, *words, columns=80, status=0, program=CLSWEEP, **streams):
        """The screen at the end. self.written has all that was sent to it."""
        screen, device = pty.openpty()
        termios.tcsetwinsize(device, (24, columns))
        process = subprocess.Popen(
            [program, *map(str, words)],
            env=self.environment,
            cwd=self.home,
            **{"stdin": subprocess.DEVNULL, "stdout": device, "stderr": device, **streams},
        )
        self.addCleanup(process.kill)
        os.close(device)
        written = b""
        # Linux ends a terminal's output with an error.
        with open(screen, "rb", buffering=0) as reader, contextlib.suppress(OSError):
            while part := reader.read(1 << 16):
                written += part
        self.written = written.decode()
        self.assertEqual(process.wait(timeout=600), status, self.written)
        return as_seen(self.written)
