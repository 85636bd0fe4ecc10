"""llama.cpp's own tools on SmolLM2-135M. scripts/check-ggml runs it."""

import re
import subprocess
from pathlib import Path

from huggingface_hub import snapshot_download
from models.gguf_files import convert_llama
from support.daemon import DaemonTest

from llama import FOLDER, RUN, LlamaTest, report_in

FORMATS = ("f16", "Q8_0", "Q4_0", "Q4_K_M")
TEXT = "/usr/share/common-licenses/GPL-3"
LAYERS, WIDTH, SHARED_WIDTH, HIDDEN, WORDS = 30, 576, 192, 1536, 49152


def model(name: str) -> Path:
    path, partial = FOLDER / f"{name}.gguf", FOLDER / f"{name}.partial"
    if path.exists():
        return path
    if name == "f16":
        folder = snapshot_download(
            "HuggingFaceTB/SmolLM2-135M-Instruct", allow_patterns=["*.json", "model.safetensors"]
        )
        convert_llama(Path(folder), partial)
    else:
        command = [RUN, "llama-quantize", model("f16"), partial, name]
        subprocess.run(command, check=True, capture_output=True)
    return partial.rename(path)


def prompt_gflop(tokens: int, with_attention: bool) -> float:
    """Only the last token goes through the last feed-forward block and the output."""
    projections = tokens * LAYERS * 2 * WIDTH * (WIDTH + SHARED_WIDTH)
    feed_forward = (tokens * (LAYERS - 1) + 1) * 3 * WIDTH * HIDDEN
    attention = LAYERS * 2 * tokens * tokens * WIDTH * with_attention
    return 2 * (projections + feed_forward + attention + WIDTH * WORDS) / 1e9


class ModelTest(LlamaTest):
    def perplexity(self, name: str, tokens: int, chunks: int) -> tuple[float, str]:
        words = ["-m", model(name), "-f", TEXT, "-c", tokens, "-b", tokens, "--chunks", chunks]
        _, errors = self.llama("llama-perplexity", *words, "--no-warmup", "-t", 1)
        return float(re.search(r"Final estimate: PPL = (\S+)", errors)[1]), errors

    def perplexity_alone(self, name: str, tokens: int, chunks: int) -> float:
        back_end = self.environment.pop("GGML_BACKEND_PATH")
        value, _ = self.perplexity(name, tokens, chunks)
        self.environment["GGML_BACKEND_PATH"] = back_end
        return value

    def bench(self, name: str, *words: object) -> str:
        return self.llama("llama-bench", "-m", model(name), "-r", 1, "--no-warmup", *words)[1]


class Serving(ModelTest):
    def test_perplexity(self) -> None:
        self.take_all()
        for name in FORMATS:
            with self.subTest(name):
                alone = self.perplexity_alone(name, 256, 4)
                ours, errors = self.perplexity(name, 256, 4)
                print(f"\n{name}: perplexity {ours}, and {alone} on the CPU back end")
                self.assertAlmostEqual(ours / alone, 1, delta=0.01)
                done = sum(line.gflop for line in report_in(errors))
                self.assertGreater(done, 4 * prompt_gflop(256, with_attention=False))

    def test_perplexity_with_16_bit_activations(self) -> None:
        self.take_all()
        exact, _ = self.perplexity("Q4_K_M", 48, 1)
        self.pretend_gpu()
        rounded, errors = self.perplexity("Q4_K_M", 48, 1)
        self.assertAlmostEqual(rounded / exact, 1, delta=0.005)
        done = sum(line.gflop for line in report_in(errors))
        self.assertGreater(done, prompt_gflop(48, with_attention=False))

    def test_share_of_a_prompt(self) -> None:
        for flash in ("on", "off"):
            with self.subTest(flash_attention=flash):
                report = report_in(self.bench("f16", "-p", 512, "-n", 0, "-fa", flash))
                share = sum(line.gflop for line in report) / prompt_gflop(512, flash == "off")
                print(f"\nflash attention {flash}: {share:.2%} of the products' FLOPs")
                self.assertAlmostEqual(share, 1, delta=0.01)

    def test_what_a_cpu_device_would_slow_down_is_left(self) -> None:
        self.assertEqual(report_in(self.bench("f16", "-p", 0, "-n", 2)), [])
        errors = self.bench("Q4_0", "-p", 64, "-n", 0, "--verbose")
        self.assertRegex(errors, r"(REPACK|AMX) model buffer")
        self.assertEqual(report_in(errors), [])

    def test_a_gpu_takes_one_row_only_of_large_weights(self) -> None:
        self.pretend_gpu()
        report = report_in(self.bench("Q8_0", "-p", 0, "-n", 2))
        self.assertEqual([(line.names, line.calls) for line in report], [("token_embd", 2)])

    def test_a_recorded_problem_is_tuned_and_then_served(self) -> None:
        self.environment["CLSWEEP_RECORD"] = str(self.home / "ran.txt")
        self.bench("f16", "-p", 512, "-n", 0)
        problem = "gemm m=512 n=192 k=576 btype=f16 tb=1 const=b"
        self.assertIn(f"{problem} count={2 * LAYERS}", (self.home / "ran.txt").read_text())
        self.run_program("tune", problem, "--evals", 1)
        self.environment["CLSWEEP_VERBOSE"] = "1"
        errors = self.bench("f16", "-p", 128, "-n", 0, "-lm", "none")
        self.assertRegex(errors, rf"{problem}: family=\S+ match=exact")


