"""Runs the built programs as a user would, each test in a home folder of its own."""

import contextlib
import json
import os
import sqlite3
import subprocess
import tempfile
import time
import unittest
from pathlib import Path

BUILD = Path(os.environ.get("CLSWEEP_BUILD", Path(__file__).parents[2] / "build"))
CLSWEEP = BUILD / "bin/clsweep"
EXAMPLE = BUILD / "bin/clsweep-example"
SMALL = "gemm m=32 n=32 k=32"
PLAIN = "kernel void plain"


class ProgramTest(unittest.TestCase):
    def setUp(self):
        self.home = Path(self.enterContext(tempfile.TemporaryDirectory(prefix="clsweep test ")))
        self.database = self.home / ".local/share/clsweep/results.db"
        self.environment = {
            "PATH": os.environ["PATH"],
            "HOME": str(self.home),
            "CLSWEEP_LOCKS": str(self.home),
            # On a busy machine, a daemon's answer can miss the usual 200 ms.
            "CLSWEEP_SERVER_TIMEOUT_MS": "600000",
            "OCL_ICD_VENDORS": str(self.vendors("pocl", self.pocl())),
            # Shared, so that each kernel is compiled once for all tests.
            "POCL_CACHE_DIR": str(BUILD / "test-cache"),
        }

    @staticmethod
    def pocl():
        return Path("/etc/OpenCL/vendors/pocl.icd").read_text().strip()

    def vendors(self, name, *libraries):
        folder = self.home / f"vendors-{name}"
        folder.mkdir()
        for number, library in enumerate(libraries):
            (folder / f"{number}.icd").write_text(f"{library}\n")
        return folder

    def misbehave(self, fault="", where="", **more):
        """Puts the layers of tests/driver over the real driver."""
        layers = ":".join(f"{BUILD}/lib/lib{name}_layer.so" for name in ("faulty", "openclon12"))
        self.environment.update(OPENCL_LAYERS=layers, FAULT=fault, FAULT_IN=where, **more)

    def added(self, label, **environment):
        """The options that add PoCL again, as another build of a driver."""
        settings = [f"{name}={value}" for name, value in {"label": label, **environment}.items()]
        library = next(Path("/usr/lib").glob(f"*/{Path(self.pocl()).name}"))
        return "--icd", ",".join([str(library), *settings])

    def start(self, *words, program=CLSWEEP, **options):
        process = subprocess.Popen(
            [program, *map(str, words)],
            env=self.environment,
            cwd=self.home,
            text=True,
            stdout=subprocess.PIPE,
            stderr=subprocess.PIPE,
            **options,
        )
        self.enterContext(process)
        self.addCleanup(process.kill)
        return process

    def run_program(self, *words, status=0, **options):
        process = self.start(*words, **options)
        output, errors = process.communicate(timeout=600)
        self.assertEqual(process.returncode, status, errors)
        return output, errors

    def json(self, *words, **options):
        return json.loads(self.run_program(*words, "--json", **options)[0])

    def tune(self, *words, **options):
        """The one result of a sweep of SMALL."""
        (result,) = self.json("tune", SMALL, *words, **options)
        return result

    def best(self, problem=SMALL):
        return self.json("best", problem)[0]

    def query(self, sql, *values):
        with contextlib.closing(sqlite3.connect(self.database, timeout=30)) as database, database:
            return database.execute(sql, values).fetchall()

    def count(self, condition):
        """Of trials, while a sweep may still be making the database."""
        if not self.database.exists():
            return 0
        try:
            return self.query(f"SELECT count(*) FROM trials WHERE {condition}")[0][0]
        except sqlite3.OperationalError:
            return 0

    def wait_until(self, condition, seconds=120):
        deadline = time.monotonic() + seconds
        while not condition():
            self.assertLess(time.monotonic(), deadline, "it never happened")
            time.sleep(0.02)

    def workers(self):
        """The worker processes that this test has caused."""
        found = []
        for process in Path("/proc").glob("[0-9]*"):
            with contextlib.suppress(OSError):
                ours = f"HOME={self.home}\0".encode() in (process / "environ").read_bytes()
                if ours and b"clsweep-worker" in (process / "cmdline").read_bytes():
                    found.append(process.name)
        return found
