"""Starts daemons on loopback and speaks to them."""

import contextlib
import http.client
import json
import socket
import time
from urllib.parse import urlencode, urlsplit

from support import SMALL, ProgramTest


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as listener:
        return listener.getsockname()[1]


def export(devices, winners=(), trials=(), **more):
    lists = {"targets": list(devices), "winners": list(winners), "trials": list(trials)}
    return {"format": "clsweep-export", "version": 1, **lists, **more}


def winner_like(result, **changes):
    """A made-up winner with the config of a result."""
    return {
        **{key: result[key] for key in ("target", "problem", "family", "family_hash", "config")},
        **{"host": "test", "at": int(time.time()), "kind": "gemm f32", "general": True},
        **{"time_us": 10.0, "spread": 0.0, "timer": "host"},
        **changes,
    }


def trial_like(result, outcome="ok", **changes):
    own = {"outcome": outcome, "checked": True, "attempts": 1, "message": ""}
    return winner_like(result, **{**own, **changes})


class DaemonTest(ProgramTest):
    def serve(self, *words, **options):
        self.daemon = self.start("serve", "--listen", "127.0.0.1:0", *words, **options)
        line = self.daemon.stdout.readline()
        self.assertTrue(line, line or self.daemon.stderr.read())
        self.url = line.split()[-1]
        self.address = ("127.0.0.1", urlsplit(self.url).port)

    def serve_without_devices(self, *words):
        """With a database of its own, as on another machine."""
        own = self.environment
        self.environment = {**own, "OCL_ICD_VENDORS": str(self.home / "no-vendors")}
        (self.home / "no-vendors").mkdir(exist_ok=True)
        self.serve("--db", "central.db", *words)
        self.environment = own

    def kill_daemon(self):
        self.daemon.kill()
        self.daemon.wait()

    def connect(self):
        return http.client.HTTPConnection(*self.address, timeout=60)

    def ask(self, path, method=None, headers=None, body=None, **query):
        """The status and the body, which is parsed if it is JSON. A body makes it a POST."""
        usual = {} if body is None else {"Content-Type": "application/json"}
        if token := self.environment.get("CLSWEEP_TOKEN"):
            usual["Authorization"] = f"Bearer {token}"
        with contextlib.closing(self.connect()) as connection:
            connection.request(
                method or ("GET" if body is None else "POST"),
                path + ("?" + urlencode(query) if query else ""),
                json.dumps(body) if isinstance(body, dict) else body,
                {**usual, **(headers or {})},
            )
            self.response = connection.getresponse()
            text = self.response.read().decode()
        is_json = text and "json" in self.response.headers["Content-Type"]
        return self.response.status, json.loads(text) if is_json else text or None

    def ok(self, path, **more):
        status, body = self.ask(path, **more)
        self.assertIn(status, (200, 202), body)
        return body

    def refused(self, status, part, path, **more):
        answer, body = self.ask(path, **more)
        self.assertEqual((answer, body.get("status")), (status, status), body)
        self.assertEqual(self.response.headers["Content-Type"], "application/problem+json")
        self.assertIn(part, body["detail"])

    def submit(self, *problems, **fields):
        """The id of a job for the plain family, which has one program and four configs."""
        job = {"problems": problems or [SMALL], "only": ["plain"], "budget": "10m", **fields}
        return self.ok("/v1/jobs", body=job)["id"]

    def state(self, job):
        return self.ok(f"/v1/jobs/{job}")["state"]

    def finished(self, job):
        self.wait_until(lambda: self.state(job) not in ("queued", "running"), 300)
        return self.ok(f"/v1/jobs/{job}")

    def miss(self, device, *problems, calls=1):
        misses = [{"problem": problem, "calls": calls} for problem in problems]
        return self.ok("/v1/misses", body={"device": device, "misses": misses})

    def foreign_device(self, **changes):
        """Makes the daemon know another machine's device, like this one's."""
        device = {**self.json("devices")[0], "id": "far", "target": "far", **changes}
        self.ok("/v1/results", body=export([device]))
        return device

    def look_up(self, device, problem=SMALL):
        return self.ok("/v1/configs", device=device["target"], problem=problem)
