"""The clsweep command, and the functions that run it."""

import contextlib
import io
import json
import signal
import subprocess
import sys
import time
from pathlib import Path
from types import SimpleNamespace

import clsweep

from . import FOLDER
from .arrays import ArrayTest, whole_numbers
from .processes import run, run_python

COMMAND = Path(sys.executable).with_name("clsweep")


class Command(ArrayTest):
    def test_it_is_the_program(self):
        (record,) = json.loads(run(COMMAND, "devices", "--json").stdout)
        (device,) = clsweep.devices()
        self.assertEqual((device.id, device.type, device.record), ("pocl:0", "cpu", record))
        self.assertIs(clsweep.queue_for(device), clsweep.queue_for())
        self.assertEqual(run(COMMAND, "tune", "gemm m=1").returncode, 2)

    def test_the_wheel_takes_only_the_c_and_cpp_runtimes_and_zlib_from_the_system(self):
        native = Path(clsweep.__file__).parent / "native"
        for file in ("bin/clsweep", "bin/clsweep-worker", "lib/libclsweep.so"):
            found = [line.split() for line in run("ldd", native / file).stdout.splitlines()]
            outside = {words[0] for words in found if "=>" in words and sys.prefix not in words[2]}
            self.assertIn("libc.so.6", outside)
            self.assertLessEqual(
                {name.partition(".")[0] for name in outside},
                {"libc", "libm", "libstdc++", "libgcc_s", "libz"},
            )

    def test_with_no_driver_each_way_in_says_how_to_get_one(self):
        none = {"OCL_ICD_VENDORS": FOLDER}
        for result in (
            run(COMMAND, "tune", **none),
            run_python("import clsweep; clsweep.devices()", **none),
            run_python("import clsweep, numpy; clsweep.matmul(numpy.eye(2), numpy.eye(2))", **none),
        ):
            self.assertEqual(result.returncode, 1)
            self.assertIn("pocl-opencl-icd", result.stderr.splitlines()[-1])

    def test_importing_loads_neither_the_library_nor_opencl(self):
        maps = run_python("import clsweep; print(open('/proc/self/maps').read())").stdout
        self.assertIn("libc.so", maps)
        self.assertNotRegex(maps, "libclsweep|libOpenCL")


class Tuning(ArrayTest):
    def test_results_are_objects(self):
        problem = "gemm m=24 n=24 k=24"
        self.assertIsNone(clsweep.best(problem).time_us)
        with contextlib.redirect_stderr(io.StringIO()) as progress:
            (result,) = clsweep.tune(SimpleNamespace(problems=[problem]), 300, evals=2)
        self.assertIn("Tuning 1 problem on pocl:0", progress.getvalue())
        self.assertEqual((result.problem, result.match), (problem, "exact"))
        self.assertGreater(result.time_us, 0)
        self.assertEqual(clsweep.best(problem, device="pocl:0").config, result.config)
        parts = clsweep.best("gemm m=1..40 n=24 k=24").parts
        self.assertRegex(parts[0].problem, r"^gemm m=1\b")

    def test_calls_and_layers_take_what_has_been_tuned(self):
        code = """if True:
            import clsweep, numpy
            a = numpy.ones((20, 20), "f")
            layer = clsweep.Linear(a)
            layer(a), clsweep.matmul(a, a)
            clsweep.tune([layer.problem, "gemm m=20 n=20 k=20"], "5m", evals=1, progress=False)
            assert (layer(a) == 20).all() and (clsweep.matmul(a, a) == 20).all()
        """
        result = run_python(code, CLSWEEP_VERBOSE="1")
        self.assertEqual(result.returncode, 0, result.stderr)
        for problem in ("k=20 tb=1 const=b", "k=20"):
            lines = [line for line in result.stderr.splitlines() if f"{problem}:" in line]
            self.assertNotIn("exact", lines[0])
            self.assertIn("exact", lines[-1])

    def test_ctrl_c_stops_it(self):
        code = "import clsweep; clsweep.tune('gemm m=300 n=300 k=300', '10m')"
        with subprocess.Popen(
            [sys.executable, "-c", code], stderr=subprocess.PIPE, text=True
        ) as python:
            self.addCleanup(python.kill)
            next(line for line in python.stderr if "configs tried" in line)
            (child,) = Path(f"/proc/{python.pid}/task/{python.pid}/children").read_text().split()
            start = time.monotonic()
            python.send_signal(signal.SIGINT)
            self.assertIn("KeyboardInterrupt", python.stderr.read())
        self.assertLess(time.monotonic() - start, 60)
        self.assertFalse(Path("/proc", child).exists())

    def test_a_workload_takes_dimensions_and_options(self):
        results = clsweep.tune(
            workload="bert-base",
            dims={"sequence_length": 1},
            budget=300,
            evals=1,
            options=["--only=plain", "--shard=0/99"],
            progress=False,
        )
        self.assertRegex(results[0].problem, r"^gemm m=8 ")  # Its batch is 8.
        self.assertEqual([result.family for result in results], ["plain"])

    def test_calls_are_recorded(self):
        record = Path(FOLDER, "ran.txt")
        code = "import clsweep, numpy; a = numpy.ones((5, 5), 'f'); layer = clsweep.Linear(a)\n"
        run_python(code + "for _ in range(3): layer(a)", CLSWEEP_RECORD=str(record))
        self.assertIn("gemm m=5 n=5 k=5 tb=1 const=b count=3", record.read_text())

    def test_mistakes_are_named(self):
        for call, cause in [
            (lambda: clsweep.tune("gemm m=4 n=4", progress=False), "'k'"),
            (lambda: clsweep.tune([]), "no problem"),
            (lambda: clsweep.tune("--due"), "is no problem"),
            (lambda: clsweep.tune("gemm m=4 n=4 k=4", "soon", progress=False), "soon"),
            (lambda: clsweep.tune(workload="absent.txt", progress=False), "absent.txt"),
            (lambda: clsweep.best("gemm m=4 n=4 k=4", device="abacus"), "abacus"),
            (lambda: clsweep.tune(workload="bert-base", dims={"tokens": "4..2"}), "tokens=4..2"),
            (lambda: clsweep.models.read("absent.onnx"), "absent.onnx"),
            (lambda: clsweep.queue_for("abacus"), "abacus"),
        ]:
            with self.subTest(cause), self.assertRaisesRegex(clsweep.InputError, cause):
                call()
        with self.assertRaisesRegex(TypeError, "not ndarray"):
            clsweep.tune([whole_numbers(2)])
