"""No size makes an application wait for a compile."""

from pathlib import Path

from support import BUILD

from runtime.running import ApplicationTest

RANGE = "gemm m=1..70 n=16 k=24"
SIZES = [f"gemm m={m} n=16 k=24" for m in (1, 2, 3, 5, 16, 38, 70)]


class AnySize(ApplicationTest):
    def setUp(self):
        super().setUp()
        self.use_driver_cache("first")

    def use_driver_cache(self, name):
        self.environment["POCL_CACHE_DIR"] = str(self.home / name)

    def compiled(self):
        return set(Path(self.environment["POCL_CACHE_DIR"]).rglob("*.so"))

    def test_after_precompile_no_size_compiles(self):
        self.expect_no_compile("")

    def test_nor_does_preparing_the_weights(self):
        self.expect_no_compile(" const=b")

    def expect_no_compile(self, keys):
        (result,) = self.json("precompile", RANGE + keys)
        self.assertEqual((result["problem"], result["ok"]), (RANGE + keys, True))
        self.assertGreater(result["programs"], 1)
        self.use_driver_cache("second")
        self.misbehave("build-error", "#define")
        self.environment["CLSWEEP_VERBOSE"] = "1"
        self.environment["POCL_DEBUG"] = "general"
        calls = [f"{how} {problem}{keys}" for problem in SIZES for how in ("run", "part")]
        errors = self.application().finish("\n".join([f"span {SIZES[-1]}{keys}", *calls, ""]))
        # A config may need its prepared copy, but none may need a build.
        self.assertNotRegex(errors, "cannot serve: (?!the call's operand)")
        self.assertIn("Using a cached", errors)
        self.assertNotIn("Built a", errors)

    def test_a_plan_builds_all_its_programs_when_it_is_made(self):
        application = self.application(f"span {RANGE}")
        built = self.compiled()
        self.assertGreater(len(built), 1)
        for problem in SIZES:
            application.tell(f"part {problem}")
        self.assertEqual(self.compiled(), built)

    def test_a_single_call_runs_on_a_stand_in_while_its_program_is_built(self):
        self.environment["CLSWEEP_BUILD_IN_BACKGROUND"] = self.environment["CLSWEEP_VERBOSE"] = "1"
        self.environment["LD_PRELOAD"] = str(BUILD / "lib/libheld_builds.so")
        application = self.application(f"run {SIZES[-1]}")
        (self.home / "hold").touch()
        for problem in SIZES:
            application.tell(f"run {problem}")
        self.wait_until((self.home / "held").exists)
        (self.home / "hold").unlink()

        own = " ".join(f"{k}={v}" for k, v in self.best(SIZES[0])["config"].items())
        lines = []
        while not any(
            line.startswith(f"clsweep: {SIZES[0]}:") and own + "\n" in line for line in lines
        ):
            lines.append(application.process.stderr.readline())
            self.assertTrue(lines[-1], lines)
        self.assertIn("(a stand-in)", next(line for line in lines if SIZES[0] in line))
        self.assertNotIn("hold up", "".join(lines))
        application.tell(f"run {SIZES[0]}")
        self.assertIn("fork()", application.tell("fork"))
        application.finish("exit\n")
