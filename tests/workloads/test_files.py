"""Workloads from other tools, through the program."""

import gzip

from support import SMALL, ProgramTest

COMMAND = "MIOpenDriver gemm -m 32 -n 32 -k 32"


class Files(ProgramTest):
    def test_what_is_left_out_is_named_and_the_rest_is_used(self):
        (self.home / "w").write_text(f"{COMMAND}\nMIOpenDriver conv --spatial_dim 3\n")
        output, errors = self.run_program("best", "--workload", "w")
        self.assertIn(SMALL, output)
        self.assertIn("clsweep: w:2: left out: a 3-D convolution\n", errors)

    def test_with_nothing_left_it_is_an_error(self):
        (self.home / "w").write_text("ic1id4oc1kd1\n")
        errors = self.run_program("workloads", "w", status=2)[1]
        self.assertRegex(errors, "w:1: left out: a 3-D convolution\n.*w holds no problem")

    def test_only_a_log_may_be_large(self):
        padding = " " * (1 << 20)
        (self.home / "w").write_bytes(gzip.compress(f"{COMMAND}{padding}\n".encode() * 17))
        self.assertEqual(self.run_program("workloads", "w")[0], f"{SMALL} count=17\n")
        (self.home / "w").write_bytes(gzip.compress(f"{SMALL}{padding}\n".encode() * 17))
        self.assertIn("longer than 16 MiB", self.run_program("workloads", "w", status=2)[1])
