"""Recording, the cache of programs, and what the shared libraries show of themselves."""

import re
import subprocess
from pathlib import Path

from support import BUILD, SMALL

from runtime.running import DROP_IN, ApplicationTest

LAYER = "conv n=1 c=4 h=6 w=6 k=4 r=3 s=3"


class Recording(ApplicationTest):
    def setUp(self):
        super().setUp()
        self.record = self.home / "ran.txt"
        self.environment["CLSWEEP_RECORD"] = "ran.txt"

    def lines(self):
        return sorted(self.record.read_text().splitlines())

    def test_calls_of_every_kind_make_a_workload(self):
        calls = [f"run {SMALL}", f"plan {SMALL}", "rerun", f"run {LAYER}", f"plug-in {DROP_IN}"]
        self.assertEqual(self.application(*calls, calls[-1]).finish("exit"), "")
        self.assertEqual(self.lines(), [LAYER, f"{SMALL} count=3", "gemm m=8 n=8 k=8 count=2"])
        self.assertEqual(len(self.json("best", "--workload", self.record)), 3)

    def test_processes_add_to_one_file_and_keep_what_else_it_holds(self):
        self.record.write_text(f"# mine\n{SMALL} count=10 name=first\nnot a problem")
        applications = [self.application() for _ in range(3)]
        for application in applications * 2:
            application.tell(f"run {SMALL}")
        applications[0].tell("fork")
        for application in applications:
            application.finish()
        self.assertEqual(self.lines(), ["# mine", f"{SMALL} count=16 name=first", "not a problem"])

    def test_an_application_that_is_killed_leaves_its_problems(self):
        self.application(f"run {SMALL}", f"run {LAYER}").process.kill()
        self.assertEqual(self.lines(), [LAYER, SMALL])

    def test_a_file_that_cannot_be_written_is_named_once(self):
        self.record.mkdir()
        (line,) = self.application(f"run {SMALL}", f"run {LAYER}").finish().splitlines()
        self.assertIn("ran.txt: it is not a plain file", line)


class Cache(ApplicationTest):
    def setUp(self):
        super().setUp()
        self.environment["CLSWEEP_CACHE"] = str(self.home / "shipped")

    def cached_bytes(self):
        return sum(file.stat().st_size for file in self.home.glob("shipped/programs/*"))

    def test_an_application_with_a_filled_cache_compiles_nothing(self):
        results = self.json("precompile", SMALL, LAYER)
        self.assertEqual([result["ok"] for result in results], [True, True])
        self.assertEqual(sum(result["bytes"] for result in results), self.cached_bytes())

        # Another machine, whose driver has cached nothing and reports each time that it compiles.
        def compilations(folder):
            self.environment.update(POCL_CACHE_DIR=str(self.home / folder), POCL_DEBUG="all")
            errors = self.application().finish(f"run {SMALL}\nrun {LAYER}\n")
            return errors.count("llvm_codegen")

        self.assertEqual(compilations("driver"), 0)
        for file in self.home.glob("shipped/programs/*"):
            file.write_bytes(file.read_bytes()[:-1])
        self.assertGreater(compilations("another driver"), 0)

    def test_the_cache_keeps_to_its_limit_and_precompile_says_what_fell_out(self):
        sizes = [result["bytes"] for result in self.json("precompile", SMALL, LAYER)]
        limit = sum(sizes) - min(sizes) // 2
        self.environment["CLSWEEP_CACHE_LIMIT"] = str(limit)
        output, _ = self.run_program("precompile", SMALL, LAYER, status=1)
        self.assertIn("CLSWEEP_CACHE_LIMIT", output)
        self.assertTrue(0 < self.cached_bytes() <= limit)

    def test_bad_settings_are_named(self):
        self.environment.update(CLSWEEP_CACHE_LIMIT="lots", CLSWEEP_SERVER_TIMEOUT_MS="-1")
        self.assertIn("'lots' must be a size", self.run_program("precompile", SMALL, status=2)[1])
        errors = self.application(f"run {SMALL}").finish()
        self.assertRegex(errors, "(?s)TIMEOUT_MS '-1' must be.*LIMIT 'lots' must be")
        del self.environment["CLSWEEP_CACHE_LIMIT"]
        (self.home / "shipped").write_text("a file")
        self.assertIn("cannot write the cache", self.run_program("precompile", SMALL, status=1)[1])


class Symbols(ApplicationTest):
    def exported(self, library):
        listing = subprocess.check_output(["nm", "-D", "--defined-only", "-j", library], text=True)
        return set(listing.split())

    def test_each_library_exports_only_its_own(self):
        header = (Path(__file__).parents[2] / "runtime/include/clsweep.h").read_text()
        declared = re.findall(r"^(?!static)\w[\w *]* (clsweep_\w+)\(", header, re.MULTILINE)
        self.assertEqual(self.exported(BUILD / "lib/libclsweep.so"), set(declared))
        for symbol in self.exported(DROP_IN):
            self.assertRegex(symbol, r"^(CLBlast|_ZN7clblast\d+[A-Z])")
