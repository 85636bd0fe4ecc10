"""The daemon as other programs see it. scripts/check-service installs them."""

import json
import shutil
import subprocess
from pathlib import Path

from support import BUILD, CLSWEEP, SMALL
from support.daemon import DaemonTest, export, free_port, trial_like, winner_like
from support.nginx import start_nginx

DEPLOY = Path(__file__).parents[2] / "deploy"
# A schema cannot say what a sound problem or config is, and a cancelled job is still shown.
UNFIT_CHECKS = "positive_data_acceptance,use_after_free"


class Tools(DaemonTest):
    def tool(self, *words, **options):
        done = subprocess.run(
            words, cwd=self.home, text=True, capture_output=True, timeout=900, **options
        )
        self.assertEqual(done.returncode, 0, done.stdout + done.stderr)
        return done.stdout + done.stderr

    def fill(self):
        device = self.json("devices")[0]
        for each in (device, self.foreign_device(target='a "far" \\ one')):
            result = self.look_up(each)
            self.ok("/v1/results", body=export([each], [winner_like(result)], [trial_like(result)]))
            self.miss(each, "gemm m=9 n=9 k=9")

    def test_the_api_keeps_to_its_description(self):
        self.environment["CLSWEEP_TOKEN"] = "secret"
        # So that the jobs it submits take no time from the test.
        self.misbehave("build-hang")
        self.serve()
        self.fill()
        self.ok(f"/v1/jobs/{self.submit()}", method="DELETE")
        settings = BUILD.parent / "tests/service/schemathesis.toml"
        words = [BUILD / "service-venv/bin/schemathesis", "--config-file", settings]
        words += ["run", f"{self.url}/openapi.json", "--header", "Authorization: Bearer secret"]
        words += ["--checks", "all", "--exclude-checks", UNFIT_CHECKS]
        words += ["--phases", "examples,coverage,fuzzing", "--max-examples", "25", "--seed", "1"]
        # The events of a job that has not ended never end either.
        self.tool(*words, "--exclude-operation-id", "jobEvents")
        for job in self.ok("/v1/jobs", limit=10000):
            self.ask(f"/v1/jobs/{job['id']}", method="DELETE")
        self.tool(*words, "--include-operation-id", "jobEvents")

    def test_prometheus_accepts_the_metrics(self):
        self.serve()
        self.fill()
        self.look_up(self.json("devices")[0])
        metrics = self.ok("/metrics")
        self.assertEqual(self.tool("promtool", "check", "metrics", input=metrics), "")
        self.assertIn('clsweep_lookups_total{match="exact"} 1\n', metrics)
        self.assertIn(r'clsweep_problems{target="a \"far\" \\ one",state="missed"} 1', metrics)

    def test_https_works_through_the_shipped_proxy(self):
        self.environment["CLSWEEP_TOKEN"] = "secret"
        self.serve_without_devices()
        self.tool(
            *("openssl", "req", "-x509", "-newkey", "rsa:2048", "-nodes", "-subj", "/CN=test"),
            *(
                "-addext",
                "subjectAltName=DNS:localhost",
                "-keyout",
                "key.pem",
                "-out",
                "certificate.pem",
            ),
        )
        port = free_port()
        site = (DEPLOY / "nginx.conf").read_text().replace("443", f"127.0.0.1:{port}")
        site = site.replace("/etc/clsweep", "..").replace("http://127.0.0.1:8737", self.url)
        start_nginx(self, site, port)
        result = self.best()
        trials = [trial_like(result, problem=f"gemm m=32 n=32 k={k}") for k in range(1, 6000)]
        (self.home / "all.json").write_text(json.dumps(export(self.json("devices"), [], trials)))
        counts = self.json("db", "import", "all.json")

        url = f"https://localhost:{port}"
        self.assertIn("self-signed", self.run_program("push", url, status=1)[1])
        self.environment["SSL_CERT_FILE"] = "certificate.pem"
        self.assertIn(
            "mismatch", self.run_program("push", f"https://127.0.0.1:{port}", status=1)[1]
        )
        self.assertEqual(self.json("push", url), counts)
        self.assertEqual(self.json("pull", url, "--db", "copy.db"), counts)
        self.miss(self.json("devices")[0], SMALL)
        self.assertEqual(self.json("sync", url, "--only", "plain", "--evals", 1)["tuned"], 1)

    def test_systemd_accepts_the_units(self):
        shutil.copy(DEPLOY / "clsweep-sync.timer", self.home)
        for unit in DEPLOY.glob("*.service"):
            (self.home / unit.name).write_text(
                unit.read_text().replace("ExecStart=clsweep", f'ExecStart="{CLSWEEP}"')
            )
        units = [f"./{unit.name}" for unit in self.home.glob("clsweep*")]
        self.assertEqual((len(units), self.tool("systemd-analyze", "verify", *units)), (3, ""))
