"""The figures of docs/dashboard.md."""

import statistics
import time

from support import SMALL
from support.browser import BrowserTest
from support.dashboard import RANGE, DashboardTest, address

RESULTS, ROUNDS = 100_000, 5
# From the start of the navigation to the frame after the content has come.
STOPWATCH = """
    window.drawn = new Promise((resolve) => new MutationObserver(() => {
        if (!document.querySelector("h1")) return;
        requestAnimationFrame(() => setTimeout(() => resolve(performance.now())));
    }).observe(document, {childList: true, subtree: true}));
"""


class Dashboard(DashboardTest, BrowserTest):
    def time_page(self, name, url):
        times = []
        for _ in range(ROUNDS):
            self.browser.get("about:blank")
            self.browser.get(url)
            times.append(self.browser.execute_async_script("drawn.then(arguments[0])"))
        print(f"{name:32} first {times[0]:5.0f} ms, median {statistics.median(times):5.0f} ms")

    def test_pages(self):
        self.serve()
        self.fill()
        self.add_results(RESULTS)
        self.add_trials(RESULTS)
        # The second target has them all too, so that there is much to compare.
        self.query(
            "INSERT OR IGNORE INTO winners SELECT 'far', problem, family, family_hash, config, "
            "host, at, 2 * time_us, spread, timer, kind, general FROM winners"
        )
        self.browser.execute_cdp_cmd("Page.addScriptToEvaluateOnNewDocument", {"source": STOPWATCH})
        own = {"target": self.target}
        pages = {
            "opening": address(""),
            "workload": address("workload", **own, name="latest"),
            "search": address("results", **own, contains="m=492 n=492"),
            "problem": address("problem", **own, problem=self.layers[0]),
            "problem with many trials": address("problem", **own, problem=SMALL),
            "untuned problem": address("problem", **own, problem="gemm m=333 n=333 k=333"),
            "range": address("problem", **own, problem=RANGE),
            "compare": address("compare", first=self.target, second="far"),
        }
        for name, page in pages.items():
            self.time_page(name, f"{self.url}/{page}")
            self.screenshot(f"large-{name}")

        start, saved = time.monotonic(), self.home / "page.html"
        self.run_program("report", "--dashboard", "--device", self.target, "-o", saved)
        print(f"saved in {time.monotonic() - start:.1f} s, {saved.stat().st_size / 1e6:.1f} MB")
        self.time_page("opening, saved", saved.as_uri())
