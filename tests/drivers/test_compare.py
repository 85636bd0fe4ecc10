"""compare, report and reproduce."""

import csv
import io
import json
import subprocess

from support import PLAIN, SMALL
from support.comparing import QUICK, SLOW, ComparisonTest

OTHER = "gemm m=8 n=16 k=24"


def rounded(value):
    """A number's last bit may change as it is read."""
    return json.loads(json.dumps(value), parse_float=lambda text: f"{float(text):.8g}")


class Compare(ComparisonTest):
    def test_it_says_what_a_slow_driver_costs(self):
        comparison = self.compare(problems=(f"{SMALL} count=3", OTHER), **SLOW)
        self.assertEqual((comparison["method"], comparison["pairing"]), ("alternating", "same"))
        self.assertRegex(comparison["verdict"], r"^pocl next\S* runs at")
        weighted = 0
        for row in comparison["problems"]:
            speed = {name: part["ratio"] for name, part in row["speed"].items()}
            parts = speed["features"] * speed["same_kernel"] * speed["retuning"]
            self.assertAlmostEqual(speed["overall"], parts)
            self.assertEqual(row["shared"][0]["config"], row["shared"][1]["config"])
            slow = row["own"][1]
            self.assertEqual((slow["match"], slow["timer"]), ("exact", "host"))
            self.assertGreater(slow["time_us"], 3000)
            self.assertLess(slow["max_error"], 1e-4)
            self.assertGreater(slow["build_seconds"], 0)
            weighted += row["count"] * slow["time_us"]
        self.assertAlmostEqual(comparison["totals"]["weighted_us"][1], weighted)
        for side in comparison["sides"]:
            self.assertEqual(len(side["probes"]), 5)

    def test_a_side_that_fails_is_reported_with_its_reason(self):
        comparison = self.compare(status=1, FAULT="launch-crash")
        self.assertIn("No problem has a time", comparison["verdict"])
        self.assertIn("the test driver gives up", comparison["sides"][1]["failures"][0]["example"])

    def test_one_implementation_alone_is_refused(self):
        _, errors = self.run_program("compare", SMALL, status=2)
        self.assertIn("no other implementation", errors)

    def test_a_label_and_an_environment_are_part_of_the_target(self):
        added = *self.added("a"), *self.added("b"), *self.added("b", SETTING=1)
        self.assertEqual(len({device["target"] for device in self.json("devices", *added)}), 4)
        _, errors = self.run_program("devices", "--icd", "./absent.so", status=2)
        self.assertIn("absent.so", errors)

    def test_another_machine_renders_it_in_every_format(self):
        (self.home / "layers.csv").write_text('m,n,k,name\n32,32,32,"+1|<b>"\n')
        measured = self.compare("--workload", "layers.csv", problems=(), **SLOW)
        self.run_program("db", "export", "all.json")
        self.environment.update(OCL_ICD_VENDORS=str(self.vendors("none")), CLSWEEP_DB="other.db")
        self.run_program("db", "import", "all.json")

        self.assertEqual(rounded(self.json("report")["comparisons"]), rounded([measured]))
        for form in ("table", "md", "html"):
            text, _ = self.run_program("report", "--format", form)
            self.assertIn("of the speed of pocl", " ".join(text.split()))
            self.assertNotIn("|<b>", text if form != "table" else "")
        (row,) = csv.DictReader(io.StringIO(self.run_program("report", "--format", "csv")[0]))
        self.assertEqual(row["name"], "'+1|<b>")
        self.assertGreater(float(row["second_time_us"]), 3000)
        self.assertIn("itself", self.run_program("report", "-o", "other.db", status=2)[1])

    def test_driver_versions_are_compared_from_their_sweeps(self):
        for version, fault in (("24.1", ""), ("25.2", "slow")):
            self.misbehave(fault, PLAIN, FAULT_DRIVER=version, FAULT_SECONDS="0.003")
            self.tune(*QUICK)
        (stored,) = self.json("report", "--device", "24.1", "--device", "25.2")["comparisons"]
        self.assertEqual(stored["method"], "stored")
        self.assertIn("pocl 25.2 runs at", stored["verdict"])
        self.assertRegex(self.run_program("report", SMALL, "--history")[0], r"(?s)24\.1.*25\.2")
        self.query("UPDATE winners SET at = 1")
        self.assertRegex(self.run_program("report", SMALL, "--history")[0], r"(?s)24\.1.*25\.2")


class Baseline(ComparisonTest):
    def check(self, fault, status, *words):
        self.misbehave(fault, PLAIN, FAULT_DRIVER="nightly", FAULT_SECONDS="0.05")
        result = self.json("compare", "--baseline", "baseline.json", *words, status=status)
        return result["comparisons"][0]["problems"][0]

    def test_only_a_regression_fails(self):
        self.misbehave("slow", PLAIN, FAULT_SECONDS="0.005")
        self.tune(*QUICK)
        self.run_program("db", "export", "baseline.json")
        trials = self.count("1")
        self.assertFalse(self.check("", 0)["regressed"])
        for fault, outcome in (("wrong", "wrong"), ("launch-crash", "crashed"), ("slow", "ok")):
            row = self.check(fault, 1)
            self.assertEqual((row["regressed"], row["own"][1]["outcome"]), (True, outcome))
        self.assertFalse(self.check("slow", 0, "--tolerance", 5000)["regressed"])
        self.assertEqual(self.count("1"), trials)


class Reproduce(ComparisonTest):
    def reproduce(self, *words):
        folder = self.home / self.json("reproduce", *words)["folder"]
        command = ["cc", "-Wall", "-Werror", "reproducer.c", "-lOpenCL", "-lm", "-o", "reproducer"]
        subprocess.run(command, cwd=folder, check=True)
        return lambda: subprocess.run(
            ["./reproducer"], cwd=folder, env=self.environment, capture_output=True, check=False
        ).returncode

    def test_it_fails_on_the_faulty_driver_alone(self):
        self.assertIn("no such failure", self.run_program("reproduce", status=2)[1])
        self.misbehave("wrong", PLAIN)
        self.run_program("tune", SMALL, *QUICK, status=1)
        run = self.reproduce()
        self.assertEqual(run(), 1)
        self.misbehave()
        self.assertEqual(run(), 0)
        self.assertIn("in the way", self.run_program("reproduce", status=2)[1])

    def test_it_knows_the_right_answer_to_other_problems(self):
        conv = "conv n=2 c=4 h=7 w=6 k=6 r=3 s=2 pad=1 stride=2x1 groups=2"
        for number, (family, problem) in enumerate(
            (
                ("plain", "gemm m=5 n=7 k=9 batch=2 type=f16 ta=1 layout=col bias=1 act=relu"),
                ("naive", f"{conv} bias=1 layout=nhwc"),
                ("plain", "gemm m=5 n=7 k=256 btype=q6_k tb=1 const=b act=leaky_relu"),
                ("plain", "gemm m=5 n=7 k=9 type=i8 out=f16 scale=1 bias=1 act=hardswish"),
                ("naive", f"{conv} pass=bwd-data bias=1 act=mish const=filter"),
                ("naive", f"{conv} pass=bwd-filter type=bf16"),
            )
        ):
            with self.subTest(problem):
                self.assertEqual(self.reproduce(problem, "--only", family, "-o", number)(), 0)
