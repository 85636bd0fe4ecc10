"""One database between several users and processes."""

import contextlib
import json
import os
import shutil
import sqlite3
import unittest
from pathlib import Path

from support import CLSWEEP
from support.daemon import DaemonTest

EXPORT = Path(__file__).parent / "released/format-2.json"
OWNER, GUEST = ({"user": user, "group": user, "extra_groups": []} for user in (65533, 65534))


class Locks(DaemonTest):
    def setUp(self):
        super().setUp()
        self.json("db", "import", EXPORT)
        self.holder = self.enterContext(contextlib.closing(sqlite3.connect(self.database)))
        self.holder.execute("BEGIN IMMEDIATE")

    def test_a_wait_is_announced_and_ends_with_the_lock(self):
        self.environment["CLSWEEP_DB_WAIT"] = "10m"
        self.assertEqual(self.run_program("db", "export")[1], "")
        process = self.start("db", "prune", "--host", "builder", "--json")
        self.assertIn("locked by another process; waiting up to 600 s", process.stderr.readline())
        self.holder.rollback()
        self.assertEqual(json.loads(process.communicate()[0])["trials"], 4)

    def test_a_wait_is_given_up(self):
        self.environment["CLSWEEP_DB_WAIT"] = "100ms"
        errors = self.run_program("db", "import", EXPORT, status=1)[1]
        self.assertIn("results.db is still locked by another process after", errors)
        self.environment["CLSWEEP_DB_WAIT"] = "soon"
        self.assertIn("must be a time", self.run_program("db", "import", EXPORT, status=2)[1])


@unittest.skipUnless(os.getuid() == 0, "only root can act as two users")
class Users(DaemonTest):
    def setUp(self):
        super().setUp()
        self.program = shutil.copy(CLSWEEP, self.home)
        shutil.copy(EXPORT, self.home / "all.json")
        self.home.chmod(0o777)
        self.database = self.home / "shared.db"
        self.environment["CLSWEEP_DB"] = str(self.database)
        self.run_as(OWNER, "db", "import", "all.json")

    def run_as(self, user, *words, **options):
        return self.run_program(*words, program=self.program, **user, **options)

    def test_a_second_user_leaves_no_file(self):
        for mode in (0o644, 0o666):
            self.database.chmod(mode)
            self.assertEqual(len(json.loads(self.run_as(GUEST, "db", "export")[0])["trials"]), 4)
            self.assertEqual(list(self.home.glob("shared.db-*")), [])
        self.run_as(OWNER, "db", "prune", "--host", "builder")

    def test_a_second_user_reads_through_the_owners_log(self):
        self.run_as(OWNER, "db", "export")
        with contextlib.closing(sqlite3.connect(self.database)) as writer:
            for time_us in (5, 6):
                winners = json.loads(self.run_as(GUEST, "db", "export")[0])["winners"]
                writer.executescript(f"UPDATE winners SET time_us = {time_us}")
        self.assertEqual(winners[0]["time_us"], 5)

    def test_files_that_another_user_left_are_named(self):
        left = self.home / "shared.db-shm"
        left.touch(0o644)
        os.chown(left, GUEST["user"], GUEST["group"])
        errors = self.run_as(OWNER, "db", "import", "all.json", status=1)[1]
        self.assertIn("shared.db-shm is another user's", errors)
