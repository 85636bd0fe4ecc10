"""clsweep survey, and what reads its file."""

import getpass
import json
import re
import socket
import time

from support import PLAIN, SMALL, ProgramTest
from support.comparing import QUICK

FILE = "clsweep-survey.json"


class Survey(ProgramTest):
    def survey(self, *words, status=0):
        self.output, _ = self.run_program("survey", SMALL, *QUICK, *words, status=status)
        return self.written()

    def written(self):
        return json.loads((self.home / FILE).read_text())

    def states(self):
        steps = self.written()["survey"]["steps"]
        return [f"{step['step']} {step['device']} {step['state']}" for step in steps]

    def test_with_no_layer_it_says_so_and_its_file_is_read(self):
        found = self.survey()["survey"]
        done = [f"{step} pocl:0 done" for step in ("doctor", "conformance", "sweep")]
        self.assertEqual(self.states(), [*done, "comparison pocl:0 skipped"])
        self.assertIn("no layer to compare with", self.output)
        self.assertEqual(found["conformance"][0]["passed"], 4)
        self.assertFalse(self.database.exists())

        self.assertEqual(self.json("report", FILE)["survey"]["conformance"], found["conformance"])
        self.assertIn("No step", self.run_program("report", FILE, "-o", "report.html")[0])
        self.assertIn(found["speeds"][0]["problem"], (self.home / "report.html").read_text())
        self.assertEqual(self.json("db", "import", FILE)["winners"], 1)
        self.assertEqual(self.best()["match"], "exact")

    def test_it_goes_on_after_failures_and_names_nobody(self):
        host, user = socket.gethostname(), getpass.getuser()
        self.environment.update(USER="ann-lee", HOSTNAME="tiger7.example.org")
        private = [host, user, "ann-lee", "tiger7", "carol", "clsweep test", self.home.name[-8:]]
        says = f"{user}@{host} TIGER7 {self.home}/k.cl /home/carol/src/ USER=ann-lee "
        self.misbehave(where=PLAIN, FAULT_SAYS=says)
        lost = self.vendors("lost", self.home / "libgone.so")
        added = self.added("by-ann-lee", FAULT="build-crash", FAULT_DRIVER=f"1.0 {host}")
        export = self.survey(*added, "--icd", lost, status=1)
        self.assertEqual(
            [state for state in self.states() if state.endswith("failed")],
            [
                "doctor  failed",
                "conformance pocl:1 failed",
                "sweep pocl:1 failed",
                "comparison pocl:0 failed",
            ],
        )
        text = (self.home / FILE).read_text()
        for name in private:
            self.assertNotRegex(text, rf"(?i)(?<![a-z]){re.escape(name)}(?![a-z])")
        # Each place that had a name in it is still there, with what a maintainer needs.
        for part in (export["survey"]["faults"], export["trials"], export["comparisons"]):
            self.assertIn("/k.cl", json.dumps(part))
        self.assertIn("libgone.so", json.dumps(export["survey"]["doctor"]))
        self.assertIn("--only plain --max-size 100 --seed 1", self.run_program("report", FILE)[0])

    def test_a_second_implementation_is_compared(self):
        self.survey(*self.added("next"))
        self.assertEqual(self.states()[-1], "comparison pocl:0 done")
        (comparison,) = self.json("report", FILE)["comparisons"]
        self.assertEqual(comparison["totals"]["problems"], 1)
        self.json("db", "import", FILE)
        self.assertEqual(self.json("report")["comparisons"], [comparison])

    def test_a_driver_that_hangs_keeps_to_the_budget_and_the_file_tells_where(self):
        self.misbehave("build-hang")
        start = time.monotonic()
        process = self.start("survey", SMALL, *QUICK, "--budget", "5s")
        self.wait_until((self.home / FILE).exists)
        self.assertRegex(self.states()[-1], "running|skipped")
        self.assertEqual(process.wait(), 1)
        self.assertLess(time.monotonic() - start, 7)
        self.assertEqual(sum(state.endswith("failed") for state in self.states()), 3)
        self.assertEqual(self.workers(), [])

    def test_with_no_device_the_file_says_why(self):
        self.environment["OCL_ICD_VENDORS"] = str(self.vendors("none"))
        self.survey(status=1)
        self.assertIn("no-driver", self.run_program("report", FILE)[0])

    def test_bad_input_is_named(self):
        (self.home / "bad.json").write_text('{"format": "clsweep-export", "version": 1}')
        for words, cause in (
            (("survey", "-o", "absent/file.json"), "cannot write"),
            (("survey", "--device", "absent"), "no device matches"),
            (("report", "bad.json"), "bad.json: field 'targets'"),
            (("report", "absent.json"), "cannot read absent.json"),
            (("report", "bad.json", "-o", "bad.json"), "the file to be read"),
        ):
            self.assertIn(cause, self.run_program(*words, status=2)[1])
