"""The figures of docs/storage.md."""

import contextlib
import itertools
import json
import os
import sqlite3
import time

from support import SMALL, ProgramTest
from support.daemon import export, trial_like, winner_like

TRIALS = int(os.environ.get("TRIALS", "1000000"))
SIZES = (1, 16, 64, 256)


class Intake(ProgramTest):
    def write_export(self):
        """A record at a time, since a child's peak memory starts from its parent's."""
        result = self.json("best", SMALL, "--only", "plain")[0]
        empty = export(self.json("devices"))
        (self.home / "empty.json").write_text(json.dumps(empty))

        def problem(number):
            return f"gemm m={32 + number % 1000} n={32 + number // 1000} k=32"

        winners = (winner_like(result, problem=problem(i)) for i in range(TRIALS // 100))
        trials = (
            trial_like(result, problem=problem(i), config={"GROUP_SIZE": size})
            for i, size in itertools.product(range(TRIALS // len(SIZES)), SIZES)
        )
        parts = json.dumps({**empty, "winners": ["@"], "trials": ["@"]}).split('"@"')
        with (self.home / "all.json").open("w") as file:
            for part, records in zip(parts, (winners, trials, ()), strict=True):
                file.write(part)
                file.writelines(("," if i else "") + json.dumps(r) for i, r in enumerate(records))

    def measure(self, verb, source, database):
        self.json("db", "import", "empty.json", "--db", database)
        started, longest = time.monotonic(), 0.0
        process = self.start("db", verb, source, "--db", database, "--json")
        with contextlib.closing(sqlite3.connect(self.home / database, timeout=600)) as other:
            while not (ended := os.wait4(process.pid, os.WNOHANG))[0]:
                asked = time.monotonic()
                other.execute("BEGIN IMMEDIATE")
                longest = max(longest, time.monotonic() - asked)
                other.commit()
                time.sleep(0.05)
        seconds, megabytes = time.monotonic() - started, ended[2].ru_maxrss * 1024 / 1e6
        self.assertEqual(json.loads(process.stdout.read())["trials"], TRIALS)
        print(f"| `db {verb}` | {seconds:.0f} s | {megabytes:.0f} MB | {longest:.2f} s |")
        self.assertLess(megabytes, 400)
        self.assertLess(longest, 2)

    def test_import_and_merge(self):
        self.write_export()
        print(f"\n{TRIALS} trials in {(self.home / 'all.json').stat().st_size / 1e6:.0f} MB")
        self.measure("import", "all.json", "first.db")
        self.measure("merge", "first.db", "second.db")
