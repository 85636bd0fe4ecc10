"""The dashboard in Chromium."""

import http.server
import threading

from selenium.webdriver.common.by import By
from support import SMALL
from support.browser import BrowserTest
from support.daemon import DaemonTest, export, winner_like

MARKUP = "<img src=x onerror=alert(1)> GPU"


class Dashboard(DaemonTest, BrowserTest):
    def wait_for(self, selector, part):
        self.wait_until(lambda: any(part in text for text in self.texts(selector)))

    def enter(self, selector, text):
        self.find(selector).clear()
        self.find(selector).send_keys(text)

    def test_a_team_uses_it(self):
        self.environment["CLSWEEP_TOKEN"] = "secret"
        self.serve("--only", "plain")
        far = self.foreign_device(name=MARKUP)
        winner = winner_like(self.look_up(far), at=86400)
        stale = {**winner, "problem": "gemm m=32 n=32 k=33", "family_hash": "old"}
        self.ok("/v1/results", body=export([far], [winner, stale]))
        self.miss(self.json("devices")[0], "gemm m=48 n=32 k=32", calls=1200)
        self.miss(far, "conv n=8 c=64 h=56 w=56 k=64 r=3 s=3 pad=1", calls=40)

        self.browser.get(self.url)
        for token, selector, part in (
            ("", "#trouble", "needed"),
            ("wrong", "#trouble", "wrong"),
            ("secret", "#targets tr", MARKUP),
        ):
            if token:
                self.enter("#sign-in input", token + "\n")
            self.wait_for(selector, part)
        self.assertEqual(self.texts("#targets tr:nth-child(2) td")[2:6], ["50%", "1", "1", "1"])
        self.assertEqual(self.texts("main img"), [])
        self.wait_for("#misses tr", "1,200")

        self.enter("#sweep textarea", "gemm m=1 n=1 kk=1")
        self.find("#sweep button").click()
        self.wait_for("#sweep output", "unknown key 'kk'")
        self.assertTrue(all(" 401 " in error or " 400 " in error for error in self.errors()))
        self.enter("#sweep textarea", f"# mine\n{SMALL}\n\n")
        self.find("#sweep button").click()
        self.wait_for("#jobs tr", "done")
        self.find("#misses button").click()
        self.wait_for("#configs tr", "m=48")
        self.enter("#filter input", "m=32")
        self.wait_until(lambda: self.texts("#configs td:first-child") == [SMALL])

        self.find("#compare button").click()
        self.wait_until(lambda: self.texts("#report iframe"))
        self.browser.switch_to.frame(self.find("#report iframe"))
        self.wait_for("body", SMALL)
        self.assertEqual(self.browser.execute_script("return origin"), "null")
        self.browser.switch_to.default_content()

        colours = set()
        for scheme in ("light", "dark"):
            self.use_scheme(scheme)
            colours.add(self.find("body").value_of_css_property("background-color"))
            self.screenshot(f"dashboard-{scheme}")
        self.assertEqual(len(colours), 2)
        self.assertEqual([url for url in self.requests() if not url.startswith(self.url)], [])
        self.assertEqual(self.errors(), [])
        self.kill_daemon()
        self.wait_for("#trouble", "does not answer")

    def test_a_running_job_is_live_and_can_be_cancelled(self):
        self.misbehave("build-hang")
        self.serve()
        self.browser.get(self.url)
        self.wait_for("#jobs td", "No jobs yet")
        job = self.submit()
        self.wait_for("#jobs tr", "running")
        first = self.texts("#jobs tbody tr")
        self.wait_until(lambda: self.texts("#jobs tbody tr") != first)
        self.browser.find_element(By.XPATH, "//button[.='Cancel']").click()
        self.wait_for("#jobs tr", "cancelled")
        self.assertEqual(self.state(job), "cancelled")

    def test_a_page_from_another_origin_gets_nothing(self):
        self.serve()
        site = self.enterContext(
            http.server.ThreadingHTTPServer(("127.0.0.1", 0), http.server.BaseHTTPRequestHandler)
        )
        threading.Thread(target=site.serve_forever, daemon=True).start()
        self.addCleanup(site.shutdown)
        script = """
            const [url, body, done] = arguments, method = "POST";
            const headers = {"Content-Type": "application/json"};
            Promise.allSettled([
                fetch(url + "/v1/devices"),
                fetch(url + "/v1/jobs", {method, body, headers}),
                fetch(url + "/v1/jobs", {method, body, mode: "no-cors"}),
            ]).then(all => done(all.map(each => each.value?.status ?? 0)));
        """
        job = f'{{"problems": ["{SMALL}"], "only": ["plain"]}}'
        self.browser.get(f"http://127.0.0.1:{site.server_port}")
        self.assertEqual(self.browser.execute_async_script(script, self.url, job), [0, 0, 0])
        self.assertEqual(self.ok("/v1/jobs"), [])
        # The same calls do work from the daemon's own page.
        self.browser.get(self.url)
        self.assertEqual(self.browser.execute_async_script(script, self.url, job), [200, 202, 415])
