"""The tree that cmake --install leaves, moved elsewhere."""

import re
import subprocess
import sys

from support import BUILD, EXAMPLE, SMALL, ProgramTest

from . import bare_driver


class Installed(ProgramTest):
    def setUp(self):
        super().setUp()
        subprocess.check_output(["cmake", "--install", BUILD, "--prefix", self.home / "first"])
        self.prefix = (self.home / "first").rename(self.home / "moved")
        self.program = self.prefix / "bin/clsweep"
        (self.libraries,) = {path.parent for path in self.prefix.rglob("libclsweep.so.0")}

    def completions(self, line):
        """What bash offers at the end of the line."""
        script = """source "$1"; COMP_WORDS=("${@:2}"); COMP_CWORD=$(($# - 2))
            _clsweep "$2" "${COMP_WORDS[-1]}"; printf '%s\\n' "${COMPREPLY[@]}" """
        words = [self.prefix / "share/bash-completion/completions/clsweep", self.program]
        output, _ = self.run_program("-c", script, "-", *words, *line.split(" "), program="bash")
        return set(output.splitlines()) - {""}

    def test_the_man_page_and_completion_know_every_command_and_option(self):
        page = (self.prefix / "share/man/man1/clsweep.1").read_text().replace("\\-", "-")
        commands = re.findall(r"^  (\S.*?)  ", self.run_program("--help")[0], re.M)
        self.assertGreater(len(commands), 10)
        for command in commands:
            text = self.run_program(*command.split(), "--help")[0]
            options = set(re.findall(r"^  (?:-\w, )?(--[a-z-]+) ", text, re.M))
            section = page.split(f"\n.SS {command} ")[1].split("\n.S")[0]
            self.assertEqual(
                set(re.findall(r"^\.B (?:-\w, )?(--[a-z-]+)\s", section, re.M)), options
            )
            self.assertEqual(self.completions(f"{command} --"), options)
            self.assertIn(command.split()[-1], self.completions(command[:-1]))

    def test_completion_of_values(self):
        (self.home / "resnet shapes.csv").touch()
        for line, expected in (
            ("tune --workload resn", {"resnet18", "resnet50", "resnet shapes.csv"}),
            ("tune --db = resn", {"resnet shapes.csv"}),
            ("tune --only skin", {"skinny"}),
            ("tune --budget ", set()),
            ("tune --json g", {"gemm"}),
            ("nonsense ", set()),
        ):
            self.assertEqual(self.completions(line), expected, line)

    def test_the_drop_in_under_clblasts_name_loads_from_its_own_folder(self):
        self.assertEqual(list(self.libraries.glob("libclblast*")), [])
        self.environment["LD_LIBRARY_PATH"] = str(self.libraries / "clsweep/clblast")
        script = (
            "import ctypes; ctypes.CDLL('libclblast.so.1').CLBlastSaxpy;"
            "print(open('/proc/self/maps').read())"
        )
        maps, _ = self.run_program("-c", script, program=sys.executable)
        self.assertIn(f"{self.libraries}/libclsweep_clblast.so", maps)

    def test_a_vendors_bare_library_and_no_icd_file(self):
        vendor = bare_driver.build(self.home / "vendor")
        symbols = subprocess.check_output(["nm", "-D", "--defined-only", vendor], text=True)
        self.assertIn("clEnqueueFillBuffer", symbols)
        self.assertNotIn("clCreateCommandQueueWithProperties", symbols)
        (self.libraries / "clsweep/libOpenCL.so.1").symlink_to(vendor)
        # Binding at once fails on any function that the vendor lacks.
        self.environment.update(OCL_ICD_VENDORS=str(self.vendors("none")), LD_BIND_NOW="1")

        (device,) = self.json("devices", program=self.program)
        self.assertIn("bare", device["implementation"].lower())
        self.assertEqual(self.tune("--evals", 2, program=self.program)["match"], "exact")
        self.assertTrue(self.json("verify", SMALL, program=self.program)[0]["ok"])

        self.environment.update(
            LD_LIBRARY_PATH=f"{self.libraries}:{self.libraries}/clsweep",
            LD_PRELOAD="libclsweep_clblast.so",
        )
        self.assertIn("match exact", self.run_program(32, 32, 32, program=EXAMPLE)[0])
