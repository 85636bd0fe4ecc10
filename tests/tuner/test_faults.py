"""Sweeps on a driver that misbehaves. The plain family has one program, which keeps them short."""

import signal

from support import PLAIN, SMALL, ProgramTest

# The default is the cpu family's, and the plain family gets its turn among the others.
BOTH = ("--only", "cpu", "--only", "plain")


class FaultyDriver(ProgramTest):
    def sweep_with(self, fault, *words):
        """The cpu family's default misbehaves, and the plain family must serve instead."""
        self.misbehave(fault, "kernel __attribute__((reqd_work_group_size(1, 1, 1))) void cpu")
        result = self.tune(*BOTH, "--strategy", "random", "--evals", 4, *words)
        self.assertEqual((result["match"], result["family"]), ("exact", "plain"))
        self.assertGreater(result["failed"], 0)
        self.assertNotIn(
            "cpu",
            [choice["family"] for choice in result["alternatives"] if choice["match"] != "default"],
        )
        self.wait_until(lambda: not self.workers())
        return self.query(
            "SELECT DISTINCT outcome, message FROM trials WHERE family = 'cpu' AND outcome <> 'ok'"
        )

    def test_a_crash_is_blamed_on_one_config_with_its_output(self):
        for fault in ("build-crash", "launch-crash"):
            with self.subTest(fault):
                self.database.unlink(missing_ok=True)
                for outcome, message in self.sweep_with(fault):
                    self.assertEqual(outcome, "crashed")
                    self.assertRegex(message, "Aborted.*the test driver gives up")

    def test_errors_at_the_first_launch_are_build_failures(self):
        for fault in ("build-error", "launch-error"):
            with self.subTest(fault):
                self.database.unlink(missing_ok=True)
                self.assertEqual({row[0] for row in self.sweep_with(fault)}, {"build_failed"})

    def test_a_compiler_that_eats_memory_is_stopped(self):
        self.assertEqual(
            {row[0] for row in self.sweep_with("build-hog", "--memory-limit", "600M")},
            {"out_of_memory"},
        )

    def test_wrong_kernels_never_win(self):
        for fault, part in (
            ("writes-nothing", "nan"),
            ("dropped-term", "C["),
            ("wrong-at-times", "12345"),
            ("stray-write", "it wrote before the start of C"),
        ):
            with self.subTest(fault):
                self.database.unlink(missing_ok=True)
                outcomes = self.sweep_with(fault)
                self.assertEqual({row[0] for row in outcomes}, {"wrong"})
                self.assertIn(part, " ".join(row[1] for row in outcomes))
                self.assertEqual(self.count("family = 'plain' AND outcome <> 'ok'"), 0)

    def test_a_winner_that_is_wrong_on_odd_shapes_serves_nothing(self):
        self.misbehave("wrong-on-odd", PLAIN)
        self.tune("--only", "plain", status=1)
        self.assertEqual(self.count("outcome = 'wrong' AND message LIKE 'on gemm m=37%'"), 4)
        self.assertEqual(self.best("gemm m=33 n=32 k=32")["match"], "default")

    def test_a_hang_is_a_timeout_that_withholds_nothing(self):
        for fault in ("build-hang", "launch-hang"):
            with self.subTest(fault):
                self.database.unlink(missing_ok=True)
                self.misbehave(fault, PLAIN)
                self.tune("--only", "plain", "--budget", "15s", "--evals", 1, status=1)
                self.assertEqual(self.query("SELECT outcome FROM trials"), [("timeout",)])
                self.wait_until(lambda: not self.workers())
        self.misbehave()
        self.assertEqual(self.tune("--only", "plain", "--evals", 1)["match"], "exact")

    def test_too_little_memory_withholds_nothing(self):
        self.misbehave("build-hog")
        self.tune("--memory-limit", "600M", "--evals", 3, status=1)
        self.assertGreater(self.count("family = 'cpu' AND outcome = 'out_of_memory'"), 0)
        self.assertEqual(self.best()["family"], "cpu")

    def test_a_slow_kernel_is_no_hang_and_is_timed_by_the_host(self):
        # This fault also makes every event's time zero.
        self.misbehave("slow", PLAIN, FAULT_SECONDS="1.4")
        sweep = self.start("tune", SMALL, "--only", "plain", "--evals", 1)
        self.wait_until(lambda: self.count("outcome <> 'started'"))
        sweep.kill()
        ((outcome, time_us, timer),) = self.query("SELECT outcome, time_us, timer FROM trials")
        self.assertEqual((outcome, timer), ("ok", "host"))
        self.assertGreaterEqual(time_us, 1.4e6)

    def test_a_launch_that_would_be_too_long_is_tried_only_small(self):
        log = self.home / "log"
        self.misbehave("slow", PLAIN, FAULT_SECONDS="0.2", FAULT_GPU="1", FAULT_LOG=str(log))
        self.json(
            "tune",
            "gemm m=1024 n=1024 k=1024",
            "--only",
            "plain",
            "--evals",
            1,
            "--max-launch",
            "300ms",
            status=1,
        )
        self.assertEqual(self.query("SELECT outcome FROM trials"), [("skipped",)])
        self.assertEqual(log.read_text().count("launch"), 3)

    def test_three_resets_end_the_sweep(self):
        self.misbehave("reset", PLAIN, FAULT_GPU="1")
        self.assertIn(
            "was lost 3 times", self.run_program("tune", SMALL, "--only", "plain", status=1)[1]
        )
        self.assertEqual(self.query("SELECT outcome FROM trials"), [("device_lost",)] * 3)

    def test_a_whole_family_failing_is_said_and_retried_only_on_request(self):
        self.misbehave("build-error", PLAIN)
        errors = self.run_program("tune", SMALL, "--only", "plain", status=1)[1]
        self.assertIn("no config of the family plain worked", errors)
        self.misbehave()
        self.assertEqual(self.tune("--only", "plain", status=1)["evaluated"], 0)
        result = self.tune("--only", "plain", "--retry-failed")
        self.assertEqual((result["evaluated"], result["failed"], result["match"]), (4, 0, "exact"))

    def cut_off_twice(self, restarting):
        """Whether the default is run again after that."""
        self.misbehave("launch-hang", PLAIN, FAULT_GPU="1")
        for _ in range(2):
            sweep = self.start("tune", SMALL, "--only", "plain", "--evals", 1)
            self.wait_until(lambda: self.count("outcome = 'started' AND at > 1"))
            sweep.kill()
            self.wait_until(lambda: not self.workers())
            # As if it were from before this machine started, or from another one.
            self.query("UPDATE trials SET at = 1, host = iif(?, host, 'elsewhere')", restarting)
        self.misbehave()
        return self.tune("--only", "plain", "--retry-failed")["evaluated"] == 4

    def test_only_a_trial_that_twice_outlived_its_machine_is_never_run_again(self):
        self.assertFalse(self.cut_off_twice(restarting=True))
        self.database.unlink()
        self.assertTrue(self.cut_off_twice(restarting=False))

    def test_ctrl_c_ends_even_a_hang_and_blames_nothing(self):
        self.misbehave("launch-hang", PLAIN, FAULT_GPU="1")
        sweep = self.start("tune", SMALL, "--only", "plain")
        self.wait_until(lambda: self.count("outcome = 'started'"))
        sweep.send_signal(signal.SIGINT)
        self.assertEqual(sweep.wait(timeout=30), 1)
        self.assertEqual((self.count("1"), self.workers()), (0, []))

    def test_a_new_driver_makes_results_starting_points(self):
        old = self.tune("--only", "plain")
        self.misbehave(FAULT_DRIVER="99.0")
        new = self.best()
        self.assertNotEqual(new["target"], old["target"])
        self.assertEqual(
            (new["match"], new["config"], new["time_us"]), ("related", old["config"], None)
        )
        self.tune(*BOTH, "--evals", 2)
        tried = self.query("SELECT family FROM trials WHERE target = ? ORDER BY 1", new["target"])
        self.assertEqual(tried, [("cpu",), ("plain",)])

    def test_verify_finds_a_config_gone_wrong_and_withdraws_it(self):
        tuned = self.tune("--only", "plain")
        self.misbehave("wrong", PLAIN)
        (verdict,) = self.json("verify", SMALL, status=1)
        self.assertEqual((verdict["ok"], verdict["config"]), (False, tuned["config"]))
        self.assertIn("C[0][0]", verdict["message"])
        self.assertNotEqual(self.best()["config"], tuned["config"])

    def test_macros_of_absent_extensions_change_nothing(self):
        self.misbehave("false-macros")
        (verdict,) = self.json("verify", "gemm m=1 n=32 k=64 tb=1 type=i8")
        self.assertEqual((verdict["family"], verdict["ok"]), ("skinny", True))
