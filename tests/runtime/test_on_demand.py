"""A running application and its server: the real daemon, and stand-ins that behave badly."""

import http.server
import json
import threading
from urllib.parse import parse_qs, urlsplit

from support import BUILD, SMALL

from runtime.running import DROP_IN, ApplicationTest

OTHER = "gemm m=32 n=32 k=64"
PATIENCE = "wait 120000"


class StandIn(http.server.ThreadingHTTPServer):
    """Serves `results` as the daemon would, while `answering` is set."""

    def __init__(self):
        super().__init__(("127.0.0.1", 0), Handler)
        self.results = []
        self.misses = {}
        self.miss_status = 202
        self.answering = threading.Event()
        self.answering.set()

    def handle_error(self, *_):
        """The library hangs up on an answer that it no longer wants."""


class Handler(http.server.BaseHTTPRequestHandler):
    def do_GET(self):
        self.server.answering.wait()
        if self.path.startswith("/v1/ranges"):
            return self.reply(404, {})
        asked = parse_qs(urlsplit(self.path).query).get("problem")
        found = [result for result in self.server.results if [result["problem"]] == asked]
        status = 404 if asked and not found else 200
        return self.reply(status, found[0] if found else self.server.results)

    def do_POST(self):
        report = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        status, misses = self.server.miss_status, self.server.misses
        for miss in report["misses"] if status == 202 else []:
            misses[miss["problem"]] = misses.get(miss["problem"], 0) + miss["calls"]
        self.reply(status, {})

    def reply(self, status, value):
        body = json.dumps(value).encode()
        self.send_response(status)
        self.send_header("Content-Length", str(len(body)))
        self.end_headers()
        self.wfile.write(body)

    def log_message(self, *_):
        pass


