"""The figures of docs/http.md."""

import contextlib
import http.client
import itertools
import json
import random
import re
import sqlite3
import statistics
import subprocess
import threading
import time
from pathlib import Path
from urllib.parse import urlencode

from support.daemon import DaemonTest, export, free_port, trial_like, winner_like
from support.nginx import start_nginx

SHAPES, TRIALS_A_SHAPE, ROUNDS = 10_000, 100, 5
IN_A_CIRCLE = """
local all, place = {}, 0
function init(arguments)
  for url in io.lines(arguments[1]) do all[#all + 1] = wrk.format(nil, url) end
end
function request()
  place = place % #all + 1
  return all[place]
end
"""


def random_shapes(count):
    """All different, with sizes spread evenly over the doublings from 16 to 4096."""
    generator, shapes = random.Random(1), {}
    while len(shapes) < count:
        m, n, k = (int(2 ** generator.uniform(4, 12)) for _ in range(3))
        shapes[f"gemm m={m} n={n} k={k}"] = None
    return list(shapes)


class Daemon(DaemonTest):
    def fill(self):
        """Each shape gets a winner of each family, and trials of which one in fifty failed."""
        shapes = random_shapes(2 * SHAPES)
        self.tuned, self.untuned = shapes[:SHAPES], shapes[SHAPES:]
        (self.home / "shapes").write_text("\n".join(self.tuned))
        self.device, generator = self.json("devices")[0], random.Random(2)
        results = self.json("best", "--workload", "shapes")
        winners = [
            winner_like({**result, **choice}, time_us=10 * (1 + place * generator.random()))
            for result in results
            for place, choice in enumerate([result, *result["alternatives"]])
        ]
        (self.home / "winners.json").write_text(json.dumps(export([self.device], winners)))
        self.json("db", "import", "winners.json")
        self.query(
            "WITH RECURSIVE counter(i) AS (SELECT 1 UNION SELECT i + 1 FROM counter WHERE i < ?) "
            "INSERT INTO trials SELECT target, problem, family, family_hash, "
            "json_set(config, '$.TRIAL', i), host, at, time_us + i, spread, timer, "
            "iif(i % 50, 'ok', 'crashed'), 0, 1, '' "
            "FROM (SELECT * FROM winners GROUP BY problem) CROSS JOIN counter",
            TRIALS_A_SHAPE,
        )
        print(f"\n{self.count('1')} trials and {len(winners)} winners")
        (self.home / "circle.lua").write_text(IN_A_CIRCLE)
        for name, problems in (("exact", self.tuned), ("nearest", self.untuned)):
            (self.home / name).write_text("\n".join(map(self.path, problems)))

    def path(self, problem):
        return "/v1/configs?" + urlencode({"device": self.device["target"], "problem": problem})

    def wrk(self, url, urls=None, connections=32, seconds=1):
        words = ["wrk", "--latency", "-t1", f"-c{connections}", f"-d{seconds}s"]
        words += ["-s", "circle.lua", url, "--", urls] if urls else [url]
        output = subprocess.check_output(words, cwd=self.home, text=True)
        self.assertNotRegex(output, "Non-2xx|Socket errors")
        return output

    def rate(self, *arguments, **options):
        return float(re.search(r"Requests/sec: *(\S+)", self.wrk(*arguments, **options))[1])

    def memory(self):
        status = Path(f"/proc/{self.daemon.pid}/status").read_text()
        return int(re.search(r"VmHWM:\s*(\d+)", status)[1]) * 1024 / 1e6

    def test_speed_and_memory(self):
        self.fill()
        self.serve("--answer-cache", "1k")
        forgetful = self.url
        self.serve()
        matches = {self.look_up(self.device, shape)["match"] for shape in self.untuned[:200]}
        self.assertEqual(matches, {"nearest"})
        exact, nearest = self.path(self.tuned[0]), self.path(self.untuned[0])
        with contextlib.closing(self.connect()) as connection:
            connection.request("GET", exact)
            body = connection.getresponse().read().decode()
        self.assertIn('"match":"exact"', body)
        port = free_port()
        site = f"listen 127.0.0.1:{port}; default_type application/json; return 200 '{body}';"
        start_nginx(self, f"server {{ {site} }}", port)
        nginx, for_exact = f"http://127.0.0.1:{port}", self.url

        self.rate(self.url, "exact", seconds=6)
        self.rate(self.url, "exact", connections=1000)
        print(f"peak with 1,000 connections, exact: {self.memory():.1f} MB")
        self.serve()
        self.rate(self.url, "nearest", seconds=8)
        self.rate(self.url, "nearest", connections=1000)
        print(f"peak with 1,000 connections, nearest: {self.memory():.1f} MB")

        cases = {
            "one, nginx": (nginx + exact,),
            "one, exact": (for_exact + exact,),
            "one, nearest": (self.url + nearest,),
            "all, nginx": (nginx, "exact"),
            "all, exact": (for_exact, "exact"),
            "all, nearest": (self.url, "nearest"),
            "first time, exact": (forgetful, "exact"),
            "first time, nearest": (forgetful, "nearest"),
        }
        rounds = [{name: self.rate(*case) for name, case in cases.items()} for _ in range(ROUNDS)]
        for before, name in zip([None, *cases], cases, strict=False):
            line = f"{name:20} {statistics.median(r[name] for r in rounds):8.0f}/s"
            if before and before.split(",")[0] == name.split(",")[0]:
                line += (
                    f"  {statistics.median(r[name] / r[before] for r in rounds):.2f} of the above"
                )
            print(line)

    def test_latency_during_a_sweep(self):
        self.fill()
        self.serve()
        self.wrk(self.url, "exact", seconds=6)
        for state in ("idle", "during a sweep"):
            output = self.wrk(self.url, "exact", connections=1, seconds=10)
            print(state, *re.findall(r"(?:50|99)% +\S+|Requests/sec.*", output))
            job = self.submit("gemm m=256 n=256 k=256", only=None)
            self.wait_until(
                lambda job=job: self.state(job) == "queued"
                or self.ok(f"/v1/jobs/{job}")["evaluated"]
            )

    def test_pushes_across_kill_9(self):
        self.serve_without_devices()
        far = self.foreign_device()
        result, numbers, acknowledged = self.look_up(far), itertools.count(1), []

        def push_until_killed(first_is_done):
            with (
                contextlib.suppress(OSError, http.client.HTTPException),
                contextlib.closing(self.connect()) as connection,
            ):
                for number in numbers:
                    shape = {**result, "problem": f"gemm m=32 n=32 k={number}"}
                    body = json.dumps(export([far], [winner_like(shape)], [trial_like(shape)]))
                    connection.request(
                        "POST", "/v1/results", body, {"Content-Type": "application/json"}
                    )
                    response = connection.getresponse()
                    if response.read() and response.status == 200:
                        acknowledged.append(shape["problem"])
                        first_is_done.set()

        for _ in range(100):
            first_is_done = threading.Event()
            threads = [
                threading.Thread(target=push_until_killed, args=[first_is_done]) for _ in range(4)
            ]
            for thread in threads:
                thread.start()
            self.assertTrue(first_is_done.wait(60))
            time.sleep(random.uniform(0, 0.1))
            self.kill_daemon()
            for thread in threads:
                thread.join()
            self.serve_without_devices()
        with contextlib.closing(sqlite3.connect(self.home / "central.db")) as database:
            kept = database.execute(
                "SELECT problem FROM winners JOIN trials USING (target, problem)"
            )
            lost = set(acknowledged) - {problem for (problem,) in kept}
            self.assertEqual(database.execute("PRAGMA integrity_check").fetchall(), [("ok",)])
        print(f"\n{len(lost)} of {len(acknowledged)} acknowledged pushes lost in 100 rounds")
