"""One daemon without a device, and machines that push, pull and sync."""

import json

from support import SMALL
from support.daemon import DaemonTest, export, free_port, trial_like, winner_like

NOTHING = {"targets": 0, "trials": 0, "winners": 0}


class Fleet(DaemonTest):
    def exported(self, database):
        return self.run_program("db", "export", "--db", database)[0]

    def test_push_and_pull_carry_everything_and_can_be_repeated(self):
        self.environment["CLSWEEP_TOKEN"] = "secret"
        device, result = self.json("devices")[0], self.best()
        shapes = [{**result, "problem": f"gemm m=32 n=32 k={k}"} for k in range(1, 5001)]
        crash = trial_like(shapes[0], "crashed", config={**result["config"], "PREFETCH": 1})
        trials = [trial_like(shape) for shape in shapes[1:]] + [crash]
        sides = {"first_target": device["target"], "second_target": "other"}
        comparison = {**sides, "host": "h", "at": 5, "document": json.dumps(["é" * 500_000])}
        records = export([device], [winner_like(result)], trials, comparisons=[comparison])
        (self.home / "all.json").write_text(json.dumps(records))
        counts = self.json("db", "import", "all.json")
        self.assertEqual(counts, {"targets": 1, "trials": 5000, "winners": 1, "comparisons": 1})

        self.serve_without_devices()
        for words in (("push", self.url), ("pull", self.url, "--db", "copy.db")):
            self.assertEqual([self.json(*words), self.json(*words)], [counts, NOTHING])
        self.assertEqual(self.exported("copy.db"), self.exported(self.database))
        self.assertEqual(self.look_up(device)["match"], "exact")
        self.assertEqual(self.json("pull", self.url, "--brief", "--db", "b")["trials"], 1)
        self.assertEqual(self.json("pull", self.url, "--target", "none", "--db", "c"), NOTHING)
        self.refused(404, "no device of its own", "/v1/jobs", body={"problems": [SMALL]})

        del self.environment["CLSWEEP_TOKEN"]
        self.assertIn("CLSWEEP_TOKEN", self.run_program("push", self.url, status=1)[1])
        self.assertIn("not an address", self.run_program("pull", "ftp://x", status=2)[1])

    def test_pushed_configs_must_lie_in_their_space(self):
        self.serve_without_devices()
        far = self.foreign_device()
        result = self.look_up(far)
        good = winner_like(result)
        outside = {name: 12345 for name in result["config"]}
        for part, bad in (
            ("not in the space", {"config": outside}),
            ("not in the space", {"config": {**result["config"], "-DX": 1}}),
            ("whole number", {"config": {"ROWS": "8; evil"}}),
            ("no family", {"family": "../plain"}),
            ("operation", {"problem": "sort n=1"}),
            ("time_us", {"time_us": 1e-300}),
        ):
            with self.subTest(part):
                self.refused(400, part, "/v1/results", body=export([far], [good, {**good, **bad}]))
        self.refused(
            400,
            "trials[0]",
            "/v1/results",
            body=export([far], [], [trial_like(result, config=outside)]),
        )
        self.assertEqual(self.look_up(far)["match"], "default")

        # What older kernels won is no error, and serves until it is tuned again.
        old = {**good, "family_hash": "old"}
        records = export([far], [old, {**old, "family_hash": "older", "config": outside}])
        self.assertEqual(
            self.ok("/v1/results", body=records), {**NOTHING, "winners": 1, "skipped": 1}
        )
        served = self.look_up(far)
        self.assertEqual((served["match"], served["due"]), ("related", True))
        kernels = {"device": "far", "kernels": f"{old['family']}:old"}
        earned = self.ok("/v1/configs", problem=SMALL, **kernels)
        self.assertEqual((earned["match"], earned["family_hash"]), ("exact", "old"))
        self.assertEqual(self.ok("/v1/configs", **kernels), [earned])
        self.assertEqual(self.ok("/v1/configs", device="far"), [])
        self.refused(400, "FAMILY:HASH", "/v1/configs", device="far", kernels="cpu")
        (target,) = self.ok("/v1/targets")
        self.assertEqual((target["tuned"], target["stale"]), (0, 1))
        (self.home / "old.json").write_text(json.dumps(records))
        self.json("db", "import", "old.json")
        self.assertIn("1 records were left out", self.run_program("push", self.url)[1])

    def test_an_acknowledged_push_survives_kill_9(self):
        self.serve_without_devices()
        far = self.foreign_device()
        self.ok("/v1/results", body=export([far], [winner_like(self.look_up(far))]))
        self.kill_daemon()
        self.serve_without_devices()
        self.assertEqual(self.look_up(far)["match"], "exact")

    def test_a_miss_is_claimed_by_one_machine_at_a_time(self):
        self.serve_without_devices()
        large = "gemm m=64 n=64 k=64"
        self.miss(self.foreign_device(), SMALL, large)

        def claim(lease):
            body = {"target": "far", "lease": lease}
            return [miss["problem"] for miss in self.ok("/v1/misses/claim", body=body)]

        self.assertEqual([claim("1h"), claim("1s")], [[large], [SMALL]])
        self.wait_until(lambda: claim("1h") == [SMALL])
        self.assertEqual(claim("1h"), [])

    def test_sync_closes_the_loop(self):
        self.serve_without_devices()
        device = self.json("devices")[0]
        self.miss(device, SMALL)
        self.miss(self.foreign_device(), "gemm m=8 n=8 k=8")
        # The cpu family crashes, so that there are failures to push.
        self.misbehave("build-crash", "void cpu")
        words = (
            "sync",
            self.url,
            "--only",
            "plain",
            "--only",
            "cpu",
            "--evals",
            6,
            "--budget",
            "5m",
        )
        first = self.json(*words)
        self.assertEqual((first["claimed"], first["tuned"]), (1, 1))
        self.assertEqual(first["pushed"]["trials"], self.count("outcome = 'crashed'"))
        self.assertGreater(first["pushed"]["trials"], 0)
        self.assertEqual(self.look_up(device)["config"], self.best()["config"])
        self.assertEqual([miss["target"] for miss in self.ok("/v1/misses")], ["far"])
        self.assertEqual(
            self.json(*words), {"claimed": 0, "tuned": 0, "pushed": NOTHING, "pulled": NOTHING}
        )

        self.environment["CLSWEEP_DB"] = "twin.db"
        self.assertEqual(self.json(*words)["pulled"]["winners"], 1)
        self.assertEqual(self.best()["match"], "exact")

    def test_shards_cover_a_workload_once(self):
        self.serve_without_devices()
        problems = [f"gemm m={m} n=32 k=32" for m in (16, 32, 48)]
        words = ("tune", "--only", "plain", "--evals", 1, "--budget", "10m", "--push", self.url)
        parts = [
            [
                result["problem"]
                for result in self.json(*words, *given, "--shard", shard, "--db", shard[0])
            ]
            for shard, given in (("1/2", problems), ("2/2", problems[::-1]))
        ]
        self.assertEqual((sorted(sum(parts, [])), len(parts[0])), (problems, 1))
        served = self.ok("/v1/configs", device=self.best()["target"])
        self.assertEqual([result["problem"] for result in served], problems)
        self.assertEqual(self.json(*words, SMALL, "--shard", "5/9"), [])
        for bad in ("3/2", "1", "1/0", "a/b", "-1/2"):
            self.assertIn("I/N", self.run_program("tune", f"--shard={bad}", status=2)[1])

    def test_a_push_that_fails_loses_no_result(self):
        nowhere = f"http://127.0.0.1:{free_port()}"
        errors = self.run_program(
            "tune", SMALL, "--only", "plain", "--evals", 1, "--push", nowhere, status=1
        )[1]
        self.assertIn("send them with clsweep push", errors)
        self.assertEqual(self.best()["match"], "exact")
