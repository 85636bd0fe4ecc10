"""Workloads from other tools, through the program."""

import gzip
import json
from pathlib import Path

from support import SMALL, ProgramTest

COMMAND = "MIOpenDriver gemm -m 32 -n 32 -k 32"
SAMPLES = Path(__file__).parent / "misread"


class Files(ProgramTest):
    def test_each_sample_reads_as_the_notation_beside_it(self):
        samples = [path for path in SAMPLES.iterdir() if path.suffix != ".want"]
        self.assertGreaterEqual(len(samples), 10)
        for sample in samples:
            with self.subTest(sample.name):
                lines = sample.with_suffix(".want").read_text().splitlines()
                output = self.run_program("workloads", sample)[0]
                self.assertEqual(
                    [sorted(line.split()) for line in output.splitlines()],
                    [sorted(line.split()) for line in lines if not line.startswith("#")],
                )

    def test_batch_files_are_followed(self):
        folder = self.home / "inputs"
        (folder / "more").mkdir(parents=True)
        (folder / "all").write_text("--matmul --dt=f16 --batch=more/set\n--batch=missing\n")
        (folder / "more/set").write_text("--batch=shapes\n--reset --batch=shapes\n")
        (folder / "more/shapes").write_text("32x32:32x32\r\nic1id4oc1kd1\r\n")
        output, errors = self.run_program("workloads", "inputs/all")
        self.assertEqual(output, f"{SMALL} type=f16\n{SMALL}\n")
        self.assertIn("inputs/all:2: left out: --batch=missing, as there is no file", errors)
        self.assertIn("inputs/more/shapes:2: left out: a 3-D convolution", errors)

        for text, message in (("\n2x3:4x4", "shapes:2: K is 3"), ("--batch=set", "name itself")):
            (folder / "more/shapes").write_text(text)
            self.assertIn(message, self.run_program("workloads", "inputs/all", status=2)[1])

    def test_a_file_past_its_limit_is_refused_unread(self):
        with (self.home / "huge").open("wb") as huge:
            huge.truncate(2 << 30)
        for words in (["workloads"], ["replay"], ["db", "import"]):
            errors = self.run_program(*words, "huge", status=2)[1]
            self.assertIn("cannot read huge: it is longer than", errors)

    def test_a_kernel_tuner_cache_may_end_anywhere(self):
        entries = {str(x): {"x": x, "time": x, "times": [x]} for x in (1, 2, 3)}
        whole = json.dumps({"tune_params_keys": ["x"], "cache": entries})
        keys_last = json.dumps({"cache": entries, "tune_params_keys": ["x"]})
        for text, configs in ((keys_last, 3), (whole[:-1], 3), (whole[:-2], 3), (whole[:-9], 2)):
            (self.home / "cache").write_text(text)
            self.assertEqual(self.json("replay", "cache", "--runs", 1)["configs"], configs)
        (self.home / "cache").write_text(whole.replace('"2"', "\n?"))
        self.assertIn("cache:2:1: not valid JSON", self.run_program("replay", "cache", status=2)[1])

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
