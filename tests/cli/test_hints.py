"""The help, and what is said of a slip or of an option that changes nothing."""

import re

from support import SMALL
from support.daemon import DaemonTest

LAYER = "conv n=2 c=16 h=8 w=8 k=16 r=3 s=3 pad=1"
QUICK = ("--only", "plain", "--evals", 1)


class Help(DaemonTest):
    def test_commands_are_in_groups_and_help_takes_each(self):
        overview = self.run_program("help")[0]
        self.assertEqual(overview, self.run_program("--help")[0])
        self.assertRegex(
            overview, r"\nList what there is:\n  devices .*\n  workloads .*\n  families"
        )
        names = re.findall(r"^  (\w+(?: \w+)?)  ", overview, re.MULTILINE)
        self.assertIn("db prune", names)
        for words in map(str.split, names):
            self.assertEqual(self.run_program("help", *words), self.run_program(*words, "--help"))

    def test_help_of_a_group_lists_only_that(self):
        text = self.run_program("help", "db")[0]
        self.assertIn("db export", text)
        self.assertNotIn("doctor", text)

    def test_a_command_is_completed_after_help(self):
        self.assertEqual(self.run_program("--complete", "help", "ex")[0], "explain\n")


class Slips(DaemonTest):
    def error(self, *words):
        return self.run_program(*words, status=2)[1]

    def test_the_nearest_name_is_offered(self):
        for words, meant in (
            (["tuen"], "tune"),
            (["help", "compair"], "compare"),
            (["device"], "devices"),
            (["export"], "db export"),
            (["db", "improt"], "db import"),
            (["--verison"], "--version"),
            (["tune", "--bugdet=5s"], "--budget"),
            (["tune", "--evals", 1, "-budget", "5s"], "--budget"),
            (["tune", "--strategy", "randm"], "random"),
            (["tune", "--forbid", "winogard"], "winograd"),
            (["tune", "--only", "Tiled"], "tiled"),
            (["tune", "--workload", "resent50"], "resnet50"),
            (["workloads", "bert"], "bert-base"),
            (["tune", "gem m=1 n=1 k=1"], "gemm"),
            (["tune", f"{SMALL} tpye=f16"], "type"),
        ):
            with self.subTest(words):
                self.assertTrue(self.error(*words).endswith(f"; did you mean {meant}?\n"))

    def test_nothing_is_offered_for_a_word_like_no_other(self):
        for words in (
            ["xyzzy"],
            ["x" * 100_000],
            ["tune", "--colour"],
            ["tune", "--only", "fft"],
            ["tune", "--workload", "absent"],
            ["tune", f"{SMALL} x=1"],
        ):
            self.assertNotIn("did you mean", self.error(*words))

    def test_a_workload_given_as_a_problem(self):
        (self.home / "layers.txt").write_text(SMALL)
        for name in ("layers.txt", "resnet18"):
            self.assertIn(f"use --workload {name}", self.error("tune", name))
        self.assertNotIn("--workload", self.error("tune", "absent.txt"))


class IdleOptions(DaemonTest):
    def idle(self, *words):
        return re.findall(r"(--\S+) changes nothing", self.run_program(*words)[1])

    def test_they_warn_and_the_command_goes_on(self):
        for words, options in (
            (["best", SMALL, "--batch", 8], ["--batch"]),
            (["workloads", "gemm", "--batch", 8], ["--batch"]),
            (["workloads", "--training", "--fold"], ["--training", "--fold"]),
            (["workloads", "mnist", "--fold"], ["--fold"]),
            (["best", f"{LAYER} pass=bwd-data", "--training"], ["--training"]),
            (["best", SMALL, "--forbid", "winograd", "--forbid", "cpu"], ["--forbid"]),
            (["tune", SMALL, *QUICK, "--no-fold"], ["--no-fold"]),
            (["compare", SMALL, *self.added("b"), *QUICK, "--no-tune"], ["--evals"]),
        ):
            with self.subTest(words):
                self.assertEqual(self.idle(*words), options)

    def test_options_that_matter_are_silent(self):
        (self.home / "w").write_text("".join(f"gemm m={m} n=8 k=8\n" for m in range(1, 9)))
        for words in (
            ["best", SMALL, LAYER, "--batch", 8, "--training", "--forbid", "winograd"],
            ["best", "gemm m=1..512 n=512 k=512", "--forbid", "skinny"],
            ["workloads", "bert-base", "--batch", 2],
            ["workloads", "w", "--fold"],
        ):
            self.assertEqual(self.idle(*words), [], words)

    def test_open_reads_without_a_token(self):
        self.serve("--open-reads")
        self.daemon.terminate()
        self.assertIn("--open-reads changes nothing", self.daemon.communicate()[1])
