"""The subcommands, on a driver that works."""

import json
import re
import subprocess

from support import BUILD, CLSWEEP, EXAMPLE, SMALL, ProgramTest

RESULT = {
    "device",
    "target",
    "problem",
    "family",
    "family_hash",
    "config",
    "match",
    "time_us",
    "gflops",
    "alternatives",
}
LAYER = "conv n=2 c=16 h=8 w=8 k=16 r=3 s=3 pad=1"


class WholePath(ProgramTest):
    def test_what_is_tuned_is_found_checked_timed_and_run(self):
        problem = "gemm m=96 n=128 k=64"
        before = self.best(problem)
        self.assertEqual(
            (before["match"], before["time_us"], before["gflops"]), ("default", None, None)
        )
        self.assertFalse(self.database.exists())

        (tuned,) = self.json("tune", "GEMM k=64, n=128, m=96", "--evals", 4, "--only", "cpu")
        self.assertLessEqual(RESULT, tuned.keys())
        self.assertEqual((tuned["problem"], tuned["match"]), (problem, "exact"))
        self.assertEqual((tuned["evaluated"], tuned["failed"], tuned["timer"]), (4, 0, "host"))
        self.assertAlmostEqual(tuned["gflops"], 2 * 96 * 128 * 64 / tuned["time_us"] / 1e3)
        self.assertEqual(self.count("outcome = 'ok'"), 4)
        self.assertEqual(self.best(problem)["config"], tuned["config"])
        self.assertEqual(self.best("gemm m=100 n=120 k=70")["match"], "nearest")
        self.assertEqual([result["problem"] for result in self.json("best")], [problem])

        (verdict,) = self.json("verify", problem)
        self.assertTrue(verdict["ok"])
        self.assertTrue(0 < verdict["max_error"] < 1e-4)
        (timed,) = self.json("bench", problem, "--benchmark_min_time=0.02")
        self.assertGreater(timed["gflops"], 0)
        self.assertIn(
            "manual_time", self.run_program("bench", problem, "--benchmark_min_time=0.02")[0]
        )

        self.assertEqual(self.run_program(96, 128, 64, program=EXAMPLE)[1], "")
        self.environment["CLSWEEP_VERBOSE"] = "1"
        output, errors = self.run_program(96, 128, 64, program=EXAMPLE)
        self.assertIn("match exact", output)
        self.assertIn(f"{problem}: family=cpu match=exact", errors)

    def test_every_repetition_of_a_benchmark_makes_as_many_calls(self):
        flags = ("repetitions=25", "min_time=0.001", "format=json")
        output = self.run_program("bench", SMALL, *(f"--benchmark_{flag}" for flag in flags))[0]
        runs = [run for run in json.loads(output)["benchmarks"] if run["run_type"] == "iteration"]
        self.assertEqual([run["iterations"] for run in runs], [runs[0]["iterations"]] * 25)

    def test_help_and_completion_know_every_key(self):
        text = self.run_program("tune", "--help")[0]
        for key in ("tb=0|1", "pad=N[xN[xNxN]]", "type=f32|f16|bf16", "bwd-filter|all"):
            self.assertIn(key, text)
        for words, offered in (
            (("gemm", "t"), ["ta=", "tb=", "type="]),
            (("conv", "type", "=", "f"), ["f16", "f32"]),
        ):
            self.assertEqual(self.run_program("--complete", "tune", *words)[0].split(), offered)

    def test_a_bare_tune_says_what_to_do_next(self):
        output, errors = self.run_program("tune", "--evals", 1)
        self.assertIn("speed-up", output)
        self.assertIn("clsweep tune 'gemm", output)
        self.assertIn("Tuning 4 problems", errors)

    def test_verify_covers_all_families(self):
        verdicts = self.json("verify", "gemm", "m=5", "n=7", "k=3", "--all-families")
        self.assertEqual(
            {v["family"] for v in verdicts if v["ok"]},
            {"cpu", "tiled", "skinny", "registers", "plain"},
        )

    def test_a_tuned_convolution_is_totalled_and_its_family_can_be_forbidden(self):
        output = self.run_program("tune", LAYER, "count=3", "--only", "winograd-cpu", "--evals", 2)[
            0
        ]
        best = self.best(LAYER)
        self.assertEqual((best["family"], best["match"]), ("winograd-cpu", "exact"))
        total = re.search(r"Weighted total on pocl:0: .* (\S+) ms tuned", output)
        self.assertAlmostEqual(float(total[1]) * 1000 / best["time_us"], 3, delta=0.01)
        (direct,) = self.json("best", LAYER, "--forbid", "winograd")
        self.assertEqual(direct["match"], "default")
        self.assertNotIn("winograd", json.dumps(direct))

    def test_every_family_that_takes_the_first_layer_of_mnist_is_right(self):
        verdicts = self.json("verify", "conv n=2 c=1 h=28 w=28 k=32 r=3 s=3", "--all-families")
        kinds = {v["family"].split("-")[0] for v in verdicts if v["ok"]}
        self.assertEqual(kinds, {"implicit", "winograd", "direct", "naive"})

    def test_every_command_has_help(self):
        names = "devices tune best bench verify conform serve workloads replay".split()
        for name in names + [f"db {verb}" for verb in ("export", "import", "merge", "prune")]:
            self.assertIn(name, self.run_program("--help")[0])
            text = self.run_program(*name.split(), "--help")[0]
            self.assertIn("--json", text)
            self.assertIn(f"Example: clsweep {name}", text)

    def test_the_program_links_no_opencl_and_the_library_exports_only_its_own(self):
        self.assertNotIn("OpenCL", subprocess.check_output(["ldd", CLSWEEP], text=True))
        table = subprocess.check_output(
            ["nm", "-D", "--defined-only", BUILD / "lib/libclsweep.so"], text=True
        )
        self.assertEqual(
            {line.split()[-1].split("_")[0] for line in table.splitlines()}, {"clsweep"}
        )


