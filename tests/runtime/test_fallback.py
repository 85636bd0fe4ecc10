"""What serves when the driver refuses a kernel, and what the drop-in passes on to CLBlast."""

import re
import subprocess

from support import BUILD, SMALL

from runtime.running import DROP_IN, FAKE_CLBLAST, PROGRAM, ApplicationTest

CPU = "kernel __attribute__((reqd_work_group_size(1, 1, 1))) void cpu("
BY_NAME = BUILD / "lib/clsweep/clblast"
NOT_IMPLEMENTED = "-1024"


class VerboseTest(ApplicationTest):
    def setUp(self):
        super().setUp()
        self.environment["CLSWEEP_VERBOSE"] = "1"


class Refusals(VerboseTest):
    def served_by(self, *lines):
        """The families in turn, and the whole log. The application checks each result."""
        log = self.application(*lines).finish()
        return re.findall(r"family=(\S+)", log), log

    def test_a_refused_launch_is_not_repeated_by_a_single_call_or_a_plan(self):
        self.misbehave("launch-error", CPU)
        for lines in ([f"add {SMALL}"] * 2, [f"plan {SMALL}", "rerun"]):
            families, log = self.served_by(*lines)
            self.assertEqual(families[0], "cpu")
            self.assertNotEqual(families[-1], "cpu")
            self.assertEqual(log.count("cpu cannot serve: clEnqueueNDRangeKernel returned -5"), 1)

    def test_a_lack_of_memory_holds_for_one_call(self):
        self.misbehave("no-memory-once", CPU)
        families, _ = self.served_by(*[f"run {SMALL}"] * 2)
        self.assertEqual([family == "cpu" for family in families], [True, False, True])

    def test_a_kernel_that_does_not_fit_is_never_launched(self):
        self.misbehave("local-hog", CPU)
        families, log = self.served_by(f"run {SMALL}", f"plan {SMALL}")
        self.assertNotIn("cpu", families)
        self.assertIn("the kernel cpu needs 1073741824 bytes of local memory", log)

        self.run_program("tune", SMALL, "--only", "cpu", "--evals", 1, status=1)
        outcomes = self.query("SELECT DISTINCT outcome FROM trials WHERE family = 'cpu'")
        self.assertEqual(outcomes, [("build_failed",)])

    def test_the_last_resort_shrinks_its_work_groups(self):
        self.misbehave("tiny-groups")
        _, log = self.served_by(
            "run conv n=1 c=2 h=9 w=9 k=2 r=3 s=3 stride=2 dilation=2 pass=bwd-data"
        )
        self.assertRegex(log, "(?s)work-groups of 64, and its limit is 1.*naive.*GROUP_SIZE=1\n")

    def test_nvidias_limits_are_left_to_the_launch(self):
        self.misbehave("false-limits", FAULT_PLATFORM="Portable Computing Language, NVIDIA CUDA")
        self.assertEqual(self.served_by(f"run {SMALL}")[0], ["cpu"])

    def test_an_output_that_is_half_updated_is_put_back(self):
        # It scales the whole output by beta, and then adds to every second pixel.
        layer = "add conv n=1 c=4 h=6 w=6 k=4 r=1 s=1 stride=2 pass=bwd-data"
        self.misbehave("launch-error", "Spot", FAULT_AFTER="1")
        families, _ = self.served_by(layer, layer)
        self.assertEqual((families[0].split("-")[0], families[-1]), ("implicit", "naive"))

    def test_the_error_names_each_refusal_if_nothing_runs(self):
        self.misbehave("launch-error")
        application = self.start(program=PROGRAM, stdin=subprocess.PIPE)
        _, errors = application.communicate(f"run {SMALL}\n", timeout=300)
        self.assertRegex(errors, "(?s)no kernel can run.*cpu: .*-5.*plain: .*-5")


class PassingOn(VerboseTest):
    """The stand-in for CLBlast answers with some of its arguments."""

    def test_clblast_gets_the_products_that_every_family_refuses(self):
        self.misbehave("launch-error", FAULT_AFTER="1", CLSWEEP_CLBLAST=str(FAKE_CLBLAST))
        application = self.application()
        self.assertEqual(application.tell(f"batch {DROP_IN}"), "1064")
        self.assertEqual(application.tell(f"plug-in {DROP_IN}"), "8")
        self.assertIn("passed on to CLBlast: no kernel can run gemm m=8", application.finish())

    def test_a_program_that_opens_clblast_by_name_gets_both(self):
        self.environment["LD_LIBRARY_PATH"] = f"{BY_NAME}:{FAKE_CLBLAST.parent}"
        application = self.application()
        self.assertEqual(application.tell("plug-in libclblast.so.1"), "0")
        for _ in range(2):
            self.assertEqual(application.tell("scale libclblast.so.1"), "42")
        log = application.finish()
        self.assertIn("gemm m=8 n=8 k=8: family=", log)
        self.assertEqual(log.count("CLBlastSscal: passed on to CLBlast"), 1)

    def test_a_clblast_that_is_already_loaded_is_found_anywhere(self):
        self.environment["LD_PRELOAD"] = f"{DROP_IN}:{FAKE_CLBLAST}"
        self.assertEqual(self.application().tell(f"scale {DROP_IN}"), "42")

    def test_a_clblast_that_does_not_load_is_named(self):
        self.environment["CLSWEEP_CLBLAST"] = "/missing.so"
        application = self.application()
        self.assertEqual(application.tell(f"scale {DROP_IN}"), NOT_IMPLEMENTED)
        self.assertIn("CLSWEEP_CLBLAST '/missing.so' must be", application.finish())
