"""The database and the cache, as files on a real disk."""

import contextlib
import json
import os
import resource
import shutil
import signal
import sqlite3
from pathlib import Path

from support import BUILD, EXAMPLE, SMALL
from support.daemon import DaemonTest, export, trial_like, winner_like

FORMAT_1 = Path(__file__).parent / "released/format-1.sql"


def room_for(size):
    """To SQLite, a limit on the size of files is a full disk, and it needs no privileges."""

    def limit():
        signal.signal(signal.SIGXFSZ, signal.SIG_IGN)
        resource.setrlimit(resource.RLIMIT_FSIZE, (size, size))

    return {"preexec_fn": limit}


class Storage(DaemonTest):
    def test_results_move_by_export_and_by_merge(self):
        tuned = self.tune("--only", "plain")
        everything = {"targets": 1, "trials": 4, "winners": 1}
        self.assertEqual(self.json("db", "export", "all.json"), everything)
        self.assertEqual(self.run_program("db", "export")[0], (self.home / "all.json").read_text())
        for verb, source in (("import", "all.json"), ("merge", self.database)):
            self.assertEqual(self.json("db", verb, source, "--db", verb), everything)
            self.assertEqual(set(self.json("db", verb, source, "--db", verb).values()), {0})
            self.assertEqual(self.json("best", SMALL, "--db", verb)[0]["time_us"], tuned["time_us"])

        self.json("db", "export", "--format", "t4", "-o", "t4.json")
        self.assertEqual(
            json.loads((self.home / "t4.json").read_text())["results"][0]["invalidity"], "correct"
        )
        self.assertEqual(self.json("replay", "t4.json")["configs"], 4)

        self.run_program("db", "export", self.database, status=2)
        self.assertEqual(self.json("db", "prune", "--older-than", "1d")["trials"], 0)
        self.assertEqual(self.json("db", "prune", "--target", tuned["target"]), everything)
        (self.home / "bad.json").write_text("{}")
        self.run_program("db", "import", "all.json", "bad.json", status=2)
        self.assertEqual(self.count("1"), 0)

    def store_a_winner(self):
        result = self.best()
        (self.home / "one.json").write_text(
            json.dumps(export(self.json("devices"), [winner_like(result)]))
        )
        self.json("db", "import", "one.json")
        return result

    def test_a_full_disk_is_a_clear_error_and_harms_nothing(self):
        result = self.store_a_winner()
        trial = trial_like({**result, "problem": "gemm m=1 n=1 k=1"}, message="x" * 200_000)
        (self.home / "more.json").write_text(json.dumps(export(self.json("devices"), [], [trial])))
        for size, *words in (
            (100_000, "db", "import", "more.json"),
            (0, "tune", "gemm m=36 n=32 k=32", "--only", "plain"),
        ):
            errors = self.run_program(*words, status=1, **room_for(size))[1]
            self.assertIn("Is the disk full?", errors)
        self.assertEqual(self.query("PRAGMA integrity_check"), [("ok",)])
        self.assertEqual((self.count("1"), self.best()["match"]), (0, "exact"))

    def test_a_full_disk_allows_look_ups(self):
        self.store_a_winner()
        self.assertEqual(self.json("db", "export", **room_for(0))["winners"][0]["time_us"], 10)
        # As a writer that was killed leaves it: the latest result is in the log alone.
        with contextlib.closing(sqlite3.connect(self.database)) as writer:
            writer.executescript("UPDATE winners SET time_us = 5")
            for suffix in ("", "-wal", "-shm"):
                shutil.copy(f"{self.database}{suffix}", self.home / f"left.db{suffix}")
        (best,) = self.json("best", SMALL, "--db", "left.db", **room_for(16_000))
        self.assertEqual(best["time_us"], 5)

    def rewrite_in_format_1(self):
        newer = self.database.rename(self.home / "newer.db")
        with contextlib.closing(sqlite3.connect(self.database)) as old:
            old.executescript(FORMAT_1.read_text() + "PRAGMA journal_mode = WAL;")
            old.execute("ATTACH ? AS newer", [str(newer)])
            for table in ("targets", "trials", "winners"):
                old.executescript(
                    f"DELETE FROM {table}; INSERT INTO {table} SELECT * FROM newer.{table}"
                )

    def test_a_read_only_home_allows_all_but_tuning(self):
        self.tune("--only", "plain")
        self.use_read_only()

    def test_so_does_one_with_a_database_of_format_1(self):
        self.tune("--only", "plain")
        self.rewrite_in_format_1()
        self.use_read_only()
        self.assertEqual(self.database.read_bytes()[60:64], b"\0\0\0\1")  # its user_version

    def use_read_only(self):
        del self.environment["POCL_CACHE_DIR"]
        for folder in ("bin", "lib"):
            shutil.copytree(
                BUILD / folder,
                self.home / folder,
                symlinks=True,
                ignore=shutil.ignore_patterns("*test*", "*peers*"),
            )
        shutil.rmtree(self.home / ".cache")
        scratch = self.home / "tmp"
        scratch.mkdir()
        scratch.chmod(0o777)
        self.environment["TMPDIR"] = str(scratch)
        for folder in (self.database.parent, self.home):
            folder.chmod(0o555)
        # Permissions do not bind root.
        user = {"user": 65534} if os.getuid() == 0 else {}

        program = self.home / "bin/clsweep"
        self.assertEqual(self.json("best", SMALL, program=program, **user)[0]["match"], "exact")
        errors = self.run_program("tune", SMALL, status=1, program=program, **user)[1]
        self.assertIn("--db or CLSWEEP_DB", errors)
        self.environment["POCL_CACHE_DIR"] = str(scratch / "pocl")
        output = self.run_program(32, 32, 32, program=self.home / "bin" / EXAMPLE.name, **user)[0]
        self.assertIn("match exact", output)
        self.serve(program=program, **user)
        self.assertEqual(self.ok("/v1/configs", problem="gemm m=36 n=32 k=32")["match"], "nearest")
        self.assertEqual((self.ok("/v1/targets")[0]["tuned"], self.ok("/v1/jobs")), (1, []))
        self.refused(503, "cannot write", "/v1/jobs", body={"problems": [SMALL]})

    def test_a_missing_home_allows_look_ups(self):
        del self.environment["HOME"]
        self.environment["XDG_CACHE_HOME"] = self.environment["XDG_DATA_HOME"] = "/dev/null/none"
        self.assertEqual(self.best()["match"], "default")
        self.assertIn("--db", self.run_program("tune", SMALL, status=1)[1])

    def test_binaries_are_cached_by_driver_and_rebuilt_when_damaged(self):
        # Under its own name, PoCL is left to its own cache.
        self.misbehave(FAULT_PLATFORM="Other")
        words = ("bench", SMALL, "--only", "plain", "--benchmark_min_time=0.001")
        self.run_program(*words)
        (entry,) = (self.home / ".cache/clsweep/programs").iterdir()
        written = entry.stat().st_ino
        self.run_program(*words)
        self.assertEqual(entry.stat().st_ino, written)
        entry.write_bytes(entry.read_bytes()[:100])
        self.run_program(*words)
        self.assertGreater(entry.stat().st_size, 100)
        self.misbehave(FAULT_DRIVER="99.0")
        self.run_program(*words)
        self.assertEqual(len(list(entry.parent.iterdir())), 2)
