"""The dashboard in Chromium, from a daemon and as a saved file."""

import http.server
import threading

from selenium.webdriver import ActionChains, Keys
from selenium.webdriver.common.by import By
from support import SMALL
from support.browser import BrowserTest
from support.dashboard import MARKUP, MISSED, RANGE, STALE, DashboardTest, address

AREA = "conv n=1..8 c=8 h=8..64 w=8..64 k=8 r=3 s=3"
PHONE = 360


class Dashboard(DashboardTest, BrowserTest):
    def visit(self, base, page, title, **query):
        self.browser.get("about:blank")
        self.browser.get(base + address(page, **query))
        self.wait_for("h1", title)

    def follow(self, text, title):
        self.browser.find_element(By.LINK_TEXT, text).click()
        self.wait_for("h1", title)

    def rows(self, table):
        return [row.split() for row in self.texts(f"table[aria-label='{table}'] tbody tr")]

    def centres(self, selector):
        boxes = [mark.rect for mark in self.browser.find_elements(By.CSS_SELECTOR, selector)]
        return [{"x": b["x"] + b["width"] / 2, "y": b["y"] + b["height"] / 2} for b in boxes]

    def press(self, label):
        self.find(f"button[aria-label^='{label}']").click()

    def tab_to(self, text):
        for _ in range(40):
            ActionChains(self.browser).send_keys(Keys.TAB).perform()
            if self.browser.switch_to.active_element.text == text:
                return
        self.fail(f"the keyboard does not reach {text}")

    def type(self, keys):
        ActionChains(self.browser).send_keys(keys).perform()

    def pages(self):
        """Each with the title that it should get, and its parameters."""
        own = {"target": self.target}
        return {
            "opening": ("", "Devices", {}),
            "device": ("device", self.device["name"], own),
            "workload": ("workload", "mnist", {**own, "name": "mnist"}),
            "results": ("results", "Results", {**own, "contains": "k=48"}),
            "problem": ("problem", SMALL, {**own, "problem": SMALL}),
            "untuned": ("problem", "conv", {**own, "problem": self.layers[1]}),
            "due": ("problem", STALE, {**own, "problem": STALE}),
            "range": ("problem", RANGE, {**own, "problem": RANGE}),
            "area": ("problem", AREA, {**own, "problem": AREA, "axis": "h"}),
            "jobs": ("jobs", "Jobs", {}),
            "compare": ("compare", "Compare", {"first": self.target, "second": "far"}),
        }

    def check_every_page(self, base):
        self.visit(base, "", "Devices")
        (mnist,) = [row for row in self.texts(".workloads li") if row.startswith("mnist")]
        self.assertRegex(mnist, r"(?s)default\s4\sms.*tuned\s2\sms.*2\.00×.*2 tuned.*2 untuned")
        self.assertIn(MARKUP, self.find("main").text)

        self.follow("mnist", "mnist")
        self.assertEqual(self.texts("td .badge"), ["untuned", "untuned", "tuned", "tuned"])
        self.assertEqual(self.texts("td .measure"), ["85%", "15%"])
        self.browser.back()
        self.wait_for("h1", "Devices")
        self.follow("Due", "Due")
        self.assertEqual(self.texts("td code"), [STALE])

        self.visit(base, "results", "Results", target=self.target)
        self.enter("[type=search]", "k=32 m=32")
        self.wait_until(lambda: self.texts("td code") == [SMALL])
        self.browser.refresh()
        self.wait_until(lambda: self.texts("td code") == [SMALL])

        self.follow(SMALL, SMALL)
        self.assertEqual(self.texts("dd"), ["plain", "10\xa0µs", "6.55", "4.00×"])
        slow, fast, failed = self.centres(".plot circle, .plot .cross")
        self.assertTrue(slow["x"] < fast["x"] < failed["x"])
        self.assertAlmostEqual((failed["y"] - fast["y"]) / (failed["y"] - slow["y"]), 40 / 11, 1)
        self.assertEqual(self.rows("Families")[0][:3], ["plain", "winner", "6.55"])
        self.assertEqual(self.texts("summary"), [f"{MARKUP} is undeclared"])
        self.wait_for("[aria-label='Families that decline'] tr", "NVIDIA")
        self.assertEqual([row[-1] for row in self.rows("History over drivers")], ["–", "2.00×"])
        self.assertEqual(self.texts("img"), [])

        self.follow(self.device["name"], self.device["name"])
        self.follow(RANGE, RANGE)
        self.assertEqual(
            [row[:3] for row in self.rows("Parts")],
            [["m=1..4", "1.", "plain"], ["m=5..32", "2.", "cpu"], ["m=33..64", "2.", "cpu"]],
        )
        self.assertEqual(len(self.texts(".plot circle.tuned")), 3)
        part, m_is_8 = self.find(".plot rect.series1").rect, self.centres(".plot circle.tuned")[1]
        self.assertTrue(part["x"] < m_is_8["x"] < part["x"] + part["width"])

        self.browser.get(base + address("problem", target="gone", problem=SMALL))
        self.wait_for("#trouble", "No device has the target 'gone'")
        self.browser.get(base + address("constructor"))
        self.wait_for("#trouble", "There is no page")
        self.assertEqual(self.errors(), [])

    def test_every_page_from_a_daemon(self):
        self.serve()
        self.fill()
        self.check_every_page(self.url + "/")
        self.assertEqual([url for url in self.requests() if not url.startswith(self.url)], [])

    def test_every_page_from_a_saved_file(self):
        self.serve()
        self.fill()
        self.kill_daemon()
        self.run_program("report", "--dashboard", "-o", "page.html")
        page = (self.home / "page.html").as_uri()
        self.check_every_page(page)
        self.visit(page, "", "Devices")
        self.follow("How to tune", "mnist")
        self.assertIn("clsweep tune --workload mnist", self.texts("p code"))
        self.assertEqual((self.texts("main button"), self.requests()), ([], []))
        self.screenshot("dashboard-saved")
        self.browser.get(page + address("problem", target=self.target, problem="gemm m=9 n=9 k=9"))
        self.wait_for("#trouble", "This file has no page for 'gemm m=9 n=9 k=9'")

    def test_pages_fit_a_phone_and_follow_dark_mode(self):
        self.misbehave("build-hang")
        self.serve()
        self.fill()
        self.submit()
        overflowing = """return [document.documentElement, ...document.querySelectorAll(".scroll")]
            .filter(e => e.scrollWidth > e.clientWidth).map(e => e.innerText)"""
        for name, (page, title, query) in self.pages().items():
            self.visit(self.url + "/", page, title, **query)
            colours = set()
            for width, scheme in ((1280, "light"), (PHONE, "dark")):
                self.use_screen(width)
                self.use_scheme(scheme)
                colours.add(self.find("body").value_of_css_property("background-color"))
                self.screenshot(f"dashboard-{name}-{scheme}")
                with self.subTest(name, width=width):
                    self.assertEqual(self.browser.execute_script(overflowing), [])
            self.assertEqual(len(colours), 2)
        self.assertEqual(self.errors(), [])

    def test_the_keyboard_alone_tunes_what_is_missing_and_cancels(self):
        self.misbehave("build-hang")
        self.serve()
        self.fill()
        self.visit(self.url + "/", "", "Devices")
        self.tab_to("mnist")
        self.type(Keys.ENTER)
        self.wait_for("h1", "mnist")
        self.assertEqual(self.browser.switch_to.active_element.tag_name, "h1")
        self.type(Keys.TAB + "10m")
        self.tab_to("Tune")
        self.type(Keys.SPACE)
        self.wait_for(".live", "running")
        job = self.ok("/v1/jobs/1")
        self.assertEqual((job["problems"], job["budget"]), (self.layers[1::2], 600))

        self.tab_to("Cancel")
        shown = self.texts(".live")
        self.wait_until(lambda: self.texts(".live") != shown)
        # The page has changed under it, and it still has the focus.
        self.type(Keys.ENTER)
        self.wait_until(lambda: not self.texts(".live"))
        self.assertEqual(self.state(1), "cancelled")

    def test_a_problems_page_is_live_during_a_job(self):
        self.serve("--only", "plain")
        self.visit(self.url + "/", "", "Devices")
        self.wait_for("main", "Nothing is tuned yet")
        self.screenshot("dashboard-empty")
        self.visit(self.url + "/", "problem", SMALL, target="pocl:0", problem=SMALL)
        self.wait_for("main", "No config has been tried")
        self.press("Tune")
        self.wait_for("#notice", "Job 1 is queued")
        tried = self.finished(1)["evaluated"]
        self.assertGreater(tried, 1)
        self.wait_until(lambda: len(self.texts(".plot circle")) == tried)
        self.wait_until(lambda: self.texts("h1 .badge") == ["tuned"])
        self.assertEqual(self.errors(), [])

    def test_many_results_come_in_pages(self):
        self.serve()
        self.fill()
        self.add_results(60)
        self.run_program("report", "--dashboard", "-o", "page.html")
        for base in (self.url + "/", (self.home / "page.html").as_uri()):
            self.visit(base, "results", "Results", target=self.target, contains="k=100")
            first = self.texts("td code")
            self.follow("Next page", "Results")
            self.wait_for("main a", "First page")
            self.assertEqual((len(first), len({*first, *self.texts("td code")})), (50, 60))

    def test_a_team_uses_it(self):
        self.environment["CLSWEEP_TOKEN"] = "secret"
        self.serve("--only", "plain")
        self.fill()
        self.browser.get(self.url + "/" + address("workload", target=self.target, name="missed"))
        for token, selector, part in (
            ("", "#trouble", "needed"),
            ("wrong", "#trouble", "wrong"),
            ("secret", "td", "1,200 calls"),
        ):
            if token:
                self.enter("#sign-in input", token + "\n")
            self.wait_for(selector, part)
        self.press("Tune")
        self.wait_for("main", "There are none")
        self.assertEqual(self.look_up(self.device, MISSED)["match"], "exact")

        self.browser.find_element(By.PARTIAL_LINK_TEXT, "Jobs").click()
        self.wait_for("h1", "Jobs")
        self.enter("textarea", "gemm m=1 n=1 kk=1")
        self.find("main form button").click()
        self.wait_for("#notice", "unknown key 'kk'")
        self.assertTrue(all(" 401 " in error or " 400 " in error for error in self.errors()))
        self.enter("textarea", "# mine\ngemm m=8 n=8 k=8\n\n")
        self.find("main form button").click()
        self.wait_until(lambda: self.texts("td .badge") == ["done", "done"])

        self.follow("Compare", "Compare")
        self.find("main form button").click()
        self.wait_until(lambda: self.texts("iframe"))
        self.browser.switch_to.frame(self.find("iframe"))
        self.wait_for("body", SMALL)
        self.assertEqual(self.browser.execute_script("return origin"), "null")
        self.browser.switch_to.default_content()
        self.assertEqual(self.errors(), [])

        self.follow("Devices", "Devices")
        self.kill_daemon()
        self.wait_for("#trouble", "does not answer")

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
