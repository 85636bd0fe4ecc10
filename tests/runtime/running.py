"""Drives tests/runtime/scripted_application.cpp."""

import os
import subprocess

from support import BUILD, ProgramTest

DROP_IN = BUILD / "lib/libclsweep_clblast.so"
FAKE_CLBLAST = BUILD / "tests/runtime/fake/libclblast.so.1"
# scripts/check-threads names one that is built with ThreadSanitizer.
PROGRAM = os.environ.get("SCRIPTED_APPLICATION", BUILD / "bin/scripted-application")


class Application:
    def __init__(self, test):
        self.test = test
        self.process = test.start(program=PROGRAM, stdin=subprocess.PIPE)

    def tell(self, line):
        self.process.stdin.write(f"{line}\n")
        self.process.stdin.flush()
        answer = self.process.stdout.readline()
        if not answer:
            self.test.fail(f"it ended at '{line}': {self.process.stderr.read()}")
        return answer.strip()

    def finish(self, last_line=""):
        """Its error output."""
        _, errors = self.process.communicate(last_line, timeout=300)
        self.test.assertEqual(self.process.returncode, 0, errors)
        return errors


class ApplicationTest(ProgramTest):
    def application(self, *lines):
        self.environment["TSAN_OPTIONS"] = os.environ.get("TSAN_OPTIONS", "")
        application = Application(self)
        for line in lines:
            application.tell(line)
        return application
