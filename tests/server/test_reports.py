"""The routes that feed the dashboard, and the file that holds the same data."""

import json

from support import SMALL
from support.daemon import export
from support.dashboard import MARKUP, MISSED, RANGE, STALE, DashboardTest


def by(key, records):
    return {record[key]: record for record in records}


def pick(record, *keys):
    return tuple(record[key] for key in keys)


class Reports(DashboardTest):
    def setUp(self):
        super().setUp()
        self.serve()
        self.fill()

    def test_a_workloads_totals_are_over_the_problems_that_have_both_times(self):
        device = self.report("device")
        mnist = by("name", device["workloads"])["mnist"]
        self.assertEqual(pick(mnist, "tuned", "due", "untuned", "timed"), (2, 0, 2, 2))
        self.assertEqual(pick(mnist, "default_us", "tuned_us"), (4000, 2000))
        self.assertEqual(device["ranges"], [{"problem": RANGE, "parts": 3, "due": False}])
        self.assertEqual(self.report("workload", name="mnist", batch=3)["tuned"], 0)
        self.assertGreater(len(self.report("workload", name="mnist", training=1)["problems"]), 4)

        self.query("DELETE FROM trials WHERE problem = ?", self.layers[0])
        mnist = self.report("workload", name="mnist")
        self.assertEqual(
            pick(mnist, "tuned", "timed", "default_us", "tuned_us"), (2, 1, 3100, 1700)
        )

    def test_each_call_counts(self):
        layer = max(self.report("workload", name="bert-base")["problems"], key=lambda p: p["count"])
        self.assertGreater(layer["count"], 1)
        self.query("DELETE FROM winners")
        gain = self.store_gain(self.device, layer["problem"], 5000, 2000)
        self.ok("/v1/results", body=export([self.device], *gain))
        totals = pick(self.report("workload", name="bert-base"), "default_us", "tuned_us")
        self.assertEqual(totals, (5000 * layer["count"], 2000 * layer["count"]))

    def test_what_is_due_or_missed_is_listed(self):
        (due,) = self.report("workload", name="due")["problems"]
        self.assertEqual(pick(due, "problem", "state", "tuned_us"), (STALE, "due", None))
        (missed,) = self.report("workload", name="missed")["problems"]
        self.assertEqual(pick(missed, "problem", "state", "count"), (MISSED, "untuned", 1200))

    def test_a_problem_has_its_trials_families_failures_and_history(self):
        view = self.report("problem", problem="GEMM k=32 n=32 m=32")
        self.assertEqual(pick(view, "problem", "default_us", "tuned_us"), (SMALL, 40, 10))
        trials = [pick(trial, "family", "time_us") for trial in view["trials"]]
        self.assertEqual(trials, [(view["default_family"], 40), ("plain", 11), ("tiled", None)])
        families = by("family", view["families"])
        self.assertEqual(pick(families["plain"]["best"], "kind", "time_us"), ("winner", 10))
        self.assertEqual(families[view["default_family"]]["best"]["kind"], "trial")
        self.assertEqual(pick(families["tiled"], "tried", "failed", "best"), (1, 1, None))
        self.assertIn("NVIDIA", families["mma"]["declined"])
        self.assertNotIn("naive", families)
        (failure,) = view["failures"]
        self.assertIn("is undeclared", failure["latest"]["message"])
        history = [pick(step, "target", "ratio") for step in view["history"]]
        self.assertEqual(history, [("far", None), (self.target, 2)])

    def test_of_many_trials_every_record_is_kept(self):
        self.add_trials(5000)
        self.query("UPDATE trials SET time_us = 5 WHERE config LIKE '%\"TRIAL\":1234}'")
        view = self.report("problem", problem=SMALL)
        self.assertEqual(view["tried"], 5003)
        self.assertLess(len(view["trials"]), 1010)
        self.assertEqual(by("number", view["trials"])[1237]["time_us"], 5)
        self.assertEqual([failure["count"] for failure in view["failures"]], [100, 1])

    def test_a_range_has_its_timed_sizes_and_programs(self):
        view = self.report("problem", problem=RANGE)
        self.assertEqual(pick(view, "state", "part_programs"), ("tuned", [0, 1, 1]))
        self.assertEqual([size["tuned_us"] for size in view["sizes"]], [2, 8, 32])
        within = self.report("problem", problem="gemm m=20 n=48 k=48")
        self.assertEqual(pick(within, "state", "range", "tuned_us"), ("tuned", RANGE, None))
        self.assertEqual(
            self.report("problem", problem="gemm m=1..99 n=48 k=48")["state"], "untuned"
        )

    def test_results_are_searched_and_paged(self):
        found, after = [], ""
        while after is not None:
            page = self.report("results", contains="K=48  gemm", limit=2, after=after)
            found.append([row["problem"].split()[1] for row in page["problems"]])
            after = page["next"]
        self.assertEqual(found, [["m=1", "m=64"], ["m=8"]])
        self.assertEqual(self.report("results", contains="%' OR '1")["problems"], [])

    def test_a_comparison_can_be_limited(self):
        def compared(**query):
            report = self.report("compare", first=self.target, second="far", **query)
            return [row["problem"] for row in report["comparisons"][0]["problems"]]

        self.assertEqual([len(compared()), len(compared(limit=7))], [7, 7])
        self.assertEqual(compared(limit=6), [SMALL])
        self.query("DELETE FROM winners WHERE target = 'far'")
        sides = {"first": self.target, "second": "far"}
        self.refused(404, "tuned on both", "/v1/reports/compare", limit=6, **sides)

    def test_bad_input_is_named(self):
        for status, part, route, query in (
            (404, "'none'", "device", {"device": "none"}),
            (400, "'name' is missing", "workload", {}),
            (400, "no workload 'list.txt'", "workload", {"name": "list.txt"}),
            (400, "'batch'", "workload", {"name": "mnist", "batch": 0}),
            (400, "built-in", "workload", {"name": "due", "batch": 2}),
            (400, "'training'", "workload", {"name": "mnist", "training": "yes"}),
            (400, "32 words", "results", {"contains": "m " * 33}),
            (400, "'problem' is missing", "problem", {}),
            (400, "'kk'", "problem", {"problem": "gemm m=1 n=1 kk=1"}),
        ):
            self.refused(status, part, f"/v1/reports/{route}", **query)

    def test_a_saved_file_holds_what_the_routes_give(self):
        (self.home / "model.txt").write_text(f"{SMALL} count=3\n")
        words = ("report", "--dashboard", "--device", self.target)
        saved = self.json(*words, "--workload", self.home / "model.txt")
        self.assertEqual(list(saved["views"]), [self.target])
        views = saved["views"][self.target]
        given = pick(views["workloads"]["given"], "title", "default_us", "tuned_us")
        self.assertEqual(given, ("model.txt", 120, 30))
        self.assertEqual(views["workloads"]["mnist"], self.report("workload", name="mnist"))
        for problem in (SMALL, RANGE):
            served = self.report("problem", problem=problem)
            served["result"]["device"] = self.target
            self.assertEqual(views["problems"][problem], served)

        self.assertRegex(self.run_program(*words)[0], r"mnist +2 +0 +2 +4.00 +2.00")
        self.run_program(*words, "-o", "page.html")
        self.assertNotIn(MARKUP, (self.home / "page.html").read_text())
        self.assertIn(MARKUP, json.dumps(saved))
        self.assertIn("--history", self.run_program(*words, "--history", status=2)[1])
        self.assertIn("no results", self.run_program(*words[:2], "--db", "none.db", status=2)[1])

    def test_a_file_says_when_it_cannot_hold_every_result(self):
        self.add_results(2000)
        output = self.run_program("report", "--dashboard", "-o", "all.json")[0]
        self.assertIn(f"{self.target} has more results than one file holds", output)
        views = json.loads((self.home / "all.json").read_text())["views"]
        self.assertEqual((views[self.target]["whole"], views["far"]["whole"]), (False, True))
        self.assertIn(SMALL, views[self.target]["results"])
        self.assertNotIn("gemm m=100 n=100 k=100", views[self.target]["results"])