class WithADaemon(ModelTest, DaemonTest):
    def test_its_winners_serve_and_it_hears_of_the_other_weights(self) -> None:
        tuned, untuned = (f"gemm m=512 n={n} k=576 btype=f16 tb=1 const=b" for n in (192, 1536))
        self.run_program("tune", tuned, "--evals", 1, "--db", "central.db")
        self.serve_without_devices()
        self.environment.update(CLSWEEP_SERVER=self.url, CLSWEEP_VERBOSE="1")
        errors = self.bench("f16", "-p", 512, "-n", 0)
        self.assertRegex(errors, rf"{tuned}: family=\S+ match=exact")
        target = self.json("devices")[0]["target"]
        misses = [miss["problem"] for miss in self.ok("/v1/misses", device=target)]
        self.assertIn(untuned, misses)
        self.assertNotIn(tuned, misses)


class Trouble(ModelTest):
    """llama.cpp goes on, with the right results."""

    expected = 0.0

    def goes_on(self, message: str) -> float:
        """Returns the GFLOP that the device did."""
        Trouble.expected = Trouble.expected or self.perplexity_alone("f16", 48, 2)
        found, errors = self.perplexity("f16", 48, 2)
        self.assertAlmostEqual(found / Trouble.expected, 1, delta=0.005)
        self.assertEqual(len(re.findall(f"ggml-clsweep: {message}", errors)), 1, errors)
        return sum(line.gflop for line in report_in(errors))

    def test_no_device(self) -> None:
        self.environment["OCL_ICD_VENDORS"] = str(self.vendors("none"))
        self.assertEqual(self.goes_on("not in use: there is no OpenCL device"), 0)

    def test_variables(self) -> None:
        for name, value, message in (
            ("DEVICE", "PORTABLE comp", "loaded clsweep backend"),
            ("DEVICE", "0", "loaded clsweep backend"),
            ("DEVICE", "1", r"DEVICE=1 matches none of the devices: 0 \(.* on Portable"),
            ("DEVICE", "radeon", "DEVICE=radeon matches none"),
            ("MEMORY", "4G", "MEMORY must be a whole number of MiB, not '4G'"),
            ("TAKE_ALL", "yes", "TAKE_ALL must be 0 or 1, not 'yes'"),
        ):
            with self.subTest(name, value=value):
                self.environment[f"GGML_CLSWEEP_{name}"] = value
                _, errors = self.llama("llama-bench", "--list-devices")
                del self.environment[f"GGML_CLSWEEP_{name}"]
                self.assertRegex(errors, message)

    def test_weights_that_do_not_fit(self) -> None:
        self.environment["GGML_CLSWEEP_MEMORY"] = "120"
        done = self.goes_on("weights that .* stay with the CPU, first .*MEMORY sets the limit")
        # The output's weights come first, and take 54 MiB, but have too few rows to run there.
        weights = (120 - 54) * 2**20 / 2
        self.assertAlmostEqual(done / (2 * weights * 48 * 2 / 1e9), 1, delta=0.1)

    def test_nothing_builds(self) -> None:
        self.misbehave("build-error")
        self.assertEqual(self.goes_on("weights that .* stay with the CPU"), 0)

    def test_the_device_fails_midway(self) -> None:
        log = self.home / "launches"
        self.misbehave(FAULT_LOG=str(log))
        whole = self.goes_on("products")
        # During the second chunk, when every weight has been prepared.
        self.misbehave("launch-error", FAULT_AFTER=str(log.read_text().count("launch") - 100))
        self.assertTrue(whole / 2 < self.goes_on("the CPU takes over") < whole)

    def test_another_interface_version(self) -> None:
        words = ("-m", model("Q8_0"), "-p", 8, "-n", 0, "-r", 1)
        output, errors = self.run_program(*words, program=FOLDER / "earlier/bin/llama-bench")
        self.assertRegex(errors, r"not in use: it was built for ggml \S+, and this is ggml 0\.12")
        self.assertIn("pp8", output)
