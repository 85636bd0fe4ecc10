"""Who may use the daemon, and its limits."""

import contextlib
import json
import select
import socket

from support import SMALL
from support.daemon import DaemonTest, export

CLAIM = {"target": "none"}
NO_TOKEN = {"Authorization": ""}
WRITES = [("POST", f"/v1/{path}") for path in ("jobs", "results", "misses", "misses/claim")] + [
    ("DELETE", "/v1/jobs/1")
]


class Access(DaemonTest):
    def test_a_token_guards_all_but_the_dashboards_files(self):
        errors = self.run_program("serve", "--listen", "0.0.0.0:0", status=2)[1]
        self.assertIn("CLSWEEP_TOKEN", errors)
        self.environment["CLSWEEP_TOKEN"] = "secret"
        self.serve()
        self.ok("/v1/configs", problem=SMALL)
        for token in ("secre", "secretsecret", ""):
            wrong = {"Authorization": f"Bearer {token}"}
            self.refused(401, "Bearer", "/v1/configs", headers=wrong, problem=SMALL)
        for path, methods in self.ok("/openapi.json")["paths"].items():
            for method in methods.keys() - {"parameters"}:
                status = self.ask(path.replace("{id}", "1"), method.upper(), NO_TOKEN)[0]
                self.assertEqual(status, 200 if path == "/" else 401, path)

    def test_reads_can_be_opened_but_only_under_known_names(self):
        self.environment["CLSWEEP_TOKEN"] = "secret"
        self.serve("--open-reads", "--host-name", "Tuner.example")
        for host in ("localhost", "tuner.example:80", "192.0.2.1"):
            self.ok("/v1/devices", headers={**NO_TOKEN, "Host": host})
        self.refused(
            403, "--host-name", "/v1/devices", headers={**NO_TOKEN, "Host": "other.example"}
        )
        self.ok("/v1/devices", headers={"Host": "other.example"})
        for method, path in WRITES:
            self.refused(401, "Bearer", path, method=method, headers=NO_TOKEN, body={})

    def test_other_origins_and_forms_are_refused(self):
        self.serve()
        for origin in ("http://other.example", "null", "http://127.0.0.1:1"):
            for method, path in [*WRITES, ("GET", "/v1/devices"), ("OPTIONS", "/v1/jobs")]:
                self.refused(403, "origin", path, method=method, headers={"Origin": origin})
        self.refused(403, "origin", "/v1/jobs", body={}, headers={"Sec-Fetch-Site": "cross-site"})
        self.refused(
            415, "application/json", "/v1/jobs", body={}, headers={"Content-Type": "text/plain"}
        )
        own = {"Origin": self.url, "Content-Type": "Application/JSON; charset=utf-8"}
        self.ok("/v1/misses/claim", body=CLAIM, headers=own)

    def test_an_absolute_target_counts_in_the_place_of_the_host_header(self):
        self.serve()
        elsewhere, here = {"Host": "other.example"}, {"Host": "localhost"}
        self.assertEqual(self.ok(f"{self.url}/v1/jobs", headers=elsewhere, limit=1), [])
        self.refused(400, "'limit'", f"{self.url}/v1/jobs", limit=0)
        self.assertEqual(self.ok("HTTP://localhost", headers=here), self.ok("/"))
        self.refused(403, "Host", "http://other.example/v1/health", headers=here)
        for start in ("ftp://localhost", "http://", "http://user@localhost"):
            self.refused(400, "malformed", f"{start}/v1/health", headers=here)