class Devices(ProgramTest):
    def test_a_broken_driver_hides_no_other(self):
        broken = BUILD / "lib/libbroken_driver.so"
        self.environment["OCL_ICD_VENDORS"] = str(
            self.vendors("mixed", broken, "libmissing.so", self.pocl(), self.pocl())
        )
        for fault, reason in (("", "Aborted"), ("load-hang", "did not answer")):
            self.environment["FAULT"] = fault
            output, errors = self.run_program("devices", "--json")
            (device,) = json.loads(output)
            self.assertEqual(
                (device["id"], device["type"], device["layered"]), ("pocl:0", "cpu", False)
            )
            self.assertLessEqual(
                {"target", "hardware", "name", "implementation", "driver"}, device.keys()
            )
            self.assertRegex(errors, f"libbroken_driver.*{reason}")
            self.wait_until(lambda: not self.workers())

    def test_no_driver(self):
        self.environment["OCL_ICD_VENDORS"] = str(self.vendors("none"))
        for command in ("devices", "tune"):
            self.assertIn("no OpenCL device", self.run_program(command, status=1)[1])
        self.assertFalse(self.database.exists())


class BadInput(ProgramTest):
    def test_one_message_status_2_and_no_database(self):
        (self.home / "w.txt").write_text(f"{SMALL}\n\ngemm m=1 n=1 kk=1\n")
        for words, part in (
            (["tune", "gemm m=1 n=1 k=1 tpye=f16"], "'tpye'"),
            (["tune", SMALL, "gemm m=0 n=1 k=1"], "m=0"),
            (["tune", "gemm m=99999 n=99999 k=99999"], "too large"),
            (["tune", "gemm m=46000 n=46000 k=46000 type=f64"], "too large for"),
            (["tune", SMALL, "--device", "radeon"], "pocl:0"),
            (["tune", SMALL, "--budget", "soon"], "--budget"),
            (["tune", SMALL, "--budget=-5s"], "--budget"),
            (["tune", SMALL, "--evals", "0"], "--evals"),
            (["tune", SMALL, "--strategy", "luck"], "exhaustive"),
            (["tune", SMALL, "--only", "mma"], "sm_75"),
            (["tune", LAYER, "--forbid", "fft"], "--forbid 'fft'"),
            (["tune", LAYER, "--forbid", "winograd", "--only", "winograd"], "leaves no family"),
            (["tune", LAYER, "groups=3"], "groups=3"),
            (["tune", "--workload", "vgg16", "--batch", "100000"], "with a batch of 100000"),
            (["tune", SMALL, "--bugdet", "5s"], "bugdet"),
            (["tune", "--workload", "w.txt"], "w.txt:3: unknown key 'kk'"),
            (["tune", "--workload", "absent"], "'absent'"),
            (["tune", SMALL, "--db", "w.txt"], "not a clsweep database"),
            (["best", SMALL, "--db", "."], "not a file"),
            (["verify"], "name a problem"),
            (["bench", SMALL, "--benchmark_nonsense"], "no flag"),
            (["serve", "--listen", "8737"], "HOST:PORT"),
            (["serve", "--db", "w.txt"], "not a clsweep database"),
            (["replay", "w.txt"], "not valid JSON"),
            (["db", "import", "w.txt"], "Nothing was imported"),
            (["db", "prune"], "say what to remove"),
            (["tuen"], "unknown command"),
        ):
            with self.subTest(words):
                output, errors = self.run_program(*words, status=2)
                self.assertEqual((output, len(errors.splitlines())), ("", 1))
                self.assertIn(part, errors)
                self.assertFalse(self.database.exists())
        self.assertTrue((self.home / "w.txt").read_text().startswith(SMALL))