class WithAStandIn(ApplicationTest):
    def setUp(self):
        super().setUp()
        self.server = self.enterContext(StandIn())
        threading.Thread(target=self.server.serve_forever, args=(0.01,), daemon=True).start()
        self.addCleanup(self.server.shutdown)
        self.addCleanup(self.server.answering.set)
        self.environment.update(
            CLSWEEP_SERVER=f"http://127.0.0.1:{self.server.server_port}",
            CLSWEEP_VERBOSE="1",
        )

    def winner(self, problem, family="plain", **changes):
        default = self.best(problem)
        (choice,) = [c for c in [default, *default["alternatives"]] if c["family"] == family]
        config = {**choice["config"], **changes}
        return {**default, **choice, "config": config, "match": "exact", "alternatives": []}

    def test_only_the_first_call_waits_and_it_brings_every_tuned_problem(self):
        self.server.results = [self.winner(OTHER)]
        application = self.application(f"run {SMALL}")
        # Any wait for the server would now last for ever.
        self.server.answering.clear()
        self.assertEqual(application.tell(f"plan {OTHER}"), "plain exact")
        self.assertEqual(application.tell("plan gemm m=32 n=32 k=96"), "cpu default")
        self.assertEqual(application.tell("refresh"), "cpu default")
        self.assertEqual(application.tell("wait 10"), "0")
        application.tell("destroy")
        application.finish()

    def test_an_answer_that_comes_too_late_for_the_first_call_is_used_later_and_saved(self):
        del self.environment["CLSWEEP_SERVER_TIMEOUT_MS"]
        self.server.results = [self.winner(SMALL), self.winner(OTHER)]
        self.server.answering.clear()
        application = self.application(f"run {SMALL}")
        self.server.answering.set()
        self.wait_until(lambda: application.tell(PATIENCE) == "1")
        application.tell(f"run {SMALL}")
        self.assertRegex(application.finish(), "(?s)cpu match=default.*plain match=exact")
        self.server.answering.clear()
        self.assertEqual(self.application().tell(f"plan {OTHER}"), "plain exact")

    def test_a_plan_changes_only_when_refreshed_and_a_withdrawn_winner_goes(self):
        default = self.best()
        application = self.application(f"plan {SMALL}")
        self.server.results = [self.winner(SMALL)]
        self.assertEqual(application.tell(PATIENCE), "1")
        self.assertEqual(application.tell("rerun"), "cpu default")
        self.assertEqual(application.tell("refresh"), "plain exact")
        self.server.results = [default]
        application.tell(PATIENCE)
        self.assertEqual(application.tell("refresh"), "cpu default")

    def test_each_miss_is_counted_once_even_if_the_server_was_busy(self):
        self.server.results = [self.winner(OTHER)]
        self.server.miss_status = 503
        application = self.application(f"run {SMALL}", f"plan {SMALL}", f"run {OTHER}", PATIENCE)
        self.server.miss_status = 202
        application.tell(PATIENCE)
        self.assertEqual(self.server.misses, {SMALL: 2})
        application.tell("rerun")
        application.finish("exit")
        self.assertEqual(self.server.misses, {SMALL: 3})

    def test_the_old_config_serves_during_a_slow_build_and_exit_waits_for_it(self):
        winner = self.winner(SMALL)
        self.environment["LD_PRELOAD"] = str(BUILD / "lib/libheld_builds.so")
        application = self.application(f"run {SMALL}")
        (self.home / "hold").touch()
        self.server.results = [winner]
        self.wait_until((self.home / "held").exists)
        application.tell(f"run {SMALL}")
        application.process.stdin.write("exit\n")
        application.process.stdin.flush()
        (self.home / "hold").unlink()
        application.finish()
        self.assertEqual((self.home / "built").read_text(), "0")

    def test_configs_that_cannot_serve_cost_only_speed(self):
        self.misbehave("build-error", "kernel void plain")
        for what, result in {
            "does not build": self.winner(SMALL),
            "outside its space": self.winner(SMALL, "registers", SPLIT_K=-7),
            "another target": {**self.winner(SMALL, "registers"), "target": "another"},
            "malformed": {"problem": SMALL, "config": []},
        }.items():
            with self.subTest(what):
                self.environment["CLSWEEP_CACHE"] = str(self.home / what)
                self.server.results = [result]
                self.assertEqual(self.application().tell(f"plan {SMALL}"), "cpu default")

    def test_a_fork_and_an_unloaded_plug_in_leave_the_application_whole(self):
        application = self.application(f"run {SMALL}")
        self.assertIn("before fork()", application.tell("fork"))
        self.server.miss_status = 503
        self.assertEqual(application.tell(f"plug-in {DROP_IN}"), "0")
        self.server.miss_status = 202
        self.wait_until(lambda: "gemm m=8 n=8 k=8" in self.server.misses)
        application.finish()
        self.assertEqual(self.server.misses, {SMALL: 1, "gemm m=8 n=8 k=8": 1})


class WithTheDaemon(ApplicationTest):
    def test_a_running_application_has_its_miss_tuned_and_takes_the_winner(self):
        self.environment["CLSWEEP_TOKEN"] = "secret"
        daemon = self.start(
            "serve",
            "--listen",
            "127.0.0.1:0",
            "--tune-misses",
            "--only",
            "plain",
            "--miss-budget",
            "2m",
        )
        self.environment.update(
            CLSWEEP_SERVER=daemon.stdout.readline().split()[-1],
            CLSWEEP_DB="none.db",
            CLSWEEP_VERBOSE="1",
        )
        application = self.application(f"run {SMALL}")
        self.assertEqual(application.tell(f"plan {SMALL}"), "cpu default")
        log = []
        reader = threading.Thread(target=lambda: log.extend(application.process.stderr))
        reader.start()

        def has_changed_over():
            application.tell(f"run {SMALL}")
            return any("match=exact" in line for line in log)

        self.wait_until(has_changed_over, 300)
        application.tell(f"run {SMALL}")
        self.assertEqual(application.tell("rerun"), "cpu default")
        self.assertEqual(application.tell("refresh"), "plain exact")
        application.process.stdin.close()
        self.assertEqual(application.process.wait(120), 0)
        reader.join()
