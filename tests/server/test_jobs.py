"""Sweeps that the daemon runs: asked for, and for misses."""

import json
from pathlib import Path

from support import SMALL
from support.daemon import DaemonTest


class Jobs(DaemonTest):
    def serve_stuck(self, *words):
        """Its sweeps wait for a build that never ends."""
        own = dict(self.environment)
        self.misbehave("build-hang")
        self.serve(*words)
        self.environment = own

    def start_job(self):
        job = self.submit()
        self.wait_until(lambda: self.state(job) == "running" and self.workers())
        return job

    def test_a_job_is_followed_to_its_result(self):
        self.serve()
        job = self.submit(device="pocl:0")
        self.assertEqual(
            (self.response.status, self.response.headers["Location"]), (202, f"/v1/jobs/{job}")
        )
        lines = self.ok(f"/v1/jobs/{job}/events").splitlines()
        events = [json.loads(line[5:]) for line in lines if line.startswith("data:")]
        self.assertEqual(self.response.headers["Content-Type"], "text/event-stream")
        self.assertIn("running", [event["state"] for event in events])
        self.assertEqual((events[-1]["state"], events[-1]["evaluated"]), ("done", 4))
        self.assertEqual(self.ok("/v1/jobs", state="done"), [events[-1]])
        (result,) = self.finished(job)["results"]
        self.assertEqual((result["match"], result["config"]), ("exact", self.best()["config"]))
        self.assertEqual(self.ok("/v1/configs", problem=SMALL), self.best())
        self.refused(409, "done", f"/v1/jobs/{job}", method="DELETE")

    def test_an_event_stream_outlasts_the_idle_timeout_and_ends_with_its_client(self):
        self.serve_stuck("--idle-timeout", "1s")
        connection = self.connect()
        connection.request("GET", f"/v1/jobs/{self.submit()}/events")
        with connection.getresponse() as events:
            jobs = (json.loads(line[5:]) for line in events if line.startswith(b"data:"))
            self.assertTrue(any(job["seconds"] > 2 for job in jobs))
        self.wait_until(lambda: "clsweep_http_connections 1\n" in self.ok("/metrics"))

    def test_jobs_take_turns_and_can_be_cancelled(self):
        self.serve_stuck()
        first = self.start_job()
        second, third = self.submit(), self.submit()
        self.wait_until(lambda: self.ok(f"/v1/jobs/{first}")["seconds"] > 1)
        self.assertEqual([self.state(second), self.state(third)], ["queued"] * 2)
        self.assertEqual(self.ok("/v1/configs", problem=SMALL)["match"], "default")
        for job in (second, first, first):
            self.assertEqual(self.ok(f"/v1/jobs/{job}", method="DELETE")["state"], "cancelled")
        self.wait_until(lambda: self.state(third) == "running")
        self.ok(f"/v1/jobs/{third}", method="DELETE")
        self.wait_until(lambda: not self.workers())
        self.assertEqual({job["state"] for job in self.ok("/v1/jobs")}, {"cancelled"})

    def test_a_job_resumes_after_kill_9_and_repeats_no_trial(self):
        self.serve()
        job = self.submit(*(f"gemm m={32 + 4 * i} n=32 k=32" for i in range(5)))
        self.wait_until(lambda: self.count("outcome = 'ok'") >= 2)
        self.kill_daemon()
        self.wait_until(lambda: not self.workers())
        ((state, before),) = self.query("SELECT state, evaluated FROM jobs")
        left = 20 - self.count("outcome <> 'started'")
        self.assertEqual(state, "running")
        self.serve()
        ended = self.finished(job)
        self.assertEqual((ended["state"], ended["evaluated"] - before), ("done", left))
        self.assertEqual([result["match"] for result in ended["results"]], ["exact"] * 5)

    def test_sigterm_puts_the_job_back_for_the_next_daemon(self):
        self.serve_stuck()
        job = self.start_job()
        first = self.daemon
        # It shares the database, and must leave the job to the first for as long as that lives.
        self.serve()
        self.wait_until(lambda: self.ok(f"/v1/jobs/{job}")["seconds"] > 2)
        self.assertEqual(self.count("outcome = 'ok'"), 0)
        first.terminate()
        self.assertEqual(first.wait(timeout=30), 0)
        self.assertIn("is queued", first.stderr.read())
        self.assertEqual(self.finished(job)["state"], "done")

    def test_a_crashing_driver_fails_only_its_job(self):
        self.misbehave("build-crash")
        self.serve()
        ended = self.finished(self.submit())
        self.assertEqual(ended["state"], "failed")
        self.assertIn("no tuned config", ended["message"])
        self.assertGreater(self.count("outcome = 'crashed'"), 0)
        threads = Path(f"/proc/{self.daemon.pid}/task")
        self.wait_until(lambda: not any(c.read_text() for c in threads.glob("*/children")))

    def test_bad_jobs_and_too_many_are_refused(self):
        self.serve_stuck()
        (self.home / "file").write_text(SMALL)
        for status, part, body in (
            (400, "'problems'", {}),
            (400, "'kk'", {"problems": ["gemm m=1 n=1 kk=1"]}),
            (400, "too large", {"problems": ["gemm m=2000000 n=2000000 k=1"]}),
            (400, "list of texts", {"problems": [1]}),
            (400, "at most 1000", {"problems": [SMALL] * 1001}),
            (400, "'budget'", {"problems": [SMALL], "budget": "25h"}),
            (400, "unknown field 'budegt'", {"problems": [SMALL], "budegt": "1s"}),
            (400, "built-in", {"workload": "file"}),
            (400, "no family", {"problems": [SMALL], "only": ["fast"]}),
            (400, "declines", {"problems": [SMALL], "only": ["naive"]}),
            (404, "no device", {"problems": [SMALL], "device": "h100"}),
        ):
            with self.subTest(part):
                self.refused(status, part, "/v1/jobs", body=body)
        self.assertEqual(self.ok("/v1/jobs"), [])
        self.start_job()
        named = self.ok("/v1/jobs", body={"workload": "resnet18", "batch": 1})
        self.assertEqual(
            len(named["problems"]), len(self.json("workloads", "resnet18", "--batch", 1))
        )
        for _ in range(99):
            self.submit()
        self.refused(503, "100 jobs", "/v1/jobs", body={"problems": [SMALL]})

    def test_misses_are_tuned_costliest_first(self):
        often, large, rare = SMALL, "gemm m=64 n=64 k=64", "gemm m=16 n=16 k=16"
        self.serve()
        device = self.json("devices")[0]
        self.miss(device, rare, large, often)
        self.miss(device, "GEMM k=32, n=32, m=32", calls=99)
        listed = [(miss["problem"], miss["calls"]) for miss in self.ok("/v1/misses")]
        self.assertEqual(listed, [(often, 100), (large, 1), (rare, 1)])
        self.assertEqual(self.ok("/v1/jobs"), [])
        self.kill_daemon()

        self.serve("--tune-misses", "--only", "plain", "--miss-budget", "2m")
        self.wait_until(lambda: len(self.ok("/v1/jobs", state="done")) == 3, 300)
        jobs = [(job["title"], job["source"], job["budget"]) for job in self.ok("/v1/jobs")]
        self.assertEqual(jobs, [(problem, "miss", 120) for problem in (rare, large, often)])
        self.assertEqual(self.look_up(device, rare)["match"], "exact")
        self.assertEqual(self.miss(device, often), {"noted": 0, "tuned": 1})
        self.assertEqual(self.ok("/v1/misses"), [])

    def test_misses_get_no_more_than_the_hourly_budget(self):
        self.serve_stuck("--tune-misses", "--miss-budget", "1s", "--hourly-budget", "1.5s")
        self.miss(self.json("devices")[0], SMALL, "gemm m=16 n=16 k=16")
        self.wait_until(lambda: self.ok("/v1/jobs", state="failed"))
        # A job that is asked for still runs. Had the second miss been taken, it would be older.
        asked = self.submit(budget="1s")
        self.finished(asked)
        self.assertEqual([job["source"] for job in self.ok("/v1/jobs")], ["request", "miss"])
        self.assertIn(
            "--tune-misses", self.run_program("serve", "--miss-budget", "1s", status=2)[1]
        )
