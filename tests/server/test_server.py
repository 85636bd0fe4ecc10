"""The daemon over real sockets, and the library as its client."""

import json
import socket
import threading
from urllib.parse import urlsplit

from support import EXAMPLE, SMALL
from support.daemon import DaemonTest, export, trial_like, winner_like


class Server(DaemonTest):
    def example(self):
        return self.run_program(32, 32, 32, program=EXAMPLE)[0]

    def test_it_serves_what_is_tuned_while_it_runs(self):
        self.serve()
        self.assertEqual(self.ask("/v1/health")[1]["status"], "ok")
        self.assertEqual(self.ask("/v1/health", "HEAD"), (200, None))
        self.assertEqual(self.ask("/v1/devices"), (200, self.json("devices")))
        self.assertEqual(self.ask("/v1/configs", device="pocl:0"), (200, []))
        tag = {"If-None-Match": self.response.headers["ETag"]}
        self.assertEqual(self.ask("/v1/configs", headers=tag), (304, None))

        tuned = self.tune("--only", "plain")
        for device in (tuned["device"], tuned["target"]):
            self.assertEqual(
                self.ask("/v1/configs", device=device, problem=SMALL), (200, self.best())
            )
        self.assertEqual(self.ask("/v1/configs", headers=tag), (200, [self.best()]))
        self.daemon.terminate()
        self.assertEqual(self.daemon.wait(timeout=30), 0)

    def test_it_needs_no_device_of_its_own(self):
        tuned = self.tune("--only", "plain")
        self.environment["OCL_ICD_VENDORS"] = str(self.vendors("none"))
        self.serve()
        self.assertEqual(
            self.ask("/v1/configs", device=tuned["target"], problem=SMALL)[1]["match"], "exact"
        )

    def test_errors_are_problem_documents(self):
        self.serve()
        for status, part, path, more in (
            (400, "'kk'", "/v1/configs", {"problem": "gemm m=1 n=1 kk=1"}),
            (400, "operation", "/v1/configs?problem=%ff%22", {}),
            (400, "malformed", "/v1/configs?problem=%zz", {}),
            (404, "'; --", "/v1/configs", {"device": "'; --"}),
            (400, "'limit'", "/v1/jobs", {"limit": 0}),
            (404, "no job", "/v1/jobs/7/events", {}),
            (404, "no route", "/v2", {}),
            (405, "only GET", "/v1/configs", {"method": "POST"}),
            (403, "Host", "/v1/devices", {"headers": {"Host": "elsewhere.example"}}),
            (431, "8 KiB", "/v1/configs", {"problem": "x" * 20000}),
        ):
            with self.subTest(part):
                self.refused(status, part, path, **more)

    def test_a_silent_or_rude_client_holds_up_no_other(self):
        self.serve()
        address = ("127.0.0.1", urlsplit(self.url).port)
        with socket.create_connection(address) as silent, socket.create_connection(address) as rude:
            silent.sendall(b"GET /v1/hea")
            rude.sendall(b"\x00\xff\r\n\r\n")
            self.assertIn(b" 400 ", rude.recv(1000))
            self.assertEqual(self.ask("/v1/health")[0], 200)
        self.assertIn(
            "cannot listen",
            self.run_program("serve", "--listen", urlsplit(self.url).netloc, status=1)[1],
        )

    def test_kept_answers_follow_every_change(self):
        self.serve()
        far = self.foreign_device()
        kin = self.foreign_device(target="kin")
        beside = "gemm m=40 n=32 k=32"

        def matches():
            listed = [r["time_us"] for r in self.ok("/v1/configs", device="far")]
            answers = (self.look_up(far), self.look_up(far, beside), self.look_up(kin))
            return [answer["match"] for answer in answers], listed

        self.assertEqual(matches(), (["default"] * 3, []))
        default = self.look_up(far)
        tag = {"If-None-Match": self.response.headers["ETag"]}
        self.assertEqual(self.ask("/v1/configs", headers=tag, device="far", problem=SMALL)[0], 304)
        other = winner_like(self.look_up(far, "gemm m=4096 n=4096 k=4096"), time_us=99)
        self.ok("/v1/results", body=export([far], [winner_like(default), other]))
        self.assertEqual(matches(), (["exact", "nearest", "related"], [10, 99]))
        self.ok("/v1/results", body=export([far], [winner_like(default, time_us=5)]))
        self.assertEqual((self.look_up(far)["time_us"], matches()[1]), (5, [5, 99]))
        self.assertEqual(len(self.ok("/v1/configs", device="far", contains="M=4096")), 1)

        # From another process.
        (self.home / "wrong.json").write_text(
            json.dumps(export([far], [], [trial_like(default, "wrong")]))
        )
        self.json("db", "import", "wrong.json")
        self.assertEqual(matches(), (["default"] * 3, [99]))
        self.assertNotEqual(self.look_up(far)["family"], default["family"])
        self.json("db", "prune", "--target", "far")
        self.refused(404, "no device", "/v1/configs", device="far", problem=SMALL)

    def test_a_small_cache_changes_no_answer(self):
        self.serve("--answer-cache", "8k")
        problems = [f"gemm m={m} n=8 k=8" for m in range(1, 30)] * 2
        served = [self.ok("/v1/configs", problem=problem) for problem in problems]
        self.assertEqual(served, self.json("best", *problems[:29]) * 2)

    def test_it_does_not_acknowledge_what_it_cannot_keep(self):
        self.serve()
        far = self.foreign_device()
        self.database.unlink()
        self.refused(503, "removed", "/v1/results", body=export([far]))

    def test_the_library_asks_it_and_remembers_the_answer(self):
        self.tune("--only", "plain")
        self.environment["CLSWEEP_TOKEN"] = "secret"
        self.serve()
        self.environment["CLSWEEP_DB"] = "none.db"
        self.assertIn("match default", self.example())
        self.environment["CLSWEEP_SERVER"] = self.url
        self.assertIn("family plain, match exact", self.example())
        self.daemon.kill()
        self.daemon.wait()
        self.assertIn("family plain, match exact", self.example())

    def test_a_server_that_is_silent_or_talks_nonsense_costs_only_speed(self):
        unknown = {**self.best(), "match": "exact"}
        unknown["config"]["ROWS"] = 1000000
        del self.environment["CLSWEEP_SERVER_TIMEOUT_MS"]

        def answer(listener, reply):
            with listener.accept()[0] as client:
                client.recv(9999)
                client.sendall(reply)
                client.recv(1)

        replies = [b"", b"\xff" * 99] + [
            f"HTTP/1.1 200 OK\r\nContent-Length: {len(body)}\r\n\r\n{body}".encode()
            for body in ("[1]", json.dumps(unknown))
        ]
        for reply in replies:
            with self.subTest(reply[:50]), socket.create_server(("127.0.0.1", 0)) as listener:
                thread = threading.Thread(target=answer, args=(listener, reply), daemon=True)
                thread.start()
                self.environment["CLSWEEP_SERVER"] = f"http://127.0.0.1:{listener.getsockname()[1]}"
                self.assertIn("match default", self.example())
                thread.join(5)
                self.assertFalse(thread.is_alive())
