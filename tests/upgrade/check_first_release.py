"""The first release and today's in one fleet. scripts/check-upgrade runs it."""

import os
import re
import subprocess
from pathlib import Path

from support import BUILD, SMALL
from support.daemon import DaemonTest

OLD = Path(os.environ["FIRST_RELEASE"]) / "bin"
NEW = BUILD / "bin"
CONV = "conv n=1 c=8 h=12 w=12 k=8 r=3 s=3"
UNKNOWN_AT_FIRST = (
    f"{CONV} type=tf32",
    f"{CONV} pass=bwd-data bias=1",
    f"{SMALL} btype=q4_0 tb=1",
    f"{SMALL} type=i8 out=f32",
    f"{SMALL} act=silu",
)
# A problem, one near it, and a family.
CASES = (
    (SMALL, "gemm m=36 n=32 k=32", "plain"),
    (CONV, "conv n=1 c=8 h=16 w=12 k=8 r=3 s=3", "implicit-cpu"),
)


class TwoReleases(DaemonTest):
    def command(self, release, *words):
        return self.json(*words, program=release / "clsweep")

    def tune_all(self, release, *words):
        """The family's hash for each problem."""
        return {
            problem: self.command(release, "tune", problem, "--only", family, "--evals", 1, *words)[
                0
            ]["family_hash"]
            for problem, _, family in CASES
        }

    def chosen(self, release, problem, **environment):
        """The family and the match that a library ends up with. The result is checked too."""
        ran = subprocess.run(
            [release / "scripted-application"],
            input=f"run {problem}\nwait 120000\nrun {problem}\n",
            env={**self.environment, "CLSWEEP_VERBOSE": "1", **environment},
            cwd=self.home,
            text=True,
            capture_output=True,
            check=False,
        )
        self.assertEqual(ran.returncode, 0, ran.stderr)
        self.assertNotIn("is not used", ran.stderr)
        return re.findall(r"family=(\S+) match=(\S+)", ran.stderr)[-1]

    def through_daemon(self, release, problem):
        return self.chosen(release, problem, CLSWEEP_SERVER=self.url, CLSWEEP_DB="none.db")

    def carried_match(self, problem, family, hashes):
        """What today's release makes of the first one's winner."""
        (today,) = self.command(NEW, "best", problem, "--only", family, "--db", "none.db")
        return "exact" if today["family_hash"] == hashes[problem] else "related"

    def test_both_use_one_database(self):
        hashes = self.tune_all(OLD)
        for problem, _, family in CASES:
            match = self.carried_match(problem, family, hashes)
            self.assertEqual(self.chosen(NEW, problem), (family, match))
        self.tune_all(NEW)
        for problem, _, family in CASES:
            for release in (OLD, NEW):
                self.assertEqual(self.chosen(release, problem), (family, "exact"))
        for writer, reader in ((NEW, OLD), (OLD, NEW)):
            self.run_program("db", "export", "-o", "all.json", program=writer / "clsweep")
            counts = self.command(reader, "db", "import", "all.json", "--db", "copy.db")
            self.assertEqual(counts["winners"], len(self.query("SELECT * FROM winners")))
            (self.home / "copy.db").unlink()

    def test_todays_daemon_gives_old_libraries_what_they_earned(self):
        self.serve("--db", "central.db")
        for problem, _, _ in CASES:
            self.assertEqual(self.through_daemon(OLD, problem), self.chosen(OLD, problem))
        self.tune_all(OLD, "--db", "old.db", "--push", self.url)
        self.tune_all(NEW, "--db", "new.db", "--push", self.url)
        for problem, near, family in CASES:
            for release in (OLD, NEW):
                self.assertEqual(self.through_daemon(release, problem), (family, "exact"))
                self.assertEqual(self.through_daemon(release, near), (family, "nearest"))

    def test_todays_library_uses_an_old_daemons_winners(self):
        hashes = self.tune_all(OLD, "--db", "central.db")
        self.serve("--db", "central.db", program=OLD / "clsweep")
        for problem, _, family in CASES:
            match = self.carried_match(problem, family, hashes)
            self.assertEqual(self.through_daemon(NEW, problem), (family, match))

    def tune_a_range(self, *words):
        whole = "gemm m=8..64 n=32 k=32 const=b"
        return self.run_program("tune", whole, "--only", "plain", "--evals", 1, *words)[1]

    def test_old_programs_work_beside_ranges_and_constant_operands(self):
        self.serve("--db", "central.db")
        self.tune_a_range("--push", self.url)
        inside = "gemm m=37 n=32 k=32"
        self.assertEqual(self.through_daemon(OLD, inside), ("plain", "related"))
        self.chosen(OLD, inside)
        self.command(OLD, "best")
        self.run_program("db", "export", "-o", "all.json")
        self.command(OLD, "db", "import", "all.json", "--db", "copy.db")

        self.through_daemon(NEW, "gemm m=8 n=8 k=8 const=b")
        self.through_daemon(NEW, "\nrun ".join(UNKNOWN_AT_FIRST))
        done = self.command(OLD, "sync", self.url, "--only", "plain", "--evals", 1, "--db", "o.db")
        self.assertEqual((done["claimed"], done["tuned"]), (1, 1))

    def test_an_old_daemon_hears_of_no_range_and_no_constant_operand(self):
        self.serve("--db", "central.db", program=OLD / "clsweep")
        self.assertIn("ranges were left out", self.tune_a_range("--push", self.url))
        # It gives out only the winners of its own kernels.
        tuned = "gemm m=64 n=32 k=32"
        words = ("--only", "plain", "--evals", 1, "--db", "old.db", "--push", self.url)
        self.command(OLD, "tune", tuned, *words)
        self.assertEqual(self.through_daemon(NEW, f"{tuned} const=b"), ("plain", "related"))
        self.through_daemon(NEW, "gemm m=8 n=8 k=8 const=b")
        self.assertEqual([miss["problem"] for miss in self.ok("/v1/misses")], ["gemm m=8 n=8 k=8"])

    def test_a_problem_that_an_old_daemon_lacks_costs_no_other_miss(self):
        self.serve("--db", "central.db", program=OLD / "clsweep")
        self.through_daemon(NEW, "\nrun ".join([*UNKNOWN_AT_FIRST, SMALL]))
        self.assertEqual([miss["problem"] for miss in self.ok("/v1/misses")], [SMALL])

    def sync_with(self, daemon, machine):
        self.serve("--db", "central.db", program=daemon / "clsweep")
        for problem, _, family in CASES:
            self.assertEqual(self.through_daemon(machine, problem)[1], "default")
            self.wait_until(lambda: self.ok("/v1/misses"))
            done = self.command(machine, "sync", self.url, "--only", family, "--evals", 1)
            self.assertEqual((done["tuned"], done["pushed"]["winners"]), (1, 1))
            self.command(machine, "sync", self.url, "--db", "twin.db")
            self.assertEqual(self.chosen(machine, problem, CLSWEEP_DB="twin.db"), (family, "exact"))

    def test_old_sync_works_with_todays_daemon(self):
        self.sync_with(NEW, OLD)

    def test_todays_sync_works_with_an_old_daemon(self):
        self.sync_with(OLD, NEW)
