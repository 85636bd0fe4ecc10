"""A copy of the tutorial's family, for tests to edit."""

import json
import shutil
from pathlib import Path

from support import SMALL
from support.daemon import DaemonTest

TUTORIAL = Path(__file__).parents[2] / "docs/examples/own-kernel"
OWN = ("--family", "family.json", "--only", "blocked")


class OwnFamilyTest(DaemonTest):
    def setUp(self):
        super().setUp()
        shutil.copytree(TUTORIAL, self.home, dirs_exist_ok=True)
        self.family = json.loads((TUTORIAL / "family.json").read_text())
        self.change(parameters={"ROWS": [1, 2], "COLUMNS": [1], "GROUP": [4]})

    def change(self, **keys):
        """None removes a key."""
        self.family = {k: v for k, v in {**self.family, **keys}.items() if v is not None}
        (self.home / "family.json").write_text(json.dumps(self.family))

    def edit_source(self, old, new):
        source = self.home / "gemm.cl"
        self.assertIn(old, source.read_text())
        source.write_text(source.read_text().replace(old, new))

    def own_best(self, problem=SMALL):
        return self.json("best", problem, *OWN)[0]
