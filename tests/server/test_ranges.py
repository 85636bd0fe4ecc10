"""Ranges, from a recording through a fleet and back to an application."""

import json

from support.daemon import DaemonTest

from runtime.running import ApplicationTest

RANGE = "gemm m=1..40 n=8 k=8"
QUICK = ("--only", "plain", "--evals", 2)


def with_rows(m, more=""):
    return f"gemm m={m} n=8 k=8{more}"


class Ranges(DaemonTest, ApplicationTest):
    def test_every_command_takes_one(self):
        (tuned,) = self.json("tune", RANGE, *QUICK)
        self.assertEqual((tuned["problem"], tuned["range"], tuned["programs"]), (RANGE, RANGE, 1))
        inside, outside = self.json("best", with_rows(37), with_rows(41))
        self.assertEqual((inside["match"], inside["range"]), ("nearest", RANGE))
        self.assertIsNone(outside["range"])
        self.assertIn(RANGE, [result["problem"] for result in self.json("best")])
        self.assertIn("(range)", self.run_program("best", RANGE)[0])

        checked = {result["problem"] for result in self.json("verify", RANGE) if result["ok"]}
        self.assertLessEqual({with_rows(1), with_rows(40)}, checked)
        timed = self.json("bench", RANGE, "--benchmark_min_time=0.001")
        self.assertGreater(len(timed), 3)
        self.assertTrue(all(result["time_us"] > 0 for result in timed))
        self.assertIn("single", self.run_program("best", RANGE, "--format", "header", status=2)[1])

        self.run_program("db", "export", "all.json")
        self.assertEqual(self.json("db", "import", "all.json", "--db", "copy.db")["ranges"], 1)
        self.assertEqual(self.json("best", RANGE, "--db", "copy.db"), self.json("best", RANGE))
        self.assertEqual(self.json("db", "prune", "--target", tuned["target"])["ranges"], 1)
        self.assertIsNone(self.best(with_rows(37))["range"])

    def test_a_part_outside_its_range_or_its_space_never_serves(self):
        self.json("tune", RANGE, *QUICK, "--db", "own.db")
        self.serve_without_devices()
        for change, cause in (({"range": with_rows("1..99")}, "parts"), ({"config": {}}, "space")):
            contents = json.loads(self.run_program("db", "export", "--db", "own.db")[0])
            contents["ranges"][0]["parts"][0].update(change)
            self.refused(400, cause, "/v1/results", body=contents)
            (self.home / "bad.json").write_text(json.dumps(contents))
            self.assertEqual(self.json("db", "import", "bad.json")["set_aside"], 1)
            self.assertIsNone(self.best(with_rows(3))["range"])

    def test_a_recording_keeps_plain_shapes_and_folds(self):
        recording = self.home / "ran.txt"
        recording.write_text(with_rows("1..9", " type=f16\n"))
        self.environment["CLSWEEP_RECORD"] = str(recording)
        parts = [f"part {with_rows(m)}" for m in (9, 31, 12, 40, 17, 22, 22)]
        self.application(
            f"span {with_rows(40)}", *parts, f"run {with_rows(9, ' type=f16')}"
        ).finish()
        self.assertIn(with_rows(22, " count=2"), recording.read_text())
        self.assertEqual(
            self.run_program("workloads", recording, "--fold")[0].splitlines(),
            [
                with_rows("1..9", " type=f16"),
                with_rows("9..40", " count=7"),
                with_rows(9, " type=f16"),
            ],
        )

    def test_sync_folds_misses_and_applications_get_the_range(self):
        self.serve_without_devices()
        (device,) = self.json("devices")
        self.miss(device, *(with_rows(m, " const=b") for m in (3, 9, 14, 22, 31, 40)))
        done = self.json("sync", self.url, *QUICK)
        self.assertEqual((done["claimed"], done["tuned"], done["pushed"]["ranges"]), (1, 1, 1))
        self.assertEqual(self.ok("/v1/misses"), [])
        self.assertEqual(self.miss(device, with_rows(23)), {"noted": 0, "tuned": 1})
        whole = with_rows("3..40", " const=b")
        (listed,) = self.ok("/v1/ranges", device=device["target"])["ranges"]
        self.assertEqual(listed["parts"], self.look_up(device, whole)["parts"])
        singles = self.ok("/v1/configs", device=device["target"])
        self.assertNotIn("..", "".join(result["problem"] for result in singles))

        self.environment.update(CLSWEEP_SERVER=self.url, CLSWEEP_DB="none.db", CLSWEEP_VERBOSE="1")
        application = self.application(f"run {with_rows(50)}", "wait 120000")
        for line in (f"run {with_rows(23)}", f"span {with_rows(99)}", f"part {with_rows(27)}"):
            application.tell(line)
        application.tell("wait 120000")
        errors = application.finish()
        for m in (23, 27):
            self.assertIn(f"{with_rows(m)}: family=plain match=nearest", errors)
        self.assertEqual([miss["problem"] for miss in self.ok("/v1/misses")], [with_rows(50)])

    def test_a_job_tunes_one_and_changes_the_answers(self):
        self.serve()
        (device,) = self.json("devices")
        self.assertEqual(self.look_up(device, with_rows(23))["match"], "default")
        self.assertEqual(self.ok("/v1/ranges")["ranges"], [])
        job = self.finished(self.submit(RANGE, evals=2))
        self.assertEqual((job["state"], job["title"]), ("done", RANGE))
        self.assertEqual(self.look_up(device, with_rows(23))["range"], RANGE)
        self.assertEqual([result["problem"] for result in self.ok("/v1/ranges")["ranges"]], [RANGE])
