"""Sweeps that are stopped, resumed and run side by side."""

import fcntl
import gzip
import itertools
import json
import os
import signal
import time

from support import SMALL, ProgramTest


class Sweeps(ProgramTest):
    def test_kill_9_loses_and_repeats_no_finished_trial(self):
        words = ("tune", SMALL, "--only", "cpu", "--evals", 6)
        sweep = self.start(*words)
        self.wait_until(lambda: self.count("outcome = 'ok'") >= 3)
        sweep.kill()
        self.wait_until(lambda: not self.workers())
        # The final race may correct the default's time, but only a new trial has a new date.
        finished = "SELECT config, at FROM trials WHERE outcome <> 'started'"
        before = set(self.query(finished))
        self.run_program(*words)
        after = set(self.query(finished))
        self.assertLessEqual(before, after)
        self.assertEqual(len(after), len(before) + 6)

    def test_ctrl_c_keeps_what_was_found(self):
        sweep = self.start("tune", SMALL, "--only", "cpu", "--budget", "10m")
        self.wait_until(lambda: self.count("outcome = 'ok'") >= 3)
        sweep.send_signal(signal.SIGINT)
        self.assertEqual(sweep.wait(timeout=30), 1)
        self.assertEqual(self.best()["match"], "exact")
        self.assertEqual(self.count("outcome = 'started'"), 0)

    def test_a_new_sweep_keeps_a_faster_config_whatever_time_is_stored(self):
        problem = "gemm m=128 n=128 k=128"
        (fast,) = self.json("tune", problem, "--only", "cpu", "--evals", 1)
        self.query("UPDATE winners SET time_us = 1e6")
        self.query("UPDATE trials SET time_us = 1e6")
        self.misbehave("slow", "kernel void plain", FAULT_SECONDS="0.2")
        (later,) = self.json("tune", problem, "--only", "plain", "--evals", 1)
        self.assertEqual((later["family"], later["config"]), ("cpu", fast["config"]))

    def test_hopeless_candidates_are_cut_short(self):
        problem = "gemm m=256 n=256 k=512"
        self.json("tune", problem, "--only", "cpu", "--evals", 1)
        self.query("UPDATE winners SET time_us = 1")
        self.query("UPDATE trials SET time_us = 1")
        self.misbehave("slow", "kernel void plain", FAULT_SECONDS="0.01")
        self.json("tune", problem, "--only", "plain", "--evals", 2)
        self.assertEqual(self.count("family = 'plain' AND outcome = 'slow'"), 1)

    def test_processes_share_a_database_and_never_time_during_other_work(self):
        log = self.home / "log"
        self.misbehave(FAULT_LOG=str(log))
        sweeps = [
            self.start("tune", f"gemm m={m} n=32 k=32", "--only", "plain") for m in (32, 48, 64, 80)
        ]
        self.assertEqual([sweep.wait() for sweep in sweeps], [0] * 4)
        self.assertEqual(len(self.json("best")), 4)
        events = [line.split() for line in log.read_text().splitlines()]
        # A builder launches once for each build, and a timing worker far more often.
        launches = [process for kind, process, _, _ in events if kind == "launch"]
        timers = {process for process in set(launches) if launches.count(process) > 20}
        self.assertEqual(len(timers), 4)
        busy_until = {}
        for _, process, start, end in sorted(events, key=lambda event: float(event[2])):
            others = {other for other, until in busy_until.items() if until > float(start)} - {
                process
            }
            self.assertFalse(others and timers & (others | {process}))
            busy_until[process] = float(end)

    def test_a_frozen_sweep_blames_nothing(self):
        log = self.home / "log"
        self.misbehave("slow", "kernel void plain", FAULT_SECONDS="0.02", FAULT_LOG=str(log))
        self.tune("--only", "plain", "--evals", 1, "--db", "warm.db")
        log.unlink()
        # A launch times out after 4 s.
        sweep = self.start("tune", SMALL, "--only", "plain", "--evals", 2, "--budget", "16s")
        self.wait_until(lambda: log.exists() and log.read_text().count("launch") > 3)
        frozen = [sweep.pid, *map(int, self.workers())]
        for process in frozen:
            os.kill(process, signal.SIGSTOP)
        time.sleep(5.5)
        for process in frozen:
            os.kill(process, signal.SIGCONT)
        self.assertEqual(sweep.wait(), 0)
        self.assertEqual(self.count("outcome = 'ok' AND time_us < 1e6"), 2)

    def test_a_wait_for_the_device_is_said_is_no_part_of_the_budget_and_ends(self):
        lock = self.enterContext((self.home / "clsweep-cpu.lock").open("w"))
        fcntl.flock(lock, fcntl.LOCK_EX)
        # Its whole budget is shorter than the wait.
        patient = self.start("tune", SMALL, "--only", "plain", "--evals", 1, "--budget", "1.5s")
        self.environment["CLSWEEP_LOCK_WAIT"] = "0.2s"
        for words in (("tune", SMALL), ("verify", SMALL), ("bench", SMALL), ("doctor",)):
            output, errors = self.run_program(*words, status=1)
            self.assertRegex(output + errors, f"gave up after 0.2 s .* process {os.getpid()} ")
        notice = f"waiting up to 180 s for the CPU, which process {os.getpid()} "
        self.assertTrue(any(notice in line for line in patient.stderr))

    def test_an_older_kernels_winner_serves_until_it_is_tuned_again(self):
        tuned = self.tune("--only", "plain", "--evals", 1)
        self.query("DELETE FROM trials")
        self.query("""UPDATE winners SET family_hash = 'old', config = '{"GROUP_SIZE":16}'""")
        (listed,) = self.json("best")
        self.assertEqual((listed["match"], listed["due"]), ("related", True))
        self.assertEqual(listed["family_hash"], tuned["family_hash"])
        self.assertIn("due for a new sweep", self.run_program("best")[0])
        (again,) = self.json("tune", "--due", "--only", "plain", "--evals", 1)
        self.assertEqual((again["match"], again["config"]), ("exact", {"GROUP_SIZE": 16}))
        self.assertEqual(self.json("tune", "--due"), [])

    def test_commands_say_when_they_had_nothing_to_work_on(self):
        errors = self.run_program("conform", "--only", "mma", status=1)[1]
        self.assertIn("nothing was run", errors)
        convolution = "conv n=1 c=4 h=8 w=8 k=4 r=3 s=3"
        errors = self.run_program("best", convolution, "--only", "cpu", status=1)[1]
        self.assertIn("it is for another operation", errors)
        self.assertIn("typo.db does not exist", self.run_program("best", "--db", "typo.db")[1])
        self.assertIn(
            "no gain", self.run_program("tune", SMALL, "--only", "plain", "--evals", 1)[0]
        )

    def test_jobs_bound_the_pool(self):
        sweep = self.start("tune", SMALL, "--only", "cpu", "--evals", 4, "--jobs", 1)
        counts = set()
        self.wait_until(lambda: counts.add(len(self.workers())) or sweep.poll() is not None)
        self.assertEqual(max(counts), 2)


