"""Every family on PoCL. `scripts/check-drivers pocl` runs more cases."""

from support import ProgramTest

NEED_OTHER_HARDWARE = {
    "mma",
    "qmma",
    "qwgmma",
    "wgmma",
    "subgroup",
    "implicit-mma",
    "implicit-wgmma",
    "pointwise-mma",
    "pointwise-wgmma",
    *(way + unit for way in ("", "implicit-", "pointwise-") for unit in ("wmma", "mfma", "xmx")),
}


class Conformance(ProgramTest):
    def test_all_families_pass_but_those_that_need_other_hardware(self):
        rows = self.json("conform", "--cases", 2)
        self.assertEqual({row["family"] for row in rows if row["declined"]}, NEED_OTHER_HARDWARE)
        self.assertEqual({row["passed"] for row in rows if not row["declined"]}, {2})
