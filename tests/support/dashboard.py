"""Made-up results with known times, for the dashboard's routes and pages."""

from urllib.parse import urlencode

from support import SMALL
from support.daemon import DaemonTest, export, trial_like, winner_like

MARKUP = "</script><img src=x onerror=alert(1)>"
RANGE = "gemm m=1..64 n=48 k=48"
STALE = "gemm m=32 n=32 k=33"
MISSED = "gemm m=48 n=32 k=32"
DAY = 86400


def choices_of(result):
    """By family, each as a result of its own."""
    return {each["family"]: {**result, **each} for each in [result, *result["alternatives"]]}


def address(page, **query):
    return f"#/{page}?{urlencode(query)}"


class DashboardTest(DaemonTest):
    def report(self, name, /, **query):
        return self.ok(f"/v1/reports/{name}", **query)

    def store_gain(self, device, problem, default_us, tuned_us, **changes):
        """The last resort wins, which is plain or naive, and the default has only a trial."""
        default = self.look_up(device, problem)
        self.assertEqual(default["match"], "default")
        plain = {**default, **default["alternatives"][-1]}
        trials = [
            trial_like(default, time_us=default_us, at=DAY),
            trial_like(plain, time_us=1.1 * tuned_us, at=DAY + 1),
        ]
        return [winner_like(plain, time_us=tuned_us, **changes)], trials

    def fill(self):
        """This machine's device gets something for every page. Its older driver gets a winner."""
        self.device = device = self.json("devices")[0]
        self.target = device["target"]
        old = self.foreign_device(driver=f"1.0 {MARKUP}")
        self.layers = [row["problem"] for row in self.report("workload", name="mnist")["problems"]]
        # Every look-up comes before the first winner, so that it gives the default.
        gains = [
            self.store_gain(device, self.layers[0], 900, 300),
            self.store_gain(device, self.layers[2], 3100, 1700),
            self.store_gain(device, SMALL, 40, 10),
            self.store_gain(device, "gemm m=1 n=48 k=48", 4, 2),
            self.store_gain(device, "gemm m=8 n=48 k=48", 12, 8),
            self.store_gain(device, "gemm m=64 n=48 k=48", 64, 32),
            self.store_gain(old, SMALL, 40, 20, at=DAY),
        ]
        winners = [winner for own, _ in gains for winner in own]
        trials = [trial for _, own in gains for trial in own]
        small = choices_of(self.look_up(device))
        winners.append(winner_like(small["plain"], problem=STALE, family_hash="old"))
        failure = {"at": DAY + 2, "message": f"{MARKUP} is undeclared\nand a second line"}
        trials.append(trial_like(small["tiled"], "build_failed", **failure))
        largest = choices_of(self.look_up(device, "gemm m=64 n=48 k=48"))
        parts = [
            {**largest[family], "range": RANGE.replace("1..64", sizes)}
            for family, sizes in (("plain", "1..4"), ("cpu", "5..32"), ("cpu", "33..64"))
        ]
        tuned = {"target": self.target, "range": RANGE, "parts": parts, "host": "test", "at": DAY}
        self.ok("/v1/results", body=export([device, old], winners, trials, ranges=[tuned]))
        self.miss(device, MISSED, calls=1200)

    def add_results(self, count):
        """Copies of SMALL's winner for so many more shapes, all tuned before it."""
        self.query(
            "WITH RECURSIVE counter(i) AS (SELECT 0 UNION SELECT i + 1 FROM counter WHERE i < ?) "
            "INSERT INTO winners SELECT target, printf('gemm m=%d n=%d k=%d', 100 + i % 50 * 8, "
            "100 + i / 50 % 50 * 8, 100 + i / 2500 * 8), family, family_hash, config, host, ? + i, "
            "time_us, spread, timer, kind, general FROM counter, winners "
            "WHERE target = ? AND problem = ?",
            *(count - 1, DAY, self.target, SMALL),
        )

    def add_trials(self, count):
        """Of SMALL, after those that it has. Their times lie between 20 and 117 µs."""
        self.query(
            "WITH RECURSIVE counter(i) AS (SELECT 1 UNION SELECT i + 1 FROM counter WHERE i < ?) "
            "INSERT INTO trials SELECT target, problem, family, family_hash, "
            "json_set(config, '$.TRIAL', i), host, ? + i, 20 + i * 31 % 97, spread, timer, "
            "iif(i % 50, 'ok', 'timeout'), 0, 1, '' FROM counter, winners "
            "WHERE target = ? AND problem = ?",
            *(count, 2 * DAY, self.target, SMALL),
        )
