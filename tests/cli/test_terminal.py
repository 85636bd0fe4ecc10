"""What differs on a terminal, and that a pipe gets none of it."""

import json
import re

from support import CLSWEEP, PLAIN, SMALL
from support.terminal import TerminalTest

LONG = "conv n=2 c=16 h=8 w=8 k=16 r=3 s=3 pad=1 layout=nhwc bias=1 act=relu const=filter"
QUICK = ("--only", "plain", "--evals", 1)


def widest(text):
    return max(map(len, text.splitlines()))


def prose(text):
    return " ".join(text.split())


class Tables(TerminalTest):
    def test_they_fit_and_lose_no_word(self):
        for words in (["devices"], ["workloads"], ["families"], ["best", LONG], ["explain", LONG]):
            piped = self.run_program(*words)[0]
            self.assertGreater(widest(piped), 80, words)
            for columns in (50, 80):
                with self.subTest(words, columns=columns):
                    screen = self.on_terminal(*words, columns=columns)
                    self.assertLessEqual(widest(screen), columns)
                    lost = set(piped.split()) - set(re.sub(r":\s", " ", screen).split())
                    # The heading of a column with nothing in it.
                    lost -= {"same", "hardware", "as", *screen.split()}
                    self.assertEqual(lost, set())

    def test_a_wide_terminal_gets_what_a_pipe_gets(self):
        piped = self.run_program("best", LONG)[0]
        self.assertEqual(self.on_terminal("best", LONG, columns=400), piped)

    def test_a_terminal_with_no_size_has_80_columns(self):
        self.assertEqual(self.on_terminal("workloads", columns=0), self.on_terminal("workloads"))

    def test_the_narrowest_terminal_still_gets_everything(self):
        self.assertIn("resnet18", self.on_terminal("workloads", columns=1))
        self.assertIn("--budget", self.on_terminal("help", "tune", columns=1))

    def test_the_help_fits(self):
        for words in (["help"], ["help", "compare"], ["help", "serve"]):
            self.assertLessEqual(widest(self.on_terminal(*words)), 80, words)

    def test_a_comparison_fits_unless_it_goes_to_a_file(self):
        words = ("compare", SMALL, *self.added("next"), *QUICK)
        screen = self.on_terminal(*words, columns=60)
        self.assertIn(" s left, ", self.written)
        self.assertLessEqual(widest(screen[screen.index("== ") :]), 60)
        self.on_terminal("report", "-o", "report.txt", columns=60)
        self.assertEqual((self.home / "report.txt").read_text(), self.run_program("report")[0])