class Workloads(ProgramTest):
    def test_the_built_in_one_prints_as_a_file_that_reads_back(self):
        self.assertEqual(self.json("workloads")[0]["name"], "gemm")
        text = self.run_program("workloads", "gemm")[0]
        self.assertIn("gemm m=1 n=4096 k=4096 tb=1 name=decode\n", text)
        (self.home / "w").write_text(text)
        self.assertEqual(self.json("workloads", "w"), self.json("workloads", "gemm"))
        self.assertEqual(len(self.json("best", "--workload", "w")), 20)

    def test_networks_have_their_published_numbers_of_convolutions(self):
        for name, count in {
            "resnet18": 20,
            "resnet50": 53,
            "vgg16": 13,
            "mobilenet_v2": 52,
        }.items():
            entries = self.json("workloads", name)
            self.assertEqual(
                sum(e["count"] for e in entries if e["problem"].startswith("conv")), count, name
            )

    def test_batch_reaches_every_layer_of_a_network(self):
        starts = {
            tuple(e["problem"].split()[:2])
            for e in self.json("workloads", "resnet18", "--batch", 3)
        }
        self.assertEqual(starts, {("conv", "n=3"), ("gemm", "m=3")})

    def test_training_adds_both_gradients(self):
        (self.home / "w").write_text(f"{LAYER} bias=1 count=2\ngemm m=2 n=3 k=4\n")
        entries = self.json("workloads", "w", "--training", "--batch", 5)
        layer = LAYER.replace("n=2", "n=5")
        self.assertEqual(
            [(e["problem"], e["count"]) for e in entries],
            [
                (f"{layer} bias=1", 2),
                (f"{layer} pass=bwd-data", 2),
                (f"{layer} pass=bwd-filter", 2),
                ("gemm m=2 n=3 k=4", 1),
                ("gemm m=2 n=4 k=3 tb=1", 1),
                ("gemm m=4 n=3 k=2 ta=1", 1),
            ],
        )

    def test_a_file_as_editors_save_it(self):
        clean = f"{SMALL} count=2\ngemm m=1 n=2 k=3\n"
        for ending in ("\r\n", "\r", "\n"):
            lines = [
                "\ufeff# title",
                "",
                "GEMM;M=32;N=32;K=32;count=2 # note",
                ",,,",
                "\tgemm,k=3,n=2,m=1",
            ]
            (self.home / "w").write_bytes(ending.join(lines).encode())
            self.assertEqual(self.run_program("workloads", "w")[0], clean)
        (self.home / "w").write_bytes(clean.encode("utf-16"))
        self.assertIn("UTF-8", self.run_program("workloads", "w", status=2)[1])
