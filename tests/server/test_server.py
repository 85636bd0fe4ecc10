"""The daemon over real sockets, and the library as its client."""

import http.client
import json
import socket
import threading
from urllib.parse import urlencode, urlsplit

from support import EXAMPLE, SMALL, ProgramTest


class Server(ProgramTest):
    def serve(self):
        self.daemon = self.start("serve", "--listen", "127.0.0.1:0")
        self.url = self.daemon.stdout.readline().split()[-1]
        self.connection = http.client.HTTPConnection(urlsplit(self.url).netloc, timeout=20)
        self.addCleanup(self.connection.close)

    def ask(self, path, method="GET", headers=None, **query):
        self.connection.request(
            method, path + ("?" + urlencode(query) if query else ""), headers=headers or {}
        )
        self.response = self.connection.getresponse()
        body = self.response.read()
        return self.response.status, json.loads(body) if body else None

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
        self.assertEqual(self.daemon.wait(timeout=5), 0)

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
            (404, "no route", "/v2", {}),
            (405, "only GET", "/v1/configs", {"method": "POST"}),
            (403, "Host", "/v1/devices", {"headers": {"Host": "elsewhere.example"}}),
            (431, "8 KiB", "/v1/configs", {"problem": "x" * 20000}),
        ):
            with self.subTest(part):
                answer, body = self.ask(path, **more)
                self.assertEqual((answer, body["status"]), (status, status))
                self.assertEqual(self.response.headers["Content-Type"], "application/problem+json")
                self.assertIn(part, body["detail"])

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

    def test_a_token_guards_it(self):
        self.assertIn(
            "CLSWEEP_TOKEN", self.run_program("serve", "--listen", "0.0.0.0:0", status=2)[1]
        )
        self.environment["CLSWEEP_TOKEN"] = "secret"
        self.serve()
        for token, status in (("secret", 200), ("secre", 401), ("secretsecret", 401)):
            self.assertEqual(
                self.ask("/v1/devices", headers={"Authorization": f"Bearer {token}"})[0], status
            )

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
