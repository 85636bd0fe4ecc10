"""--dim, and how the program runs the reader of models. scripts/check-models tests that reader."""

import json
import sys
import venv

from support import SMALL, ProgramTest


class BuiltInTransformers(ProgramTest):
    def problems(self, *words: str) -> list[str]:
        return [entry["problem"] for entry in self.json("workloads", *words)]

    def test_a_range_of_lengths_reaches_every_product_of_bert(self) -> None:
        self.assertEqual(
            self.problems("bert-base", "--batch", "2", "--dim", "sequence_length=3..512"),
            [
                "gemm m=6..1024 n=768 k=768 tb=1 bias=1 const=b",
                "gemm m=3..512 n=3..512 k=64 batch=24 tb=1",
                "gemm m=3..512 n=64 k=3..512 batch=24",
                "gemm m=6..1024 n=3072 k=768 tb=1 bias=1 act=gelu const=b",
                "gemm m=6..1024 n=768 k=3072 tb=1 bias=1 const=b",
            ],
        )

    def test_the_length_of_a_decoder_is_what_it_attends_to(self) -> None:
        usual = self.problems("llm-7b-decode")
        self.assertIn("gemm m=1 n=2048 k=128 batch=32 type=f16 tb=1", usual)
        self.assertEqual(
            self.problems("llm-7b-decode", "--dim", "sequence_length=77"),
            [problem.replace("2048", "77") for problem in usual],
        )

    def test_a_dimension_that_changes_nothing_gets_a_warning(self) -> None:
        for workload, name in (("mnist", "sequence_length"), ("bert-base", "length")):
            output, errors = self.run_program("workloads", workload, "--dim", f"{name}=9")
            self.assertIn(f"--dim {name} changes nothing here", errors)
            self.assertEqual(output, self.run_program("workloads", workload)[0])
        self.assertEqual(
            self.run_program("workloads", "bert-base", "--dim", "sequence_length=9")[1], ""
        )

    def test_bad_dimensions_are_named(self) -> None:
        for settings, message in (
            *(([bad], f"'{bad}' must be NAME=VALUE") for bad in ("7", "=7", "a=", "a=x", "a=-1")),
            *(
                ([bad], f"'{bad}' must be NAME=VALUE")
                for bad in ("a=9..2", "a=1..", "a=3000000000")
            ),
            (["a=1", "a=2"], "--dim a is given twice"),
            (["sequence_length=0..4"], "sequence_length must be at least 1"),
            (["sequence_length=2147483647"], "and a sequence_length of 2147483647"),
        ):
            with self.subTest(settings):
                options = [f"--dim={setting}" for setting in settings]
                self.assertIn(
                    message, self.run_program("workloads", "bert-base", *options, status=2)[1]
                )


class ModelFiles(ProgramTest):
    def setUp(self) -> None:
        super().setUp()
        (self.home / "model.onnx").write_bytes(b"\x08\x07")

    def reader_does(self, code: str) -> None:
        package = self.home / "packages/clsweep"
        package.mkdir(parents=True, exist_ok=True)
        (package / "__init__.py").touch()
        (package / "models.py").write_text(f"import json, os, sys\n{code}\n")
        self.environment.update(CLSWEEP_PYTHON=sys.executable, PYTHONPATH=str(package.parent))

    def test_names_reach_the_reader_as_they_were_typed(self) -> None:
        self.reader_does(f"json.dump(sys.argv[1:], open('seen', 'w')); print('{SMALL}')")
        name = "-a 'b' $(touch c); \"é\".ONNX"
        (self.home / name).touch()
        self.run_program("best", f"--workload={name}", "--dim", "past + 1=0..8", "--dim", "n=2")
        self.assertEqual(
            json.loads((self.home / "seen").read_text()),
            [f"./{name}", "--dim", "n=2", "--dim", "past + 1=0..8"],
        )

    def test_remarks_become_warnings_and_training_applies(self) -> None:
        self.reader_does(f"print('# left out: rnn: why'); print('{SMALL} const=b count=2')")
        output, errors = self.run_program("workloads", "model.onnx", "--training")
        self.assertEqual(errors, "clsweep: model.onnx: left out: rnn: why\n")
        self.assertEqual(
            output.splitlines(), [f"{SMALL}{keys} count=2" for keys in ("", " tb=1", " ta=1")]
        )

    def test_batch_leaves_a_model_as_it_is(self) -> None:
        problem = "conv n=1 c=1 h=4 w=4 k=1 r=1 s=1"
        self.reader_does(f"print('{problem}')")
        output, errors = self.run_program("workloads", "model.onnx", "--batch", "4")
        self.assertEqual(output, f"{problem}\n")
        self.assertIn("--dim batch_size=", errors)

    def test_gguf_is_known_by_its_first_bytes_and_may_be_large(self) -> None:
        self.reader_does(f"print('{SMALL}')")
        with (self.home / "sha256-0f").open("wb") as blob:
            blob.write(b"GGUF\3\0\0\0")
            blob.truncate(1 << 30)
        self.assertEqual(self.run_program("workloads", "sha256-0f")[0], f"{SMALL}\n")
        (self.home / "table").write_text("GGUF,m,n,k\nx,1,2,3\n")
        self.assertEqual(self.run_program("workloads", "table")[0], "gemm m=1 n=2 k=3\n")

    def test_python_files_beside_the_model_are_not_imported(self) -> None:
        self.reader_does(f"print('{SMALL}')")
        (self.home / "json.py").write_text("raise SystemExit(9)")
        self.run_program("workloads", "model.onnx")

    def test_a_failed_reader_gives_no_workload(self) -> None:
        for ending, status, message in (
            ("print('it is damaged', file=sys.stderr); sys.exit(2)", 2, "onnx: it is damaged"),
            ("raise MemoryError", 1, "MemoryError"),
            ("os.kill(os.getpid(), 9)", 1, "signal 9"),
        ):
            self.reader_does(f"print('{SMALL}', flush=True); {ending}")
            output, errors = self.run_program("workloads", "model.onnx", status=status)
            self.assertEqual(output, "")
            self.assertIn(message, errors)

    def test_without_the_package_it_says_what_to_install(self) -> None:
        (self.home / "model.gguf").touch()
        venv.create(self.home / "bare", symlinks=True)
        for folder, reason in (("bare/bin", "python3 does not have"), ("none", "start python3")):
            self.environment["PATH"] = str(self.home / folder)
            for kind in ("onnx", "gguf"):
                errors = self.run_program("workloads", f"model.{kind}", status=2)[1]
                self.assertIn(reason, errors)
                self.assertIn(f"pip install 'clsweep[{kind}]'", errors)

    def test_a_file_of_weights_alone_is_explained(self) -> None:
        (self.home / "model.safetensors").touch()
        errors = self.run_program("workloads", "model.safetensors", status=2)[1]
        self.assertIn("Export the model to ONNX", errors)
