"""Measures tune itself: a very long workload, and the speed-up that it reports under load."""

import json
import os
import random
import signal
import statistics
import subprocess
import sys
import tempfile
import threading
import time
from pathlib import Path

BUILD = Path(os.environ.get("CLSWEEP_BUILD", Path(__file__).parents[2] / "build"))
CLSWEEP = BUILD / "bin/clsweep"


def run_json(*words):
    return json.loads(
        subprocess.check_output([CLSWEEP, *map(str, words), "--json"], stderr=subprocess.DEVNULL)
    )


def long_workload(folder):
    draw = random.Random(1)
    lines = (
        f"gemm m={1 + i % 500} n={1 + i // 500} k={draw.randint(1, 512)}\n" for i in range(100_000)
    )
    (folder / "long.txt").write_text("".join(lines))
    for name, budget, interrupt_at in (("budget", "3s", None), ("Ctrl-C", "10m", 5)):
        for form in ((), ("--json",)):
            words = [
                "tune",
                "--workload",
                folder / "long.txt",
                "--budget",
                budget,
                "--db",
                folder / "long.db",
                *form,
            ]
            sweep = subprocess.Popen(
                [CLSWEEP, *words], stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL
            )
            due = time.monotonic() + (interrupt_at or 3)
            peak = 0
            while sweep.poll() is None:
                if interrupt_at and time.monotonic() > due:
                    sweep.send_signal(signal.SIGINT)
                status = (
                    Path(f"/proc/{sweep.pid}/status").read_text().partition("VmHWM:")[2].split()
                )
                peak = int(status[0]) if status else peak
                time.sleep(0.01)
            late = time.monotonic() - due
            print("100,000 problems", *form, f"{peak / 1024:.0f} MB, {late:.2f} s after {name}")


def come_and_go(stop, draw):
    """Keeps every core busy twice over, for a second or so at a time."""
    while not stop.wait(draw.uniform(0.2, 1.5)):
        busy = [
            subprocess.Popen(["sh", "-c", "while :; do :; done"]) for _ in range(2 * os.cpu_count())
        ]
        stop.wait(draw.uniform(0.2, 1.5))
        for process in busy:
            process.kill()
            process.wait()


def reported_gain(folder):
    problems = (
        "gemm m=256 n=256 k=256",
        "gemm m=24 n=1000 k=300 tb=1",
        "conv n=1 c=16 h=56 w=56 k=24 r=3 s=3",
        "gemm m=700 n=20 k=900 ta=1",
    )
    for seed, problem in enumerate(problems):
        database = folder / f"{seed}.db"
        stop = threading.Event()
        load = threading.Thread(target=come_and_go, args=(stop, random.Random(seed)))
        load.start()
        try:
            (tuned,) = run_json("tune", problem, "--budget", "30s", "--db", database)
        finally:
            stop.set()
            load.join()

        def time_us(db, problem=problem):
            return run_json("bench", problem, "--db", db, "--benchmark_min_time=0.2")[0]["time_us"]

        truth = statistics.median(time_us(folder / "none.db") / time_us(database) for _ in range(5))
        said = tuned["default_time_us"] / tuned["time_us"]
        print(
            f"{problem}: said {said:.2f}, afterwards {truth:.2f}, {said / truth - 1:+.0%}",
            flush=True,
        )


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as name:
        for part in sys.argv[1:] or ["long", "gain"]:
            {"long": long_workload, "gain": reported_gain}[part](Path(name))
