"""What doctor makes of broken set-ups."""

from pathlib import Path

from support import BUILD, ProgramTest

PLAIN_UNIT = Path(__file__).parents[2] / "kernels/gemm/tensor/units/plain.cl"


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


class Proofs(ProgramTest):
    def proofs(self):
        """The code of doctor's finding for each type."""
        found = [finding for finding in self.json("doctor") if "proved" in finding["code"]]
        return {finding["message"].split()[2]: finding["code"] for finding in found}

    def served(self):
        types = ("f16", "bf16", "i8")
        product = "gemm m=2048 n=2048 k=2048 type="
        return [name for name in types if self.best(product + name)["family"] == "wmma"]

    def test_a_matrix_unit_serves_only_in_the_types_that_passed(self):
        # This Radeon's compiler lacks bf16, and its sums in i8 lie elsewhere than the manual says.
        instruction = self.home / "instruction.cl"
        rows = "(2 * i + lane / 16)"
        instruction.write_text(
            "#if INPUT == BF16\n#error no such instruction\n#endif\n"
            + PLAIN_UNIT.read_text().replace(rows, f"(INPUT == I8 ? lane / 16 * 8 + i : {rows})")
        )
        self.environment.update(
            OPENCL_LAYERS=f"{BUILD}/lib/libradeon_layer.so", RADEON=str(instruction)
        )
        self.assertEqual(self.served(), [])
        self.assertEqual(self.proofs(), {"f16": "proved", "bf16": "not-proved", "i8": "not-proved"})
        outcomes = [outcome for (outcome,) in self.query("SELECT outcome FROM trials")]
        self.assertCountEqual(outcomes, ["ok", "build_failed", "wrong"])
        self.assertEqual(self.served(), ["f16"])

        self.assertCountEqual(self.proofs(), ["bf16", "i8"])
        self.environment["CLSWEEP_DRIVER_LABEL"] = "another build"
        self.assertEqual(self.served(), [])
