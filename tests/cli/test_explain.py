"""explain and families."""

import json

from support import PLAIN, SMALL
from support.own import OWN, OwnFamilyTest

QUICK = ("--only", "cpu", "--evals", 2)


class Explain(OwnFamilyTest):
    def explain(self, problem=SMALL, *words, **options):
        (record,) = self.json("explain", problem, *words, **options)
        self.families = {entry["family"]: entry for entry in record["families"]}
        return record

    def test_an_untuned_problem(self):
        record = self.explain()
        self.assertLessEqual(self.best().items(), record.items())
        self.assertIn("cost model", record["reason"])
        self.assertEqual(record["families"][0]["config"], record["config"])
        self.assertIn("sm_75", self.families["mma"]["declined"])
        self.assertGreater(self.families["plain"]["estimate_us"], 0)
        self.assertNotIn("naive", self.families)
        self.assertEqual((record["limits"]["share"], record["limits"]["probed"]), (None, False))
        self.assertFalse(self.database.exists())

    def test_a_winner_and_the_neighbour_that_borrows_it(self):
        problem = "gemm m=96 n=128 k=64"
        (tuned,) = self.json("tune", problem, *QUICK)
        record = self.explain(problem)
        self.assertIn("fastest correct config", record["reason"])
        cpu = self.families["cpu"]
        self.assertEqual((cpu["time_us"], cpu["evaluated"]), (tuned["time_us"], 2))
        self.assertEqual(self.families["plain"]["evaluated"], 0)
        limits = record["limits"]
        tightest = max(limits[f"{name}_us"] for name in ("arithmetic", "memory", "launch"))
        self.assertEqual(limits[limits["bound"] + "_us"], tightest)
        self.assertAlmostEqual(limits["share"], tightest / tuned["time_us"])
        text = self.run_program("explain", problem)[0]
        self.assertIn(f"reaches {100 * limits['share']:.0f}% of the {limits['bound']} limit", text)

        neighbour = self.explain("gemm m=100 n=120 k=70")
        self.assertEqual(neighbour["match"], "nearest")
        self.assertIn(f"borrows the winner of {problem}", neighbour["reason"])

        self.query("UPDATE winners SET family_hash = '0123456789abcdef'")
        self.assertIn("tune --due", self.explain(problem)["reason"])

    def test_the_tightest_limit_follows_the_shape(self):
        for problem, bound in (
            ("gemm m=2048 n=2048 k=2048", "arithmetic"),
            ("gemm m=1 n=8192 k=8192 const=b", "memory"),
            ("gemm m=1 n=1 k=1", "launch"),
        ):
            self.assertEqual(self.explain(problem)["limits"]["bound"], bound)

    def test_probes_set_the_limits_but_never_lower_that_of_arithmetic(self):
        self.tune(*QUICK)
        guessed = self.explain()["limits"]
        for gflops, compare in ((1, self.assertEqual), (1e6, self.assertLess)):
            probed = json.dumps(
                {"launch_us": 5, "gflops": gflops, "gigabytes_a_second": 9, "cache_bytes": 1}
            )
            self.query(
                "UPDATE targets SET description = json_set(description, '$.probed', json(?))",
                probed,
            )
            limits = self.explain()["limits"]
            self.assertEqual((limits["probed"], limits["launch_us"]), (True, 5))
            compare(limits["arithmetic_us"], guessed["arithmetic_us"])

    def test_a_range_is_explained_at_its_largest_size(self):
        text = self.run_program("explain", "gemm m=1..32 n=32 k=32")[0]
        self.assertIn("largest size of gemm m=1..32", text)
        self.assertIn(f"Problem: {SMALL}", text)

    def test_a_default_that_has_failed_is_named(self):
        self.misbehave("wrong", PLAIN)
        self.run_program("verify", SMALL, "--only", "plain", status=1)
        self.explain()
        self.assertIn(f"failed on {SMALL} (wrong)", self.families["plain"]["withheld"])
        self.assertEqual(self.families["plain"]["failed"], 1)

    def test_it_still_explains_when_nothing_can_run(self):
        record = self.explain(SMALL, *OWN, status=1)
        self.assertIsNone(record["config"])
        self.assertIn("once it is tuned", self.families["blocked"]["withheld"])
        self.assertIn("Nothing can run", self.run_program("explain", SMALL, *OWN, status=1)[0])


class Families(OwnFamilyTest):
    def test_every_family_is_listed_with_what_it_does_here(self):
        self.tune("--only", "plain", "--evals", 1)
        listed = {f["family"]: f for f in self.json("families", "--family", "family.json")}
        built_in = self.run_program("--complete", "tune", "--only", "")[0].split()
        self.assertEqual(listed.keys(), {*built_in, "blocked"})
        fields = ("operation", "built_in", "serves_untuned", "wins")
        for name, expected in {
            "plain": ["gemm", True, True, 1],
            "naive": ["conv", True, True, 0],
            "implicit-mma": ["conv", True, False, 0],
            "blocked": ["gemm", False, False, 0],
        }.items():
            self.assertEqual([listed[name][field] for field in fields], expected, name)
        self.assertIn("sm_75", listed["implicit-mma"]["declined"])
        self.assertIsNone(listed["blocked"]["declined"])
