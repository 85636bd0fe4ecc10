"""The comparison's page, opened as a file."""

from support import SMALL
from support.browser import BrowserTest
from support.comparing import SLOW, ComparisonTest

PROBLEMS = (SMALL, "gemm m=8 n=8 k=8", "gemm m=100 n=200 k=64")
MARKUP = "<img src=x onerror=alert(1)>"


class Page(BrowserTest, ComparisonTest):
    def test_the_page(self):
        comparison = self.compare("-o", "page.html", problems=PROBLEMS, FAULT_DRIVER=MARKUP, **SLOW)
        self.browser.get((self.home / "page.html").as_uri())
        self.assertEqual(self.texts("p")[0], comparison["verdict"])
        self.assertEqual(len(self.texts("svg")), 2)
        self.assertIn(MARKUP, self.find("body").text)
        self.assertEqual((self.texts("img"), self.requests(), self.errors()), ([], [], []))

        table = self.browser.find_elements("css selector", "table")[1]
        for descending in (False, True):
            table.find_element("css selector", "th:nth-child(4) button").click()
            cells = table.find_elements("css selector", "td:nth-child(4)")
            speeds = [float(cell.text) for cell in cells]
            self.assertEqual((len(speeds), speeds), (3, sorted(speeds, reverse=descending)))

        colours = set()
        for scheme in ("light", "dark"):
            self.use_scheme(scheme)
            colours.add(self.find("body").value_of_css_property("color"))
            self.screenshot(f"report-{scheme}")
        self.assertEqual(len(colours), 2)
