"""Tests of the installed package. scripts/check-python runs them.

The library reads its settings when it is first used, so they are set here, for all tests.
"""

import atexit
import os
import shutil
import tempfile

FOLDER = tempfile.mkdtemp(prefix="python-check-")
atexit.register(shutil.rmtree, FOLDER)
os.environ.pop("CLSWEEP_SERVER", None)
os.environ.update(
    CLSWEEP_DB=f"{FOLDER}/results.db",
    CLSWEEP_CACHE=f"{FOLDER}/cache",
    CLSWEEP_LOCKS=FOLDER,
    OCL_ICD_VENDORS="pocl.icd",
)
