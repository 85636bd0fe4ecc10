"""What doctor makes of broken set-ups."""

from support import BUILD, ProgramTest


class Doctor(ProgramTest):
    def findings(self, status=0):
        found = {finding["code"]: finding for finding in self.json("doctor", status=status)}
        for code, finding in found.items():
            self.assertEqual(finding["cure"] == "", code == "ok")
        return found

    def install(self, *libraries):
        self.environment["OCL_ICD_VENDORS"] = str(self.vendors("other", *libraries))

    def test_a_sound_set_up(self):
        self.assertEqual(list(self.findings()), ["ok"])

    def test_no_loader(self):
        (self.home / "libOpenCL.so.1").touch()
        self.environment["LD_LIBRARY_PATH"] = str(self.home)
        self.assertEqual(list(self.findings(1)), ["no-loader"])

    def test_no_driver(self):
        self.install()
        self.assertIn("no-driver", self.findings(1))

    def test_broken_drivers_do_not_hide_a_sound_one(self):
        self.install("libabsent.so", BUILD / "lib/libbroken_driver.so", self.pocl())
        found = self.findings(1)
        self.assertCountEqual(found, ["missing-library", "driver-crashes", "ok"])
        self.assertIn("libabsent.so", found["missing-library"]["message"])

    def test_platforms_without_devices(self):
        self.environment["POCL_DEVICES"] = "none"
        self.assertIn("no-devices", self.findings(1))
        self.misbehave(FAULT_PLATFORM="rusticl")
        self.assertIn("RUSTICL_ENABLE", self.findings(1)["rusticl-not-enabled"]["cure"])

    def test_a_timer_that_lies(self):
        self.misbehave("slow", FAULT_SECONDS="0")
        self.assertIn("timer-lies", self.findings())

    def test_kernels_that_fail(self):
        for fault, code in (("writes-nothing", "wrong-result"), ("build-crash", "kernel-fails")):
            self.misbehave(fault)
            self.assertEqual(list(self.findings(1)), [code])
