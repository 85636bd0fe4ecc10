"""Families from files, as OpenCL C."""

import json
import subprocess

from support import EXAMPLE, SMALL
from support.own import OWN, OwnFamilyTest

CONVOLUTION = """
kernel void channels(global const float* in, global const float* filter, global float* out, int c,
                int pixels) {
  const int pixel = get_global_id(0), channel = get_global_id(1), image = get_global_id(2);
  float sum = 0;
#pragma unroll UNROLL
  for (int i = 0; i < c; ++i) sum += in[(image * c + i) * pixels + pixel] * filter[channel * c + i];
  out[(image * get_global_size(1) + channel) * pixels + pixel] = sum;
}
"""


class OwnKernels(OwnFamilyTest):
    def test_conformance_runs_the_cases_that_it_takes(self):
        words = ("conform", *OWN, "--cases", 4, "--max-size", 40)
        self.change(constraints={**self.family["constraints"], "long": "k % 128 == 0"})
        self.assertEqual(self.json(*words)[0]["passed"], 4)
        self.edit_source("alpha *", "2 * alpha *")
        self.assertIn('conform --family "family.json"', self.run_program(*words, status=1)[1])

    def test_configs_that_the_driver_says_spill_get_three_trials(self):
        self.change(parameters={"ROWS": [1, 2], "COLUMNS": [1], "GROUP": [4, 1, 2, 8, 16]})
        self.misbehave("spills", "-DROWS=2", FAULT_SECONDS="0.02")
        self.assertEqual(self.tune(*OWN, "--evals", 10, "--budget", "5m")["config"]["ROWS"], 1)
        self.assertEqual([self.count(f"config ->> 'ROWS' = {rows}") for rows in (1, 2)], [5, 3])

    def test_it_is_tuned_checked_and_handed_back(self):
        result = self.tune(*OWN)
        self.assertEqual((result["family"], result["evaluated"]), ("blocked", 2))
        self.assertTrue(self.json("verify", SMALL, *OWN)[0]["ok"])
        rows = result["config"]["ROWS"]
        options, _ = self.run_program("best", SMALL, *OWN, "--format", "options")
        self.assertCountEqual(options.split(), [f"-DROWS={rows}", "-DCOLUMNS=1", "-DGROUP=4"])

        header, _ = self.run_program("best", *OWN, "--format", "header")
        main = (
            "int main() { return blocked_configs->global[1] + blocked_configs->parameters.ROWS; }"
        )
        (self.home / "main.c").write_text(header + main)
        subprocess.run(["cc", "-Wall", "-Werror", "main.c"], cwd=self.home, check=True)
        self.run_program(program=self.home / "a.out", status=32 // rows + rows)

    def test_a_parameter_keeps_a_name_that_became_a_key(self):
        self.edit_source("global float* c)", "global float* c, int factor)")
        self.change(
            parameters={**self.family["parameters"], "scale": [3], "btype": [1]},
            constraints={"its own": "scale == 3 && btype == 1"},
            arguments=[*self.family["arguments"], "scale"],
        )
        self.assertEqual(self.tune(*OWN)["config"]["scale"], 3)

    def test_only_those_that_have_the_family_are_given_it(self):
        self.tune("--only", "plain", "--evals", 1)
        own = self.tune(*OWN)
        self.query("UPDATE winners SET time_us = 0.001 WHERE family = 'blocked'")
        self.assertEqual(self.json("best", SMALL, *OWN[:2])[0]["family"], "blocked")
        self.assertEqual(self.best()["family"], "plain")

        self.serve(*OWN[:2])
        answer = self.ok("/v1/configs", target=own["target"], problem=SMALL, family="blocked")
        self.assertEqual(answer["config"], own["config"])
        self.environment.update(CLSWEEP_SERVER=self.url, CLSWEEP_DB="none", CLSWEEP_VERBOSE="1")
        _, log = self.run_program(32, 32, 32, program=EXAMPLE)
        self.assertIn("family=plain", log)

    def test_editing_what_it_includes_makes_results_stale(self):
        (self.home / "zero.h").write_text("#define ZERO 0\n")
        self.edit_source("kernel void", '#include "zero.h"\nkernel void')
        self.tune(*OWN)
        self.change(parameters={**self.family["parameters"], "GROUP": [4, 8]})
        self.assertEqual(self.own_best()["match"], "exact")
        (self.home / "zero.h").write_text("#define ZERO 0.0f\n")
        self.assertIn("has changed since", self.run_program("best", SMALL, *OWN, status=1)[1])

    def test_the_order_of_keys_does_not_matter(self):
        tuned = self.tune(*OWN)
        (self.home / "family.json").write_text(json.dumps(self.family, sort_keys=True, indent=4))
        self.assertEqual(self.own_best()["config"], tuned["config"])

    def test_a_wrong_kernel_never_wins(self):
        self.edit_source("i < k;", "i < k - (ROWS == 2);")
        _, errors = self.run_program("tune", SMALL, *OWN)
        self.assertRegex(errors, r"ROWS=2: C\[0\]\[0\] of matrix 0 is ")
        self.assertEqual(self.own_best()["config"]["ROWS"], 1)
        self.assertEqual(self.count("outcome = 'wrong'"), 1)

    def test_a_build_error_shows_the_log_once(self):
        self.edit_source("return;", "return misspelt;")
        _, errors = self.run_program("tune", SMALL, *OWN, status=1)
        self.assertRegex(errors, r"gemm\.cl:6:\d+: .*misspelt")
        self.assertEqual(errors.count("undeclared identifier"), 1)

    def test_a_mistake_names_its_key(self):
        good = self.family
        for part, mistake in {
            "'entry' is missing": {"entry": None},
            "'globl' is no key": {"globl": [1]},
            "'name'": {"name": "tiled"},
            "'accepts.type'": {"accepts": {"type": "f33"}},
            "'parameters.ROWS[1]'": {"parameters": {"ROWS": [1, 2.5]}},
            "'constraints.odd' names 'ROW'": {"constraints": {"odd": "ROW > 1"}},
            "'global[0]'": {"global": ["n +", "m"]},
            "'local'": {"local": [1]},
            "'arguments' must hold the buffer 'c'": {"arguments": ["a", "b"]},
            "'sources'": {"sources": ["absent.cl"]},
            "'modules'": {"sources": None, "modules": ["gemm.cl"]},
        }.items():
            with self.subTest(part):
                self.family = good
                self.change(**mistake)
                self.assertIn(part, self.run_program("tune", SMALL, *OWN, status=2)[1])
        self.assertFalse(self.database.exists())

    def test_a_file_as_an_editor_saves_it_is_the_same_family(self):
        clean = self.tune(*OWN)["family_hash"]
        text = "\ufeff// mine\n" + json.dumps(self.family, indent=2)[:-2] + ",\n}"
        (self.home / "family.json").write_text(text, newline="\r\n")
        self.assertEqual(self.own_best()["family_hash"], clean)

    def test_what_its_file_cannot_express_is_declined(self):
        for extra, part in (("tb=1", "leaves out tb=1"), ("batch=2", "never uses 'batch'")):
            _, errors = self.run_program("tune", f"{SMALL} {extra}", *OWN, status=2)
            self.assertIn(part, errors)

    def test_a_kernel_with_an_offset_and_no_alpha(self):
        self.edit_source("float alpha, ", "ulong offset, ")
        self.edit_source("alpha * ", "")
        self.edit_source("&c[", "&c[offset + ")
        self.change(arguments=["m", "n", "k", "ulong offset_c", "a", "b", "beta", "c"])
        self.assertEqual(self.tune(*OWN)["failed"], 0)
        self.assertTrue(self.json("verify", SMALL, *OWN)[0]["ok"])

    def test_a_convolution(self):
        (self.home / "channels.cl").write_text(CONVOLUTION)
        self.family = {"global": ["h * w", "k", "n"]}
        self.change(
            name="channels",
            operation="conv",
            sources="channels.cl",
            entry="channels",
            parameters={"UNROLL": [1, 4]},
            constraints={"it is 1x1": "r * s == 1"},
            arguments=["input", "filter", "output", "c", "h * w"],
        )
        problem = "conv n=2 c=5 h=7 w=6 k=3 r=1 s=1"
        (result,) = self.json("tune", problem, "--family", "family.json", "--only", "channels")
        self.assertEqual(
            (result["family"], result["match"], result["failed"]), ("channels", "exact", 0)
        )

    def test_two_drivers_are_compared_on_it(self):
        (comparison,) = self.json("compare", SMALL, *OWN, *self.added("next"))["comparisons"]
        (row,) = comparison["problems"]
        self.assertEqual([run["family"] for run in row["own"] + row["shared"]], ["blocked"] * 4)
