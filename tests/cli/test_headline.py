"""The first table of docs/performance.md, its chart, and the script that repeats its rows."""

import re
import subprocess
import sys
import unittest
from pathlib import Path

from bench.headline import headline_rows, worst_figures
from support import CLSWEEP

ROOT = Path(__file__).parents[2]


class Chart(unittest.TestCase):
    def test_it_shows_what_the_table_says(self):
        drawn = subprocess.check_output([sys.executable, ROOT / "scripts/chart.py"], text=True)
        self.assertEqual(drawn, (ROOT / "docs/speed.svg").read_text())


class Script(unittest.TestCase):
    def test_it_has_the_tables_rows_against_pytorch_with_their_budgets(self):
        page = (ROOT / "docs/performance.md").read_text()
        table = re.findall(r"^\| (.*) \| (PyTorch[^|]*) \| an H100 \|.* (\d+) s \|$", page, re.M)
        rows = headline_rows(CLSWEEP).values()
        self.assertEqual([(row.title, row.peer, str(row.seconds)) for row in rows], table)

    def test_its_workloads_are_whole_and_valid(self):
        def count(lines):
            command = [CLSWEEP, "workloads", "/dev/stdin"]
            listed = subprocess.check_output(command, input="\n".join(lines), text=True)
            return len(listed.splitlines())

        rows = headline_rows(CLSWEEP)
        self.assertEqual([count(row.timed) for row in rows.values()], [24, 4, 20, 20, 15, 75, 75])
        self.assertEqual(count(rows["lengths"].tuned), 4)

    def test_each_figure_is_the_worst_of_the_runs_rounded_down(self):
        output = (
            "w.txt, tuned: mean {}, lowest {}\nw.txt, untuned: mean {}, lowest {}\n"
            "w.txt, untuned over tuned: mean 0.100, lowest 0.050\n"
        )
        runs = [
            output.format("10.000", "0.439", "0.912", "0.448"),
            output.format("9.999", "0.500", "0.950", "0.349"),
        ]
        self.assertEqual(worst_figures(runs), ["0.91", "0.34", "9.99", "0.43"])
