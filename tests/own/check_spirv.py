"""Families of SPIR-V modules, on the driver in OCL_ICD_VENDORS. See scripts/check-own-kernels."""

import os
import subprocess
from pathlib import Path

from support import SMALL
from support.own import OWN, OwnFamilyTest


class Modules(OwnFamilyTest):
    def setUp(self):
        super().setUp()
        self.compile("right.spv", 0)
        self.compile("wrong.spv", 1)
        self.change(
            sources=None,
            modules=["wrong.spv", "right.spv"],
            module="MODULE",
            entry="specialised",
            parameters={"MODULE": [1, 0], "ROWS": [1, 4], "GROUP": [4, 8]},
            specialize={"7": "ROWS", "8": "k"},
            constraints={"blocks divide C": "m % ROWS == 0"},
            arguments=["n", "a", "b", "c"],
            **{"global": ["n", "m / ROWS"]},
        )

    def compile(self, name, terms_dropped):
        source = Path(__file__).with_name("spirv.cl")
        flags = ["-c", "-target", "spir64", "-cl-std=CL1.2", "-O0", "-emit-llvm"]
        for command in (
            ["clang-15", *flags, f"-DTERMS_DROPPED={terms_dropped}", "-o", "module.bc", source],
            ["llvm-spirv-15", "--spirv-max-version=1.1", "module.bc", "-o", name],
        ):
            subprocess.run(command, cwd=self.home, check=True)

    def use_the_driver_under_test(self):
        self.environment = {**os.environ, "HOME": str(self.home)}

    def test_constants_sizes_and_modules_are_tuned(self):
        self.use_the_driver_under_test()
        result = self.tune(*OWN, "--strategy", "exhaustive")
        self.assertEqual((result["match"], result["evaluated"]), ("exact", 8))
        self.assertEqual(result["config"]["MODULE"], 1)
        self.assertGreater(result["failed"], 0)
        self.assertTrue(self.json("verify", "gemm m=12 n=16 k=5", *OWN)[0]["ok"])

    def test_a_device_without_spirv_declines(self):
        self.misbehave(FAULT_NO_SPIRV="1")
        _, errors = self.run_program("tune", SMALL, *OWN, status=2)
        self.assertIn("the device takes no SPIR-V", errors)
