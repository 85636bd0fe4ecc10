"""configure, and what else acts on the library's handle."""

import json
import socket
import subprocess
import tempfile
from pathlib import Path

import clsweep
import pyopencl as cl
from clsweep.installation import native_file

from . import FOLDER
from .arrays import ArrayTest, whole_numbers
from .processes import run_python

X, WEIGHTS = whole_numbers(4, 8), whole_numbers(6, 8)


class Settings(ArrayTest):
    def setUp(self):
        self.folder = Path(tempfile.mkdtemp(dir=FOLDER))
        self.addCleanup(clsweep.configure)

    def test_the_program_and_the_library_share_the_cache(self):
        clsweep.configure(cache=self.folder / "cache", record=self.folder / "ran.txt")
        clsweep.precompile("gemm m=4 n=6 k=8 tb=1")
        self.assertTrue(any(path.is_file() for path in (self.folder / "cache").rglob("*")))
        self.assert_equal(clsweep.matmul(X, WEIGHTS.T), X @ WEIGHTS.T)
        self.assertIn("gemm m=4 n=6 k=8 tb=1", (self.folder / "ran.txt").read_text())

    def test_a_layer_takes_a_daemons_config(self):
        layer, database = clsweep.Linear(WEIGHTS, rows=4), self.folder / "results.db"
        clsweep.configure(database=database)
        clsweep.tune(layer.problem, 300, evals=1, options=["--only=plain"], progress=False)
        words = [native_file("bin/clsweep"), "serve", "--json", "--listen=127.0.0.1:0"]
        with subprocess.Popen([*words, f"--db={database}"], stdout=subprocess.PIPE) as daemon:
            try:
                clsweep.configure(database="")
                self.assertEqual(layer.info.match, "default")
                url = json.loads(daemon.stdout.readline())["url"]
                clsweep.configure(database="", server=url, server_timeout=0)
                layer.warm_up()
                clsweep.wait_for_server(120)
                self.assertEqual((layer.info.family, layer.info.match), ("plain", "exact"))
                self.assert_equal(layer(X), X @ WEIGHTS.T)
            finally:
                daemon.terminate()

    def test_a_silent_daemon_is_a_timeout(self):
        with socket.create_server(("127.0.0.1", 0)) as silent:
            clsweep.configure(server=f"http://127.0.0.1:{silent.getsockname()[1]}")
            clsweep.matmul(X, WEIGHTS.T)
            self.assertRaises(TimeoutError, clsweep.wait_for_server, 0.1)

    def test_functions_can_build_in_the_background(self):
        code = """if True:
            import clsweep, numpy
            clsweep.configure(build_in_background=True, verbose=True, cache="background")
            for rows in (128, 1):
                a, b = numpy.ones((rows, 384), "f"), numpy.ones((384, 384), "f")
                assert (clsweep.matmul(a, b.T) == 384).all()
        """
        result = run_python(code)
        self.assertEqual(result.returncode, 0, result.stderr)
        self.assertIn("(a stand-in)", result.stderr)

    def test_a_context_can_be_released(self):
        context = cl.Context([self.queue.device])
        queue = cl.CommandQueue(context)
        self.on_device(X, queue=queue).get()  # PoCL's queue keeps its last event.
        unused = context.reference_count
        clsweep.matmul(X, WEIGHTS.T, queue=queue)
        self.assertGreater(context.reference_count, unused)
        clsweep.release(context)
        self.assertEqual(context.reference_count, unused)

    def test_the_version_is_the_programs(self):
        printed = subprocess.check_output([native_file("bin/clsweep"), "--version"], text=True)
        self.assertIn(clsweep.version(), printed.split())

    def test_mistakes_are_named(self):
        clsweep.configure(database="")
        for call, cause in [
            (lambda: clsweep.configure(cache_limit="1G"), "cache_limit is '1G'"),
            (lambda: clsweep.configure(server_timeout=-1), "server_timeout is -1"),
            (lambda: clsweep.configure(database="a\0b"), "database has a null"),
            (lambda: clsweep.wait_for_server(float("inf")), "timeout is inf"),
            (lambda: clsweep.tune("gemm m=4 n=4 k=4"), "turned the database off"),
        ]:
            with self.subTest(cause), self.assertRaisesRegex(clsweep.InputError, cause):
                call()