class Limits(DaemonTest):
    def socket(self):
        return self.enterContext(socket.create_connection(self.address, timeout=60))

    @staticmethod
    def post(path, length, more=""):
        head = f"POST {path} HTTP/1.1\r\nContent-Type: application/json\r\n"
        return f"{head}Content-Length: {length}\r\n{more}\r\n".encode()

    def test_bodies_are_limited_in_size_and_depth(self):
        self.serve()
        for path, size in (("/v1/jobs", 1 << 20), ("/v1/results", 16 << 20)):
            client = self.socket()
            client.sendall(self.post(path, size + 1))
            self.assertIn(b" 413 ", client.recv(1000))
            self.refused(400, "JSON", path, body=b" " * size)
        self.refused(413, "1024 KiB", "/v1/jobs", body=iter([b" " * 65536] * 17))
        self.refused(400, "too deep", "/v1/results", body=b"[" * 100000)

    def test_headers_and_the_lines_between_chunks_are_limited(self):
        self.serve()

        def head(size):
            return b"GET /v1/health HTTP/1.1\r\nA: ".ljust(size - 4, b"a") + b"\r\n\r\n"

        chunked = (
            b"POST /v1/jobs HTTP/1.1\r\nContent-Type: application/json\r\n"
            b"Transfer-Encoding: chunked\r\n\r\n"
        )
        for status, request in (
            (200, head(8192)),
            (431, head(8193)),
            (431, chunked + b"1;" + b"a" * 9000),
            (431, chunked + b"0\r\n" + b"A: a\r\n" * 2000),
            (400, chunked + b"x\r\n"),
        ):
            with self.subTest(request[-20:], status=status):
                client = self.socket()
                client.sendall(request)
                self.assertIn(b" %d " % status, client.makefile("rb").readline())

    def test_waiting_bodies_share_one_limit(self):
        self.serve()
        clients = [self.socket() for _ in range(5)]
        for client in clients:
            client.sendall(self.post("/v1/results", 16 << 20) + b" " * (15 << 20))
        self.wait_until(lambda: "clsweep_http_refusals_total 1\n" in self.ok("/metrics"))
        for client in clients:
            client.close()
        self.wait_until(lambda: self.ask("/v1/results", body=b" " * (15 << 20))[0] == 400)

    def test_chunks_continuation_and_pipelines_work(self):
        self.serve()
        body = json.dumps(CLAIM).encode()
        self.assertEqual(self.ok("/v1/misses/claim", body=iter([body[:5], body[5:]])), [])
        client = self.socket()
        client.sendall(self.post("/v1/misses/claim", len(body), "Expect: 100-continue\r\n"))
        self.assertIn(b" 100 ", client.recv(1000))
        reads = b"GET /v1/health HTTP/1.1\r\n\r\nGET /openapi.json HTTP/1.1\r\n\r\n" * 200
        client.sendall(body + reads + b"GET /v1/health HTTP/1.0\r\n\r\n")
        self.assertEqual(client.makefile("rb").read().count(b"HTTP/1.1 200 OK"), 402)

    def test_connections_are_limited_in_number_and_idle_time(self):
        self.serve("--max-connections", 3)
        held = [self.socket() for _ in range(3)]
        self.refused(503, "3 connections", "/v1/health")
        for client in held:
            client.close()
        self.wait_until(lambda: self.ask("/v1/health")[0] == 200)

        self.serve("--idle-timeout", "300ms")
        for start in (b"", b"GET /v1/he", self.post("/v1/jobs", 10) + b"{"):
            client = self.socket()
            client.sendall(start)
            with contextlib.suppress(ConnectionResetError):
                self.assertEqual(client.recv(1), b"")

    def test_headers_that_trickle_in_get_no_more_time(self):
        self.serve("--idle-timeout", "300ms")
        client = self.socket()
        client.sendall(b"GET /")
        # Reaching the limit on size would take minutes, and would bring an answer.
        with contextlib.suppress(ConnectionError):
            while not select.select([client], [], [], 0.05)[0]:
                client.sendall(b"a")
            self.assertEqual(client.recv(1), b"")

    def test_a_client_that_stops_reading_is_dropped(self):
        self.serve("--idle-timeout", "300ms")
        client = self.socket()
        with self.assertRaises(ConnectionError):
            while True:
                client.sendall(b"GET /openapi.json HTTP/1.1\r\n\r\n" * 1000)

    def test_misses_and_targets_are_limited(self):
        self.serve()
        far = self.foreign_device()
        for k in range(1, 11):
            self.miss(far, *(f"gemm m={m} n=1 k={k}" for m in range(1, 1001)))
        self.refused(
            503,
            "10000 stored misses",
            "/v1/misses",
            body={"device": far, "misses": [{"problem": SMALL}]},
        )
        self.miss(far, "gemm m=1 n=1 k=1", calls=2**63 - 1)
        self.assertEqual(self.ok("/v1/misses", limit=1)[0]["calls"], 2**53)
        many = export({**far, "target": f"t{i}"} for i in range(1000))
        self.refused(503, "1000 targets", "/v1/results", body=many)
