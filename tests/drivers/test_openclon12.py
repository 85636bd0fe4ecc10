"""On a stand-in for OpenCLOn12: tests/driver/openclon12_layer.cpp over PoCL."""

from support import PLAIN, SMALL
from support.comparing import QUICK, ComparisonTest


class StandIn(ComparisonTest):
    def setUp(self):
        super().setUp()
        self.misbehave(ON12="gpu")

    def test_it_pairs_with_the_native_driver_and_warp_with_nothing(self):
        self.misbehave(ON12="", FAULT_GPU="1")
        added = *self.added("a", ON12="gpu"), *self.added("b", ON12="warp")
        native, layer, warp = self.json("devices", *added)
        self.assertEqual((layer["implementation"], layer["layered"]), ("openclon12", True))
        self.assertGreater(layer["compute_units"], 1)
        self.assertEqual(layer["hardware"], native["hardware"])
        self.assertNotIn(warp["hardware"], (native["hardware"], "cpu"))

    def test_a_report_against_the_native_driver(self):
        self.misbehave(ON12="", FAULT_GPU="1")
        comparison = self.compare("-o", "report.html", ON12="gpu")
        self.assertEqual(comparison["pairing"], "guessed")
        self.assertIn("is a guess", (self.home / "report.html").read_text())
        # Its first launch takes 0.2 s, and its events would give a thousandth of the time.
        self.assertTrue(1 < comparison["problems"][0]["own"][1]["time_us"] < 100_000)
        self.assertEqual(self.count("time_us >= 200000"), 0)

    def test_an_error_at_the_first_launch_is_a_build_failure(self):
        self.misbehave(where=PLAIN, ON12="late-error")
        self.run_program("tune", SMALL, *QUICK, status=1)
        self.assertEqual(self.query("SELECT DISTINCT outcome FROM trials"), [("build_failed",)])

    def test_its_limits_are_clear_refusals(self):
        _, errors = self.run_program("tune", "gemm m=20000 n=20000 k=8", status=2)
        self.assertRegex(errors, "1024 MiB|1 GiB")
        self.assertIn("f64", self.run_program("tune", f"{SMALL} type=f64", status=2)[1])

    def test_no_launch_nears_the_watchdog(self):
        log = self.home / "log"
        self.misbehave("slow", PLAIN, FAULT_SECONDS="0.6", FAULT_LOG=str(log))
        self.run_program("tune", "gemm m=512 n=512 k=512", *QUICK, status=1)
        self.assertEqual(self.query("SELECT DISTINCT outcome FROM trials"), [("skipped",)])

    def test_a_lost_device_costs_one_config(self):
        self.misbehave("reset", PLAIN)
        result = self.tune(
            "--only", "plain", "--only", "registers", "--strategy", "random", "--evals", 6
        )
        self.assertEqual((result["match"], result["family"]), ("exact", "registers"))
        self.assertGreater(self.count("outcome = 'device_lost'"), 0)

    def test_doctor_explains_its_timer_and_a_missing_compiler(self):
        self.assertIn("timer-lies", [finding["code"] for finding in self.json("doctor")])
        self.misbehave(ON12="no-compiler")
        self.assertIn("CLOn12Compiler.dll", self.run_program("doctor", status=1)[0])
