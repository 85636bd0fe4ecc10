"""The Windows zip under Wine, whose OpenCL.dll passes calls on to this machine's loader."""

import json
import os
import shutil
import subprocess
import time
import zipfile

from support import BUILD, CLSWEEP, PLAIN, SMALL
from support.comparing import QUICK
from support.daemon import DaemonTest
from support.own import TUTORIAL

WINDOWS = BUILD.parent / "build-windows"
PREFIX = WINDOWS / "wine"
FOLDER = WINDOWS / "Programme für Prüfer 試"
WINE = {"WINEPREFIX": str(PREFIX), "WINEDEBUG": "-all", "LC_ALL": "C.UTF-8"}


def setUpModule():
    shutil.rmtree(FOLDER, ignore_errors=True)
    with zipfile.ZipFile(next(WINDOWS.glob("clsweep-*.zip"))) as archive:
        archive.extractall(FOLDER)
    environment = {**os.environ, **WINE, "WINEDLLOVERRIDES": "mscoree,mshtml=;winedbg.exe=d"}
    PREFIX.mkdir(exist_ok=True)
    # Started by a test, Wine's own services would hold that test's pipes open.
    for command in (["wineserver", "--persistent"], ["wineboot"]):
        quiet = {"stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL}
        subprocess.run(command, env=environment, check=False, **quiet)


def tearDownModule():
    subprocess.run(["wineserver", "--kill"], env={**os.environ, **WINE}, check=False)


class UnderWine(DaemonTest):
    def setUp(self):
        super().setUp()
        self.programs = next(FOLDER.glob("*/bin"))
        self.database = self.home / "Ergebnisse für 試/results.db"
        self.environment.update(
            WINE, CLSWEEP_DB="Ergebnisse für 試/results.db", CLSWEEP_CACHE="cache é"
        )

    def start(self, *words, program="clsweep.exe", **options):
        if program == CLSWEEP:
            return super().start(*words, **options)
        # The test driver's last words are no UTF-8, and Wine lets them past the worker's handles.
        options["errors"] = "replace"
        return super().start(self.programs / program, *words, program="wine", **options)

    def test_list_tune_verify_serve_and_run(self):
        (device,) = self.json("devices")
        self.assertEqual(device["implementation"], "pocl")
        tuned = self.tune("--evals", 4)
        self.assertEqual((tuned["match"], tuned["failed"]), ("exact", 0))
        self.assertTrue(self.json("verify", SMALL)[0]["ok"])
        self.assertGreater(self.json("bench", SMALL)[0]["gflops"], 0)

        self.serve()
        served = self.ok("/v1/configs", target=device["target"], problem=SMALL)
        self.assertEqual(served["config"], tuned["config"])
        self.environment.update(CLSWEEP_SERVER=self.url, CLSWEEP_DB="none", CLSWEEP_VERBOSE="1")
        example = WINDOWS / "bin/clsweep-example.exe"
        self.assertIn("exact", self.run_program(32, 32, 32, program=example)[1])

    def test_a_list_of_further_drivers_hides_no_device(self):
        self.environment["OCL_ICD_FILENAMES"] = r"C:\oneAPI\intelocl64.dll;C:\oneAPI\emu.dll"
        self.assertEqual([device["implementation"] for device in self.json("devices")], ["pocl"])

    def test_the_daemon_runs_a_job(self):
        self.serve()
        self.assertEqual(self.finished(self.submit())["state"], "done")

    def test_a_worker_that_crashes_hangs_or_hoards_costs_one_config(self):
        for fault, outcome in (
            ("launch-crash", "crashed"),
            ("build-hang", "timeout"),
            ("build-hog", "out_of_memory"),
        ):
            with self.subTest(fault):
                self.database.unlink(missing_ok=True)
                self.misbehave(fault, PLAIN)
                limits = ("--budget", "20s", "--memory-limit", "600M", "--evals", 6)
                result = self.tune("--only", "plain", "--only", "cpu", "--strategy=random", *limits)
                self.assertEqual((result["match"], result["family"]), ("exact", "cpu"))
                self.assertGreater(self.count(f"outcome = '{outcome}'"), 0)
                self.wait_until(lambda: not self.workers(), 5)

    def test_workers_end_with_their_parent(self):
        self.misbehave("launch-hang", PLAIN)
        tuner = self.start("tune", SMALL, *QUICK)
        self.wait_until(lambda: self.database.exists() and self.workers(), 30)
        time.sleep(2)
        self.assertTrue(self.workers())
        tuner.kill()
        self.wait_until(lambda: not self.workers(), 5)

    def test_a_database_moves_both_ways(self):
        self.tune(*QUICK, program=CLSWEEP)
        self.tune(*QUICK)
        before = self.database.read_bytes()
        on_windows = self.json("db", "export", "windows.json")
        self.run_program("db", "export", "linux.json", program=CLSWEEP)
        exports = [json.loads((self.home / f"{n}.json").read_text()) for n in ("windows", "linux")]
        self.assertEqual(exports[0], exports[1])
        self.assertEqual(len({winner["family_hash"] for winner in exports[0]["winners"]}), 1)
        self.assertEqual((on_windows["winners"], self.database.read_bytes()), (2, before))

    def test_data_goes_to_the_usual_folder(self):
        del self.environment["CLSWEEP_DB"]
        pattern = "drive_c/users/*/AppData/Local/clsweep/results.db"
        for old in PREFIX.glob(pattern + "*"):
            old.unlink()
        self.tune(*QUICK)
        self.assertEqual(len(list(PREFIX.glob(pattern))), 1)

    def test_a_loader_beside_the_program_comes_first(self):
        self.programs = shutil.copytree(self.programs, self.home / "bin")
        source = "#include <stdlib.h>\nint __stdcall DllMain() { exit(77); }"
        compiler = ["x86_64-w64-mingw32-gcc-posix", "-shared", "-xc", "-", "-o", "OpenCL.dll"]
        subprocess.run(compiler, input=source, text=True, cwd=self.programs, check=True)
        self.environment["WINEDLLOVERRIDES"] = "opencl=n,b"  # or Wine would prefer its own
        self.assertIn("exit status 77", self.run_program("doctor", status=1)[0])

    def test_a_report_on_the_stand_in_for_openclon12(self):
        self.assertIn("no-compatibility-pack", [found["code"] for found in self.json("doctor")])
        # Wine has one OpenCL.dll, so the two take turns.
        for persona in ("", "gpu"):
            self.misbehave(FAULT_GPU="1", ON12=persona)
            self.tune(*QUICK)
        self.run_program("report", "-o", "Bericht für.html")
        self.assertIn("openclon12 against pocl", (self.home / "Bericht für.html").read_text())
        result = self.json("compare", SMALL, "--device", 0, "--device", 0, *QUICK)
        self.assertEqual(result["comparisons"][0]["totals"]["problems"], 1)

    def test_files_with_other_letters_are_read(self):
        shutil.copytree(TUTORIAL, self.home / "für 試")
        (self.home / "für 試/Schichten é.txt").write_text(SMALL)
        files = ("--family", "für 試/family.json", "--workload", "für 試/Schichten é.txt")
        (result,) = self.json("tune", *files, "--only", "blocked", "--evals", 1)
        self.assertEqual(result["family"], "blocked")
