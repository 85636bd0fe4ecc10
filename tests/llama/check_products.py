"""The back end's results beside NumPy's and the CPU back end's. scripts/check-ggml runs it."""

import json
import re
import sys
from pathlib import Path

from llama import Line, LlamaTest, report_in


class InPlace(LlamaTest):
    # The CPU back end's own error is 0.004 with quantised weights.
    tolerance = 1e-5
    types = ("F32", "F16", "BF16", "Q8_0", "Q5_0", "Q4_0", "Q6_K", "Q4_K")
    # ggml's name for the weights' rows is m, and for the activations' n. The few cases with
    # millions of those take minutes, and 6 GB.
    ops_filter, least_cases = r",n=\d{1,6},", 1000

    def check(self, case: str, *types: str) -> list[Line]:
        self.take_all()
        script = Path(__file__).with_name("graphs.py")
        output, errors = self.llama(sys.executable, "-B", script, case, *types)
        self.assertNotRegex(errors, "takes over|stay with")
        for name, error in json.loads(output).items():
            coarse = 8 if name == "BF16" else 1
            self.assertLess(error, coarse * self.tolerance, name)
        return report_in(errors)

    def test_one_plan_serves_one_row_and_more_than_a_batch(self) -> None:
        found = [(line.names, line.rows) for line in self.check("lengths", *self.types)]
        self.assertEqual(found, [("gate+up", 1), ("gate+up", 600)] * len(self.types))

    def test_activations_of_any_size_stay_on_the_device(self) -> None:
        self.assertEqual([line.rows for line in self.check("magnitudes", "F16", "Q4_K")], [7, 7])

    def test_weights_may_change(self) -> None:
        self.assertEqual([line.calls for line in self.check("new_weights", "Q4_K")], [2])

    def test_results_beyond_f16(self) -> None:
        self.check("large_results", "F16")

    def test_an_infinity_or_a_nan_spoils_only_its_row(self) -> None:
        self.check("special_values", "F16")

    def test_ggmls_own_cases(self) -> None:
        self.take_all()
        output, errors = self.llama(
            "test-backend-ops", "-b", "clsweep", "-o", "MUL_MAT", "-p", self.ops_filter
        )
        self.assertNotIn("takes over", errors)
        ((passed, accepted),) = re.findall(r"(\d+)/(\d+) tests passed", output)
        print(f"\ntest-backend-ops: {passed} of {accepted} cases pass")
        self.assertEqual(passed, accepted)
        self.assertGreaterEqual(int(accepted), self.least_cases)
        # None was handed to the CPU on the quiet.
        self.assertGreaterEqual(sum(line.calls for line in report_in(errors)), int(accepted))


class Staged(InPlace):
    tolerance = 1e-3
    # A GPU's kernels are slow to build and to run on PoCL.
    types = ("F32", "BF16", "Q4_K")
    ops_filter, least_cases = "type_a=(f32|f16|bf16|q4_K),type_b=f32,m=16,n=(1|16),k=256,", 80

    def setUp(self) -> None:
        super().setUp()
        self.pretend_gpu()