class Replay(ProgramTest):
    def setUp(self):
        super().setUp()
        configs = [
            {"x": x, "y": y, "kind": kind}
            for x, y, kind in itertools.product(range(1, 21), range(1, 21), ("a", "b"))
        ]
        times = [
            1 + ((c["x"] - 7) ** 2 + (c["y"] - 15) ** 2) / 30 + (c["kind"] == "a")
            if c["x"] < 19
            else "RuntimeFailedConfig"
            for c in configs
        ]
        cache = {
            "tune_params_keys": ["x", "y", "kind"],
            "cache": {
                str(i): {**c, "time": t}
                for i, (c, t) in enumerate(zip(configs, times, strict=True))
            },
        }
        t4 = {
            "results": [
                {
                    "configuration": c,
                    "invalidity": "runtime" if isinstance(t, str) else "correct",
                    "measurements": [{"name": "time", "value": t}],
                }
                for c, t in zip(configs, times, strict=True)
            ]
        }
        (self.home / "cache").write_text(json.dumps(cache))
        (self.home / "unclosed").write_text(json.dumps(cache)[:-2] + ",\n")
        (self.home / "t4.gz").write_bytes(gzip.compress(json.dumps(t4).encode()))

    def percent(self, *words):
        return self.json("replay", *words)["percent_of_optimum"]

    def test_all_formats_give_the_same_search(self):
        results = {self.percent(name, "--evals", 15) for name in ("cache", "unclosed", "t4.gz")}
        self.assertEqual(len(results), 1)

    def test_strategies_and_a_warm_start(self):
        self.assertGreater(self.percent("cache", "--evals", 40), 98)
        self.assertLess(self.percent("cache", "--evals", 40, "--strategy", "random"), 95)
        self.assertEqual(self.percent("cache", "--evals", 9999, "--strategy", "exhaustive"), 100)
        self.assertEqual(self.percent("cache", "--evals", 1, "--warm", "t4.gz"), 100)

    def test_a_truncated_file_is_refused(self):
        (self.home / "cut.gz").write_bytes((self.home / "t4.gz").read_bytes()[:500])
        self.assertIn("gzip data is damaged", self.run_program("replay", "cut.gz", status=2)[1])
