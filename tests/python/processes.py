"""Runs other processes, with the tests' settings."""

import os
import subprocess
import sys

from . import FOLDER


def run(*words, **environment):
    return subprocess.run(
        words, env=os.environ | environment, cwd=FOLDER, text=True, capture_output=True, check=False
    )


def run_python(code, **environment):
    return run(sys.executable, "-c", code, **environment)
