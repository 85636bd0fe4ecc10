"""docs/speed.svg is drawn from the first table of docs/performance.md."""

import subprocess
import sys
import unittest
from pathlib import Path

ROOT = Path(__file__).parents[2]


class Chart(unittest.TestCase):
    def test_it_shows_what_the_table_says(self):
        drawn = subprocess.check_output([sys.executable, ROOT / "scripts/chart.py"], text=True)
        self.assertEqual(drawn, (ROOT / "docs/speed.svg").read_text())