class Sweeps(TerminalTest):
    def many(self):
        """The costliest is in the middle."""
        lines = [f"gemm m={m} n=8 k=8 count={10**6 if m == 15 else 1}" for m in range(1, 31)]
        (self.home / "many.txt").write_text("\n".join(lines))
        return "tune", "--workload", "many.txt", *QUICK

    def test_a_long_table_shows_the_costliest_and_counts_the_rest(self):
        screen = self.on_terminal(*self.many())
        rows = re.findall(r"^gemm m=(\d+)", screen, re.MULTILINE)
        self.assertEqual((len(rows), rows[0]), (12, "15"))
        self.assertIn("18 more problems", screen)
        self.assertIn("Tried 30 configs on pocl:0.", screen)
        self.assertLessEqual(widest(screen), 80)

    def test_a_pipe_gets_every_row_and_no_bar(self):
        output, errors = self.run_program(*self.many())
        self.assertEqual(len(re.findall(r"^pocl:0  gemm", output, re.MULTILINE)), 30)
        self.assertRegex(
            output.splitlines()[0], r"^device +problem .* spread +family +tried +failed$"
        )
        self.assertRegex(output.splitlines()[-1], "^Weighted total on pocl:0")
        self.assertNotIn(" left, ", errors)

    def test_problems_that_were_not_reached_are_only_counted(self):
        self.misbehave("slow", PLAIN, FAULT_SECONDS="0.02")
        (self.home / "w").write_text("".join(f"gemm m={m} n=8 k=8\n" for m in range(1, 251)))
        self.run_program("tune", "gemm m=250 n=8 k=8", *QUICK)
        screen = self.on_terminal("tune", "--workload", "w", *QUICK, "--budget", "3s")
        self.assertNotRegex(screen, r"k=8 +- +- ")
        self.assertLess(len(screen.splitlines()), 30)
        self.assertRegex(prose(screen), r"\d+ of 250 problems have no tuned config yet\. To go on")

    def test_the_gain_is_that_of_the_table_and_the_next_command_works(self):
        problem = "gemm m=2 n=64 k=512 tb=1"
        slowed = self.best(problem)["family"]
        self.misbehave("slow", f"void {slowed}(", FAULT_SECONDS="0.005")
        database = ("--db", "my results.db")
        self.run_program("tune", problem, *QUICK, *database)
        screen = self.on_terminal("tune", problem, "--only", slowed, "--evals", 1, *database)
        in_table = float(re.search(r"([\d.]+)x", screen)[1])
        before, after, gain = map(
            float, re.search(r"from (\S+) ms to (\S+) ms: (\S+) times", prose(screen)).groups()
        )
        self.assertGreater(gain, 2)
        self.assertAlmostEqual(gain, in_table, delta=0.02)
        self.assertAlmostEqual(before / after / gain, 1, delta=0.02)
        self.environment["PATH"] = f"{CLSWEEP.parent}:{self.environment['PATH']}"
        suggested = self.run_program("-c", screen.splitlines()[-1], program="bash")[0]
        self.assertIn("match: exact", suggested)

    def test_progress_is_one_bar_that_counts_down_and_goes(self):
        self.tune(*QUICK)  # A busy machine may finish no build in the budget below.
        words = ("--only", "plain", "--only", "registers", "--budget", "4s")
        screen = self.on_terminal("tune", SMALL, *words, columns=50)
        bars = re.findall(r"\r(\[(#*)-*\] (\d+) s left[^\r\n]*)(?=\r[^\n])", self.written)
        left = [int(seconds) for _, _, seconds in bars]
        self.assertEqual(left, sorted(left, reverse=True))
        self.assertLess(left[-1], left[0])
        self.assertGreater(len(bars[-1][1]), len(bars[0][1]))
        self.assertLess(max(len(line) for line, _, _ in bars), 50)
        self.assertNotIn("left", screen)

    def test_json_is_the_same_on_a_terminal(self):
        (result,) = json.loads(self.on_terminal("tune", SMALL, *QUICK, "--json").splitlines()[-1])
        self.assertEqual(result.keys(), self.tune(*QUICK).keys())

    def test_results_that_go_to_a_file_are_whole_while_the_bar_is_shown(self):
        with open(self.home / "out", "w") as file:
            self.on_terminal("tune", SMALL, *QUICK, columns=40, stdout=file)
        self.assertIn(" left, ", self.written)
        self.assertIn("Weighted total", (self.home / "out").read_text())


class Bench(TerminalTest):
    WORDS = ("bench", f"{SMALL} count=1000", "--only", "plain", "--benchmark_min_time=0.01")

    def test_a_terminal_gets_our_table(self):
        screen = self.on_terminal(*self.WORDS, columns=120)
        heading, row, total = screen.splitlines()
        self.assertRegex(heading, "^device +problem +count +time us +GFLOP/s")
        time_us, gflops = map(float, re.search(r" 1000 +(\S+) +(\S+) .* plain", row).groups())
        self.assertAlmostEqual(time_us * gflops / (2 * 32**3 / 1e3), 1, delta=0.02)
        self.assertAlmostEqual(float(total.split()[-2]) / time_us, 1, delta=0.01)

    def test_each_form_is_there_on_request(self):
        self.assertIn("manual_time", self.on_terminal(*self.WORDS, "--benchmark_format=console"))
        self.assertIn("name,iterations", self.on_terminal(*self.WORDS, "--benchmark_format=csv"))
        output, errors = self.run_program(*self.WORDS, "--table")
        self.assertEqual((output.split()[0], errors), ("device", ""))
